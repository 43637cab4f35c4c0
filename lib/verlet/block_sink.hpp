// Stores the list of a pair loop: the bit matrix, read by columns. See nearcell/pair_blocks.hpp.
#pragma once

#include <atomic>
#include <new>

#include "base/pool.hpp"
#include "nearcell/pair_blocks.hpp"
#include "results/sink.hpp"

namespace nearcell {

/// The hits' indices must be sites.
class BlockSink final : public Sink {
 public:
  explicit BlockSink(std::size_t lanes) : lanes_(lanes) {}

  /// The first block of each task.
  [[nodiscard]] std::span<const detail::PairBlock* const> tasks() const {
    return {tasks_.data(), task_count_};
  }

  [[nodiscard]] Requirements requirements(const ListShape&) const override {
    // A step takes 6 bytes, and serves about a third of the lanes.
    return {.bytes_per_row = 8,
            .bytes_per_entry = 18.0 / static_cast<double>(lanes_),
            .rows_per_group = lanes_};
  }

  void begin(const SinkContext& context, Team& team) override {
    kernels_ = context.geometry.kernels;
    rows_per_task_ = std::min(team.task_size(context.shape.rows, 16, 64), kMaxRowsPerTask);
    memory_.reset(team.size());
    tasks_.reserve(context.shape.rows / rows_per_task_ + static_cast<std::size_t>(team.size()));
    task_count_ = 0;
    open_tasks_.reset(team);
  }

  void take(const Hits& hits, Worker& worker) override {
    auto* sites = worker.scratch.take<std::uint32_t>(hits.bits.columns + 1);
    auto* masks = worker.scratch.take<std::uint32_t>(hits.bits.columns + 1);
    masks[0] = 0;
    for (std::size_t first = 0; first < hits.bits.rows; first += lanes_) {
      const std::size_t size = std::min(lanes_, hits.bits.rows - first);
      std::size_t steps = kernels_->list_columns({hits.bits.row(first), size, hits.bits.columns},
                                                 hits.indices, sites, masks + 1);
      if (steps > 0) sites[steps++] = sites[0];
      const std::size_t bytes = sizeof(detail::PairBlock) + 4 * lanes_ +
                                detail::PairBlock::kStepBytes * steps + kMaskOverread;
      auto* block = new (memory_.take<std::byte>(bytes, worker.id)) detail::PairBlock{
          nullptr, static_cast<std::uint32_t>(size), static_cast<std::uint32_t>(steps)};
      auto* next =
          std::copy_n(hits.rows + first, size, reinterpret_cast<std::uint32_t*>(block + 1));
      next = std::fill_n(next, lanes_ - size, hits.rows[first]);
      std::copy_n(masks, steps, reinterpret_cast<std::uint16_t*>(std::copy_n(sites, steps, next)));

      OpenTask& task = open_tasks_[worker];
      (task.last != nullptr ? task.last->next : tasks_[task_count_++]) = block;
      task = task.rows + size < rows_per_task_ ? OpenTask{block, task.rows + size} : OpenTask{};
    }
  }

  void finish(std::uint64_t, Team&) override {
    memory_.add_spare();
    // A worker takes neighbouring tasks. In this order it mostly gets the points that it has just
    // moved and checked, which are in its own cache.
    std::ranges::sort(tasks_.data(), tasks_.data() + task_count_, {},
                      [](const detail::PairBlock* first) { return first->rows()[0]; });
  }

 private:
  static constexpr std::size_t kMaxRowsPerTask = 4096;
  /// The loop reads each mask as a whole lane.
  static constexpr std::size_t kMaskOverread = 6;

  struct OpenTask {
    detail::PairBlock* last = nullptr;
    std::size_t rows = 0;
  };

  std::size_t lanes_;
  const kernels::Kernels* kernels_ = nullptr;
  std::size_t rows_per_task_ = 0;
  Pool memory_;
  Buffer<const detail::PairBlock*> tasks_;
  std::atomic<std::size_t> task_count_ = 0;
  PerWorker<OpenTask> open_tasks_;
};

}  // namespace nearcell
