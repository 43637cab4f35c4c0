// How far points have moved since a Verlet list was built. It uses no fused operation, so that a
// rebuild falls on the same step on every target.
#if defined(NEARCELL_KERNELS_MOTION_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARCELL_KERNELS_MOTION_INL
#undef NEARCELL_KERNELS_MOTION_INL
#else
#define NEARCELL_KERNELS_MOTION_INL
#endif

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace nearcell::kernels::HWY_NAMESPACE {

HWY_INLINE Doubles largest_magnitude(Doubles so_far, const Triple<Doubles>& p) {
  return hn::Max(hn::Max(so_far, hn::Abs(p.x)), hn::Max(hn::Abs(p.y), hn::Abs(p.z)));
}

inline MotionBounds measure_motion(const Mat3& strain, const Wrapping& wrapping,
                                   const Columns<const double>& before, const Columns<double>& now,
                                   const Motion& out) {
  assert(is_padded(now));
  const Wrapping w = wrapping;  // Local copies cannot alias the stores.
  const Mat3 carry = strain;
  const hn::Rebind<std::int32_t, hn::ScalableTag<double>> ints;
  Doubles coordinate = hn::Zero(kDoubles);
  Doubles periods = hn::Zero(kDoubles);
  for (std::size_t i = 0; i < now.size; i += kDoubleLanes) {
    const auto inside = hn::FirstN(kDoubles, now.size - i);
    const auto p = load(kDoubles, now.axis, i);
    const auto moved = subtract(p, combine_rows(kDoubles, load(kDoubles, before.axis, i), carry));
    const auto nearest = [&](const Vec3& dual) HWY_ATTR {
      return hn::IfThenElseZero(inside,
                                hn::Round(weigh(kDoubles, moved, dual[0], dual[1], dual[2])));
    };
    const auto jump = combine_rows(
        kDoubles, {nearest(w.dual[0]), nearest(w.dual[1]), nearest(w.dual[2])}, w.to_caller);
    const auto u = subtract(moved, combine_rows(kDoubles, jump, w.vectors));
    hn::StoreU(exact_squared_length(u), kDoubles, out.squared_distances + i);
    hn::StoreInterleaved3(hn::DemoteTo(ints, jump.x), hn::DemoteTo(ints, jump.y),
                          hn::DemoteTo(ints, jump.z), ints, out.jumps + 3 * i);
    coordinate = largest_magnitude(coordinate, p);
    periods = largest_magnitude(periods, jump);
  }
  return {hn::GetLane(hn::MaxOfLanes(kDoubles, coordinate)),
          hn::GetLane(hn::MaxOfLanes(kDoubles, periods))};
}

}  // namespace nearcell::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
