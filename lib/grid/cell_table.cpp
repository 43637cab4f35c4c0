#include "grid/cell_table.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

namespace nearcell {

void CellTable::build(const Index& index, const CellGrid& grid, Team& team) {
  index_ = &index;
  grid_ = grid;
  occupied_ = {cell_of(index.root().box.low), cell_of(index.root().box.high)};
  const CellCoordinates last = sides(occupied_);
  double cells = 1;
  for (const std::int64_t side : last) cells *= static_cast<double>(side + 1);
  // Room for either form, so that moving points never make the table grow.
  const std::size_t hashed = std::bit_ceil(2 * index.size() + 2);
  const std::size_t room = 2 * hashed + 4096;
  dense_ = cells <= static_cast<double>(room);
  mask_ = hashed - 1;
  if (dense_) strides_ = {1, last[0] + 1, (last[0] + 1) * (last[1] + 1)};
  Range* ranges = ranges_.reserve(room);
  team.for_ranges(dense_ ? static_cast<std::size_t>(cells) : hashed,
                  [&](std::size_t begin, std::size_t end) {
                    std::fill(ranges + begin, ranges + end, Range{});
                  });
  if (index.size() == 0) return;

  const auto tasks =
      list_cut(index.root(), team.share(index.size(), 4, Index::kLargestLeaf), tasks_);
  team.for_each(tasks.size(), [&](std::size_t k, Worker&) {
    // A task may be only a part of a crowded cell. The one that starts it lists all of it.
    const Node* node = &index.root();
    while (node != tasks[k] && !is_one_cell(*node))
      node = &node->children[tasks[k]->begin < node->children[1].begin ? 0 : 1];
    if (node->begin == tasks[k]->begin) list_cells(*node);
  });
}

void CellTable::list_cells(const Node& node) {
  if (is_one_cell(node)) return insert(cell_of(node.box.low), {node.begin, node.end});
  if (node.children != nullptr) {
    list_cells(node.children[0]);
    list_cells(node.children[1]);
    return;
  }
  for (std::uint32_t begin = node.begin, end = begin; begin < node.end; begin = end) {
    const CellCoordinates cell = cell_of(index_->wrapped(begin));
    while (++end < node.end && same_cell(cell_of(index_->wrapped(end)), cell)) {
    }
    insert(cell, {begin, end});
  }
}

void CellTable::insert(const CellCoordinates& cell, const Range& range) {
  if (std::ranges::any_of(
          cell, [](std::int64_t c) { return static_cast<double>(std::abs(c)) >= kFarthest; }))
    return;
  if (dense_) {
    ranges_[dense_place(cell)] = range;
    return;
  }
  for (std::size_t place = hashed_place(cell);; place = (place + 1) & mask_) {
    Range empty{};
    if (std::atomic_ref(ranges_[place])
            .compare_exchange_strong(empty, range, std::memory_order_relaxed))
      return;
  }
}

const Node& CellTable::node_of(const Range& range) const {
  const Node* node = &index_->root();
  while (node->size() > range.size())
    node = &node->children[range.begin < node->children[1].begin ? 0 : 1];
  return *node;
}

}  // namespace nearcell
