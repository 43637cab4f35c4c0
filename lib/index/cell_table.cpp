#include "index/cell_table.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>

namespace nearcell {

void CellTable::build(const Index& index, const CellGrid& grid, Team& team) {
  index_ = &index;
  grid_ = grid;
  occupied_ = {cell_of(index.root().box.low), cell_of(index.root().box.high)};
  tasks_ = {};
  if (index.empty()) return;
  const CellCoordinates last = sides(occupied_);
  double cells = 1;
  for (const std::int64_t side : last) cells *= static_cast<double>(side + 1);
  // Room for either form, so that moving points never make the table grow.
  const std::size_t hashed = std::bit_ceil(2 * index.size() + 2);
  const std::size_t room = 2 * hashed + 4096;
  dense_ = cells <= static_cast<double>(room);
  mask_ = hashed - 1;
  if (dense_) strides_ = {1, last[0] + 1, (last[0] + 1) * (last[1] + 1)};
  team.fill(std::span(ranges_.reserve(room), dense_ ? static_cast<std::size_t>(cells) : hashed),
            Range{});
  tasks_ = list_cut(index.root(), team.task_size(index.size(), 4, Index::kMaxLeaf), task_memory_);
  team.for_each(tasks_.size(), [&](std::size_t task, Worker&) {
    for_each_cell(task, [&](const CellCoordinates& cell, Range range) { insert(cell, range); });
  });
}

std::span<const GridCell> CellTable::list_cells(Team& team) {
  std::size_t* starts = task_starts_.reserve(tasks_.size() + 1);
  starts[0] = 0;
  team.for_each(tasks_.size(), [&](std::size_t task, Worker&) {
    std::size_t count = 0;
    for_each_cell(task, [&](const CellCoordinates&, Range) { ++count; });
    starts[task + 1] = count;
  });
  std::partial_sum(starts, starts + tasks_.size() + 1, starts);
  const std::span cells = cells_.sized(starts[tasks_.size()]);
  team.for_each(tasks_.size(), [&](std::size_t task, Worker&) {
    GridCell* next = cells.data() + starts[task];
    for_each_cell(task, [&](const CellCoordinates&, Range range) {
      Box box = {index_->wrapped(range.begin), index_->wrapped(range.begin)};
      for (std::size_t k = range.begin + 1; k < range.end; ++k)
        box = enclosing(box, {index_->wrapped(k), index_->wrapped(k)});
      *next++ = {static_cast<std::int32_t>(range.begin), static_cast<std::int32_t>(range.end),
                 box.low, box.high};
    });
  });
  return cells;
}

/// A task may be only a part of a crowded cell. The one that starts it visits all of it.
template <class Visit>
void CellTable::for_each_cell(std::size_t task, const Visit& visit) const {
  const Node* node = &index_->root();
  while (node != tasks_[task] && !is_one_cell(*node))
    node = &node->children[tasks_[task]->begin < node->children[1].begin ? 0 : 1];
  if (node->begin == tasks_[task]->begin) for_each_cell(*node, visit);
}

template <class Visit>
void CellTable::for_each_cell(const Node& root, const Visit& visit) const {
  traverse(root, [&](const Node& node) {
    if (is_one_cell(node)) {
      visit(cell_of(node.box.low), Range{node.begin, node.end});
      return false;
    }
    for (std::uint32_t begin = node.begin, end = begin;
         node.children == nullptr && begin < node.end; begin = end) {
      const CellCoordinates cell = cell_of(index_->wrapped(begin));
      end = begin + 1;
      while (end < node.end && same_cell(cell_of(index_->wrapped(end)), cell)) ++end;
      visit(cell, Range{begin, end});
    }
    return true;
  });
}

void CellTable::insert(const CellCoordinates& cell, const Range& range) {
  if (std::ranges::any_of(
          cell, [](std::int64_t c) { return static_cast<double>(std::abs(c)) >= kFarthest; }))
    return;
  if (dense_) {
    ranges_[dense_slot(cell)] = range;
    return;
  }
  for (std::size_t slot = hashed_slot(cell);; slot = (slot + 1) & mask_) {
    Range empty{};
    if (std::atomic_ref(ranges_[slot])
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
