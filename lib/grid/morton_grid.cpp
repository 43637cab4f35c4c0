#include "grid/morton_grid.hpp"

namespace nearcell {

namespace {
// Far below the smallest radius, and large enough for its inverse to be finite.
constexpr double kCoincident = 1e-200;
}  // namespace

MortonGrid::MortonGrid(const Box& box, int bits) {
  const bool is_point = longest_side(box) < kCoincident;
  Vec3 width = is_point ? Vec3{kCoincident, kCoincident, kCoincident} : sides(box);
  bits_ = is_point ? kPointBits : bits;
  for (std::size_t bit = 0; bit < static_cast<std::size_t>(bits_); ++bit) {
    const std::size_t axis = largest_axis(width);
    axis_of_bit_[bit] = static_cast<std::uint8_t>(axis);
    width[axis] /= 2;
    ++grid_.bits[axis];
  }
  grid_.origin = box.low;
  grid_.bias = is_point ? 1 : 0;
  for (std::size_t c = 0; c < 3; ++c) {
    if (grid_.bits[c] > 0) grid_.scale[c] = 1 / (is_point ? kCoincident : width[c]);
  }
}

void MortonGrid::list_in_order(std::uint32_t* cells) const {
  std::array<std::uint32_t, 3> step = {1, 1U << grid_.bits[0],
                                       1U << (grid_.bits[0] + grid_.bits[1])};
  cells[0] = 0;
  std::size_t listed = 1;
  for (auto bit = static_cast<std::size_t>(bits_); bit-- > 0; listed *= 2) {
    const std::uint32_t add = step[axis_of_bit_[bit]];
    for (std::size_t k = 0; k < listed; ++k) cells[listed + k] = cells[k] + add;
    step[axis_of_bit_[bit]] *= 2;
  }
}

std::optional<std::uint32_t> MortonGrid::point_cell() const {
  if (grid_.bias == 0) return std::nullopt;
  return 0b01'01'01;
}

}  // namespace nearcell
