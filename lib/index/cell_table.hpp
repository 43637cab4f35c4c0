// A direct way into an index: from a grid cell to the range of its points.
#pragma once

#include <array>
#include <cstdint>

#include "base/buffer.hpp"
#include "base/hash.hpp"
#include "index/index.hpp"
#include "nearcell/grid.hpp"

namespace nearcell {

using CellCoordinates = std::array<std::int64_t, 3>;
inline bool same_cell(const CellCoordinates& a, const CellCoordinates& b) {
  return is_zero(CellCoordinates{a[0] ^ b[0], a[1] ^ b[1], a[2] ^ b[2]});
}

using CellWindow = kernels::Bounds<std::int64_t>;

/// An array where the points are compact. Otherwise a hash table, whose keys are checked against
/// the exact coordinates of the cell, so two cells never mix.
class CellTable {
 public:
  struct alignas(8) Range {
    std::uint32_t begin;
    std::uint32_t end;

    [[nodiscard]] std::size_t size() const { return end - begin; }
  };

  /// Cells this far from zero, in cells, are not listed. Queries out there traverse the tree.
  static constexpr double kFarthest = 0x1p40;

  /// The index must have been built with these cells, and must outlive the table.
  void build(const Index& index, const CellGrid& grid, Team& team);

  /// The occupied cells, in the order of their ranges.
  std::span<const GridCell> list_cells(Team& team);

  [[nodiscard]] const CellGrid& grid() const { return grid_; }
  [[nodiscard]] bool is_dense() const { return dense_; }

  /// The cells that bound the points.
  [[nodiscard]] const CellWindow& occupied() const { return occupied_; }

  /// The cell of a point, or the nearest that is no farther than kFarthest.
  [[nodiscard]] CellCoordinates cell_of(const Vec3& point) const {
    const auto along = [&](std::size_t c) { return grid_.whole_cell_of(point[c], kFarthest); };
    return {along(0), along(1), along(2)};
  }

  /// `cell` must be within occupied().
  [[nodiscard]] Range find(const CellCoordinates& cell) const {
    if (dense_) return ranges_[dense_slot(cell)];
    for (std::size_t slot = hashed_slot(cell);; slot = (slot + 1) & mask_) {
      const Range range = ranges_[slot];
      if (range.end == 0 || same_cell(cell_of(index_->wrapped(range.begin)), cell)) return range;
    }
  }

  /// Usually the same, and without waiting for the points to confirm it.
  [[nodiscard]] Range guess(const CellCoordinates& cell) const {
    return ranges_[dense_ ? dense_slot(cell) : hashed_slot(cell)];
  }

  /// The node of a cell that is too crowded for one leaf.
  [[nodiscard]] const Node& node_of(const Range& range) const;

 private:
  [[nodiscard]] std::size_t dense_slot(const CellCoordinates& cell) const {
    const auto offset = [&](std::size_t c) { return cell[c] - occupied_.low[c]; };
    return static_cast<std::size_t>(offset(0) + strides_[1] * offset(1) + strides_[2] * offset(2));
  }

  /// Cells that follow one another along x share a cache line.
  [[nodiscard]] std::size_t hashed_slot(const CellCoordinates& cell) const {
    const auto [x, y, z] = std::bit_cast<std::array<std::uint64_t, 3>>(cell);
    return (scramble((((x >> 2) * kGoldenStep + y) * kGoldenStep + z) * kGoldenStep) + (x & 3)) &
           mask_;
  }

  template <class Visit>
  void for_each_cell(std::size_t task, const Visit& visit) const;
  template <class Visit>
  void for_each_cell(const Node& root, const Visit& visit) const;
  void insert(const CellCoordinates& cell, const Range& range);
  [[nodiscard]] bool is_one_cell(const Node& node) const {
    return same_cell(cell_of(node.box.low), cell_of(node.box.high));
  }

  const Index* index_ = nullptr;
  CellGrid grid_;
  CellWindow occupied_{};
  bool dense_ = true;
  CellCoordinates strides_{};
  std::size_t mask_ = 0;
  Buffer<Range> ranges_;
  std::span<const Node*> tasks_;
  Buffer<const Node*> task_memory_;
  Buffer<std::size_t> task_starts_;
  Buffer<GridCell> cells_;
};

}  // namespace nearcell
