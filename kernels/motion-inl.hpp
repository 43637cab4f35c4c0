// What each step of a list with a skin does with the points. None of it uses a fused operation, so
// a rebuild falls on the same step, and a pair loop sees the same numbers, on every target.
#if defined(NEARCELL_KERNELS_MOTION_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARCELL_KERNELS_MOTION_INL
#undef NEARCELL_KERNELS_MOTION_INL
#else
#define NEARCELL_KERNELS_MOTION_INL
#endif

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace nearcell::kernels::HWY_NAMESPACE {

inline MotionBounds measure_motion(const Mat3& strain, const Wrapping& wrapping,
                                   const Columns<const double>& before, const Columns<double>& now,
                                   const Motion& out) {
  assert(is_padded(now));
  const Wrapping w = wrapping;  // Local copies cannot alias the stores.
  const Mat3 carry = strain;
  const hn::Rebind<std::int32_t, hn::ScalableTag<double>> ints;
  Doubles coordinate = hn::Zero(kDoubles);
  Doubles periods = hn::Zero(kDoubles);
  Doubles farthest = hn::Zero(kDoubles);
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
    const Doubles squared = exact_squared_length(u);
    hn::StoreU(squared, kDoubles, out.squared_distances + i);
    farthest = hn::Max(farthest, hn::IfThenElseZero(inside, squared));
    store_interleaved(
        {hn::DemoteTo(ints, jump.x), hn::DemoteTo(ints, jump.y), hn::DemoteTo(ints, jump.z)}, ints,
        out.jumps + 3 * i);
    coordinate = largest_magnitude(coordinate, p);
    periods = largest_magnitude(periods, jump);
  }
  return {hn::GetLane(hn::MaxOfLanes(kDoubles, coordinate)),
          hn::GetLane(hn::MaxOfLanes(kDoubles, periods)),
          hn::GetLane(hn::MaxOfLanes(kDoubles, farthest))};
}

/// `whole` modulo 2^32, in the low half of each lane. Every operation here is exact.
HWY_INLINE auto low_word(Doubles whole, Doubles& high) {
  const hn::ScalableTag<std::uint64_t> longs;
  high = hn::Floor(hn::Mul(whole, hn::Set(kDoubles, 0x1p-32)));
  const Doubles low = hn::Sub(whole, hn::Mul(high, hn::Set(kDoubles, 0x1p32)));
  return hn::And(hn::BitCast(longs, hn::Add(low, hn::Set(kDoubles, 0x1p52))),
                 hn::Set(longs, 0xffffffff));
}

template <class Bits>
HWY_INLINE void to_fixed_point_as(const Columns<double> points, double scale, std::uint32_t first,
                                  Bits* out) {
  const hn::Rebind<Bits, hn::ScalableTag<double>> d;
  const auto convert = [&](const double* values) HWY_ATTR {
    Doubles high;
    const auto low =
        low_word(hn::Round(hn::Mul(hn::LoadU(kDoubles, values), hn::Set(kDoubles, scale))), high);
    if constexpr (sizeof(Bits) == 4) {
      return hn::TruncateTo(d, low);
    } else {
      return hn::Or(low, hn::ShiftLeft<32>(low_word(high, high)));
    }
  };
  std::array<Bits, 4 * kDoubleLanes> last;
  for (std::size_t i = 0; i < points.size; i += kDoubleLanes) {
    const bool is_whole = i + kDoubleLanes <= points.size;
    hn::StoreInterleaved4(convert(points.axis[0] + i), convert(points.axis[1] + i),
                          convert(points.axis[2] + i),
                          hn::Add(hn::Iota(d, 0), hn::Set(d, static_cast<Bits>(first + i))), d,
                          is_whole ? out + 4 * i : last.data());
    if (!is_whole) std::copy_n(last.data(), 4 * (points.size - i), out + 4 * i);
  }
}

inline void to_fixed_point(const Columns<double>& points, double scale, std::uint32_t first,
                           std::size_t bytes, void* out) {
  if (bytes == 4) return to_fixed_point_as(points, scale, first, static_cast<std::uint32_t*>(out));
  to_fixed_point_as(points, scale, first, static_cast<std::uint64_t*>(out));
}

}  // namespace nearcell::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
