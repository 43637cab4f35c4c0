#include "results/kept_hits.hpp"

#include <cstring>

namespace nearcell {

void KeptHits::begin(const SinkContext& searched, Team& team) {
  context = searched;
  rows_per_task_ = team.task_size(context.shape.rows, 32, 64);
  memory_.reset(team.size());
  tasks_.reserve(context.shape.rows / rows_per_task_ + static_cast<std::size_t>(team.size()));
  task_count_ = 0;
  open_tasks_.reset(team);
}

void KeptHits::keep(const Hits& hits, const SinkContext& of_hits, const Worker& worker) {
  if (hits.total == 0) return;
  const std::size_t rows = hits.bits.rows;
  const std::size_t columns = hits.bits.columns;
  const std::size_t words = rows * hits.bits.words_per_row();
  OpenTask& task = open_tasks_[worker];
  TileSites* tile = hits.tile;
  // A task takes whole tiles, since it prepares the sites of each.
  if (task.rows >= rows_per_task_ && (tile == nullptr || tile->kept == nullptr)) task = {};
  if (tile != nullptr && tile->kept == nullptr) {
    const std::size_t size = tile->indices.size();
    const TileSites copy = {
        {{keep_array(tile->indices.data(), size, worker), size},
         of_hits.shape.is_periodic ? keep_array(tile->images, size, worker) : nullptr}};
    tile->kept = keep_array(&copy, 1, worker);
  }

  const std::size_t bytes =
      sizeof(Block) + words * sizeof(std::uint64_t) + (2 * rows + columns) * sizeof(std::uint32_t);
  auto* next = memory_.take<std::byte>(bytes, worker.id);
  const auto copy = [&]<class T>(const T* values, std::size_t size) {
    const std::size_t length = size * sizeof(T);
    return static_cast<T*>(std::memcpy(std::exchange(next, next + length), values, length));
  };
  const Block header = {hits, &of_hits, bytes, nullptr};
  Block* block = copy(&header, 1);
  block->hits.rows = copy(hits.rows, rows);
  block->hits.counts = copy(hits.counts, rows);
  block->hits.bits.words = copy(hits.bits.words, words);
  block->hits.indices = tile == nullptr ? copy(hits.indices, columns) : nullptr;
  block->hits.sites = tile != nullptr ? copy(hits.sites, columns) : nullptr;
  block->hits.images = nullptr;
  block->hits.tile = tile != nullptr ? tile->kept : nullptr;

  (task.last != nullptr ? task.last->next : tasks_[task_count_++]) = block;
  task = {block, task.rows + rows};
}

}  // namespace nearcell
