// The traversal for a single query, which enters through the cell table. Where that would visit
// many cells, it goes down the tree instead, whose nodes are coarser cells with none of the empty
// ones.
//
// Besides what the nearest-first traversal needs, a visitor here has scan(begin, end), which tests
// a range of points.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "index/cell_table.hpp"
#include "index/nearest_first.hpp"
#include "index/traversal.hpp"

namespace nearcell {

class CellTraversal {
 public:
  /// A traversal around `box`, which adds the cells that it visits to `visits`.
  CellTraversal(const Index& index, const CellTable& table, const Box& box, std::uint64_t& visits)
      : index_(index), table_(table), box_(box), visits_(visits) {
    double farthest = 0;
    for (std::size_t c = 0; c < 3; ++c) {
      in_cells_.low[c] = box.low[c] * table.grid().scale();
      in_cells_.high[c] = box.high[c] * table.grid().scale();
      farthest = std::max({farthest, -in_cells_.low[c], in_cells_.high[c]});
    }
    has_table_ = farthest < CellTable::kFarthest / 2;
    // Scaling rounds both the box and the points, each by 2^-53 of its size.
    rounding_ = (farthest + kMaxCells) * 0x1p-50;
  }

  /// For a reach that stays as it is.
  template <class NodeVisitor>
  void all_within(NodeVisitor& visitor) const {
    const double reach = visitor.reach();
    const CellWindow cells = window(reach);
    const auto scan_node = [&](const Node& node) {
      ++visits_;
      visitor.scan(node.begin, node.end);
    };
    const bool all_listed = static_cast<double>(outermost_shell(cells)) < CellTable::kFarthest;
    if (!has_table_ || !all_listed ||
        count_in(cells) > std::min(kMaxCells, static_cast<double>(index_.size()))) {
      return traverse_near(index_.root(), box_, reach * reach, scan_node);
    }
    if (count_in(cells) == 0) return;
    warm(cells, reach);
    for_each_within(cells, reach, [&](const CellCoordinates& cell) {
      const CellTable::Range range = look_up(cell);
      if (range.size() > Index::kMaxLeaf) {
        traverse_near(table_.node_of(range), box_, reach * reach, scan_node);
      } else if (range.size() > 0) {
        visitor.scan(range.begin, range.end);
      }
    });
  }

  /// For a point and a reach that shrinks: its own cell, then shells of cells around it, until the
  /// last shell holds every cell that the reach touches. Returns false if that takes too many
  /// cells.
  template <class NodeVisitor>
  bool outward(NodeVisitor& visitor) const {
    if (!has_table_) return false;
    const CellCoordinates home = table_.cell_of(box_.low);
    warm(window(table_.grid().width() / 2), table_.grid().width() / 2);
    for (std::int64_t shell = 0;; ++shell) {
      CellWindow around = window(visitor.reach());
      if (count_in(around) == 0) return true;
      double searched = 1;
      for (std::size_t c = 0; c < 3; ++c) {
        around.low[c] -= home[c];
        around.high[c] -= home[c];
        searched *=
            static_cast<double>(std::min(around.high[c] - around.low[c] + 1, 2 * shell + 1));
      }
      if (shell > outermost_shell(around)) return true;
      if (searched > kMaxShellCells || shell > kMaxShells) return false;
      for_each_in_shell(around, shell, [&](std::int64_t x, std::int64_t y, std::int64_t z) {
        const CellCoordinates cell = {home[0] + x, home[1] + y, home[2] + z};
        const double gap =
            squared_gap(0, cell[0]) + squared_gap(1, cell[1]) + squared_gap(2, cell[2]);
        if (gap > squared_in_cells(visitor.reach())) return;
        const CellTable::Range range = look_up(cell);
        if (range.size() > 2 * Index::kSmallLeaf) {
          traverse_nearest_first(table_.node_of(range), box_, visitor);
        } else {
          visitor.scan(range.begin, range.end);
        }
      });
    }
  }

 private:
  static constexpr std::size_t kCachedPoints = 40000;
  static constexpr double kMaxCells = 400;
  static constexpr double kMaxShellCells = 124;
  static constexpr std::int64_t kMaxShells = 5;

  /// The occupied cells that hold all of the box's reach. No rounding can put a point outside them,
  /// since a point's cell never falls as its coordinate rises.
  [[nodiscard]] CellWindow window(double reach) const {
    const auto [low, high] = box_;
    CellWindow cells = {table_.cell_of({low[0] - reach, low[1] - reach, low[2] - reach}),
                        table_.cell_of({high[0] + reach, high[1] + reach, high[2] + reach})};
    for (std::size_t c = 0; c < 3; ++c) {
      cells.low[c] = std::max(cells.low[c], table_.occupied().low[c]);
      cells.high[c] = std::min(cells.high[c], table_.occupied().high[c]);
    }
    return cells;
  }

  template <class Visit>
  void for_each_within(const CellWindow& cells, double reach, const Visit& visit) const {
    const double limit = squared_in_cells(reach);
    for_each_in(cells, [&](std::int64_t x, std::int64_t y, std::int64_t z) {
      if (squared_gap(2, z) + squared_gap(1, y) + squared_gap(0, x) <= limit)
        visit(CellCoordinates{x, y, z});
    });
  }

  /// Starts to load the points of all these cells, so that their cache misses overlap.
  void warm(const CellWindow& cells, double reach) const {
    if (index_.size() < kCachedPoints) return;
    for_each_within(cells, reach, [&](const CellCoordinates& cell) {
      const CellTable::Range range = table_.guess(cell);
      index_.prefetch(range.begin, std::min(range.end, range.begin + 48));
    });
  }

  /// From the box to a layer of cells, in cells, and never too large.
  [[nodiscard]] double squared_gap(std::size_t axis, std::int64_t cell) const {
    const auto start = static_cast<double>(cell);
    const double gap =
        std::max(start - in_cells_.high[axis], in_cells_.low[axis] - (start + 1)) - rounding_;
    return (gap + std::abs(gap)) * gap / 2;
  }

  [[nodiscard]] double squared_in_cells(double reach) const {
    const double cells = reach * table_.grid().scale();
    return cells * cells;
  }

  [[nodiscard]] CellTable::Range look_up(const CellCoordinates& cell) const {
    ++visits_;
    return table_.find(cell);
  }

  const Index& index_;
  const CellTable& table_;
  Box box_;
  Box in_cells_{};
  bool has_table_;
  double rounding_;
  std::uint64_t& visits_;
};

}  // namespace nearcell
