#include "index/morton_grid.hpp"

#include <algorithm>
#include <cmath>

namespace nearcell {

namespace {
// Far below the smallest radius, and large enough for its inverse to be finite.
constexpr double kCoincident = 1e-200;
}  // namespace

MortonGrid::MortonGrid(const Box& box, int bits) : grid_{box.low, {}, {1, 1, 1}, {}, 0, {}} {
  if (longest_side(box) < kCoincident) {
    grid_.scale.fill(1 / kCoincident);
    surround();
    return;
  }
  Vec3 width = sides(box);
  for (int bit = 0; bit < bits; ++bit) {
    const std::size_t axis = largest_axis(width);
    width[axis] /= 2;
    ++grid_.bits[axis];
    grid_.scale[axis] = 1 / width[axis];
  }
  order_bits(sides(box));
}

MortonGrid::MortonGrid(const Box& box, int bits, const CellGrid& cells)
    : grid_{{}, {}, {1, 1, 1}, {}, 0, {}} {
  const Box spanned = {cells.cell_of(box.low), cells.cell_of(box.high)};
  grid_.scale.fill(cells.scale());
  if (longest_side(spanned) == 0) {
    grid_.first = spanned.low;
    surround();
    return;
  }
  const auto coarsen = [&](std::size_t c, double factor) {
    grid_.coarsening[c] *= factor;
    grid_.first[c] = std::floor(spanned.low[c] * grid_.coarsening[c]);
    const double last = std::floor(spanned.high[c] * grid_.coarsening[c]) - grid_.first[c];
    grid_.bits[c] = last == 0 ? 0 : std::ilogb(last) + 1;
  };
  // From cells that are surely too fine, doubling one side at a time.
  bits = std::max(bits, kPointBits);
  const int levels = std::max(std::ilogb(longest_side(spanned)) - bits, 0);
  for (std::size_t c = 0; c < 3; ++c) coarsen(c, std::ldexp(1, -levels));
  for (std::size_t c = 0; grid_.bits[0] + grid_.bits[1] + grid_.bits[2] > bits; c = (c + 1) % 3) {
    coarsen(c, 0.5);
  }
  Vec3 width{};
  for (std::size_t c = 0; c < 3; ++c) width[c] = (1 << grid_.bits[c]) / grid_.coarsening[c];
  order_bits(width);
}

void MortonGrid::surround() {
  grid_.bias = 1;
  grid_.bits.fill(kPointBits / 3);
  order_bits({1, 1, 1});
  center_ = 0b01'01'01;
}

void MortonGrid::order_bits(Vec3 width) {
  std::array<int, 3> left = grid_.bits;
  for (; left != std::array<int, 3>{}; ++bits_) {
    for (std::size_t c = 0; c < 3; ++c) width[c] = left[c] > 0 ? width[c] : -1;
    const std::size_t axis = largest_axis(width);
    axis_of_bit_[static_cast<std::size_t>(bits_)] = static_cast<std::uint8_t>(axis);
    width[axis] /= 2;
    --left[axis];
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

}  // namespace nearcell
