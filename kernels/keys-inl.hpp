// Kernels that check, wrap and key points for the index. None uses a fused operation.
#if defined(NEARCELL_KERNELS_KEYS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARCELL_KERNELS_KEYS_INL
#undef NEARCELL_KERNELS_KEYS_INL
#else
#define NEARCELL_KERNELS_KEYS_INL
#endif

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace nearcell::kernels::HWY_NAMESPACE {

inline bool in_range(const Columns<double>& points, double limit) {
  assert(is_padded(points));
  const Doubles most = hn::Set(kDoubles, limit);
  auto fine = hn::Eq(most, most);
  for (const double* values : points.axis) {
    for (std::size_t i = 0; i < points.size; i += kDoubleLanes) {
      fine = hn::And(fine, hn::Le(hn::Abs(hn::LoadU(kDoubles, values + i)), most));
    }
  }
  return hn::AllTrue(kDoubles, fine);
}

HWY_INLINE Doubles whole_periods(const Triple<Doubles>& p, const Vec3& dual) {
  return hn::Floor(weigh(kDoubles, p, dual[0], dual[1], dual[2]));
}

inline Vec3 wrap(const Wrapping& wrapping, const Columns<double>& points,
                 const Columns<double>& periods) {
  const Wrapping w = wrapping;  // A local copy cannot alias the stores.
  Triple<Doubles> most = broadcast(kDoubles, Vec3{});
  for (std::size_t i = 0; i < points.size; i += kDoubleLanes) {
    const auto p = load(kDoubles, points.axis, i);
    const Triple<Doubles> reduced = {whole_periods(p, w.dual[0]), whole_periods(p, w.dual[1]),
                                     whole_periods(p, w.dual[2])};
    most = maximum(most, {hn::Abs(reduced.x), hn::Abs(reduced.y), hn::Abs(reduced.z)});
    const auto taken = combine_rows(kDoubles, reduced, w.to_caller);
    store(taken, kDoubles, periods.axis, i);
    // A point that stays must keep its bits, which a -0 would not if -0 were taken off it.
    const auto [x, y, z] = combine_rows(kDoubles, taken, w.vectors);
    const Doubles zero = hn::Zero(kDoubles);
    store(subtract(p, {hn::Add(x, zero), hn::Add(y, zero), hn::Add(z, zero)}), kDoubles,
          points.axis, i);
  }
  return greatest_lanes(kDoubles, most);
}

inline Bounds<double> bounds(const Columns<double>& points) {
  auto low = load(kDoubles, points.axis, 0);
  auto high = low;
  for (std::size_t i = kDoubleLanes; i < points.size; i += kDoubleLanes) {
    const auto p = load(kDoubles, points.axis, i);
    low = minimum(low, p);
    high = maximum(high, p);
  }
  return {least_lanes(kDoubles, low), greatest_lanes(kDoubles, high)};
}

HWY_INLINE Doubles cell_on_axis(const UniformGrid& grid, std::size_t axis, Doubles p) {
  const Doubles from_origin = hn::Sub(p, hn::Set(kDoubles, grid.origin[axis]));
  const Doubles fine = hn::Floor(hn::Mul(from_origin, hn::Set(kDoubles, grid.scale[axis])));
  const Doubles coarse = hn::Floor(hn::Mul(fine, hn::Set(kDoubles, grid.coarsening[axis])));
  const Doubles cell =
      hn::Add(hn::Sub(coarse, hn::Set(kDoubles, grid.first[axis])), hn::Set(kDoubles, grid.bias));
  return hn::Min(hn::Max(cell, hn::Zero(kDoubles)), hn::Set(kDoubles, (1 << grid.bits[axis]) - 1));
}

inline void number_cells(const UniformGrid& grid, const Columns<double>& points,
                         std::int32_t* cells) {
  const UniformGrid g = grid;  // A local copy cannot alias the stores.
  const hn::Rebind<std::int32_t, hn::ScalableTag<double>> ints;
  for (std::size_t i = 0; i < points.size; i += kDoubleLanes) {
    const auto p = load(kDoubles, points.axis, i);
    const Triple<Doubles> cell = {cell_on_axis(g, 0, p.x), cell_on_axis(g, 1, p.y),
                                  cell_on_axis(g, 2, p.z)};
    const Doubles number = weigh(kDoubles, cell, 1, 1 << g.bits[0], 1 << (g.bits[0] + g.bits[1]));
    hn::StoreU(hn::DemoteTo(ints, number), ints, cells + i);
  }
}

}  // namespace nearcell::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
