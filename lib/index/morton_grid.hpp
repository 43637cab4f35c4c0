// The grid that supplies one digit of the Morton key.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "geometry/box.hpp"
#include "index/cell_grid.hpp"

namespace nearcell {

/// A uniform grid of 2^bits cells over a box. Points outside the box fall in the outermost cells.
///
/// Each bit of the digit halves whichever side of a cell is longest at that point. For a cube that
/// is the usual x, y, z interleaving. For a sheet or a line, no bit is spent on the flat axes.
class MortonGrid {
 public:
  /// The least bits that can tell a point from its surroundings, and the most that a pass sorts by.
  static constexpr int kPointBits = 6;
  static constexpr int kMaxBits = 14;

  MortonGrid() = default;

  /// If `box` is a single point, the grid instead has kPointBits bits that divide each axis into
  /// below, at and above that point.
  MortonGrid(const Box& box, int bits);

  /// A grid that never cuts one of `cells`, with up to `bits` or kPointBits bits. If `box` lies in
  /// one cell, the grid divides each axis into below, at and above that cell.
  MortonGrid(const Box& box, int bits, const CellGrid& cells);

  [[nodiscard]] const kernels::UniformGrid& cells() const { return grid_; }
  [[nodiscard]] std::size_t size() const { return std::size_t{1} << bits_; }

  /// Writes the number of each cell, in Morton order.
  void list_in_order(std::uint32_t* cells) const;

  /// In a grid of below, at and above, the cell that is at.
  [[nodiscard]] std::optional<std::uint32_t> center() const { return center_; }

 private:
  void surround();
  void order_bits(Vec3 width);

  kernels::UniformGrid grid_{};
  std::array<std::uint8_t, kMaxBits> axis_of_bit_{};  // The most significant bit first.
  int bits_ = 0;
  std::optional<std::uint32_t> center_;
};

}  // namespace nearcell
