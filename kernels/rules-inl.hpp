// Kernels that serve the rules of particle codes: cutoffs by type, and pairs shared between ranks.
#if defined(NEARCELL_KERNELS_RULES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARCELL_KERNELS_RULES_INL
#undef NEARCELL_KERNELS_RULES_INL
#else
#define NEARCELL_KERNELS_RULES_INL
#endif

#include <cstring>
#include <limits>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace nearcell::kernels::HWY_NAMESPACE {

/// Calls use(vector) for vectors that between them hold all the values and no others.
template <class D, class Use>
HWY_INLINE void for_each_vector(D d, std::span<const hn::TFromD<D>> values, const Use& use) {
  std::size_t k = 0;
  for (; k + hn::Lanes(d) <= values.size(); k += hn::Lanes(d)) use(hn::LoadU(d, values.data() + k));
  for (; k < values.size(); ++k) use(hn::Set(d, values[k]));
}

inline std::array<double, 2> range_of(std::span<const double> values) {
  Doubles least = hn::Set(kDoubles, std::numeric_limits<double>::infinity());
  Doubles greatest = hn::Neg(least);
  auto are_numbers = hn::Eq(least, least);
  for_each_vector(kDoubles, values, [&](Doubles some) HWY_ATTR {
    least = hn::Min(least, some);
    greatest = hn::Max(greatest, some);
    are_numbers = hn::And(are_numbers, hn::Eq(some, some));
  });
  if (!hn::AllTrue(kDoubles, are_numbers)) return {std::nan(""), std::nan("")};
  return {hn::GetLane(hn::MinOfLanes(kDoubles, least)),
          hn::GetLane(hn::MaxOfLanes(kDoubles, greatest))};
}

inline std::uint32_t types_among(std::span<const std::int32_t> types) {
  Words seen = hn::Zero(kWords);
  for_each_vector(kInts, types, [&](auto some) HWY_ATTR {
    seen = hn::Or(
        seen, hn::Shl(hn::Set(kWords, 1), hn::Min(hn::BitCast(kWords, some), hn::Set(kWords, 31))));
  });
  std::array<std::uint32_t, kLanes> lanes;
  hn::StoreU(seen, kWords, lanes.data());
  std::uint32_t all = 0;
  for (const std::uint32_t lane : lanes) all |= lane;
  return all;
}

inline void fit_bands(const Cloud& cloud, float squared_reach, const BandByReach& band,
                      float* norms, float* weights) {
  const auto [constant, linear, quadratic] = band;
  const float* own = cloud.squared_reach;
  for (std::size_t i = 0; i < hwy::RoundUpTo(cloud.size, kStripe); i += kLanes) {
    const Floats squared =
        own != nullptr ? hn::LoadU(kFloats, own + i) : hn::Set(kFloats, squared_reach);
    const Floats half = hn::MulAdd(
        hn::Set(kFloats, quadratic), squared,
        hn::MulAdd(hn::Set(kFloats, linear), hn::Sqrt(squared), hn::Set(kFloats, constant)));
    hn::StoreU(hn::Add(hn::LoadU(kFloats, norms + i), half), kFloats, norms + i);
    hn::StoreU(hn::Div(hn::Set(kFloats, 0.499F), half), kFloats, weights + i);
  }
}

inline void subtract_by_type(const float* values, std::span<const std::int32_t> types,
                             std::span<const float> by_type, float* out) {
  const auto subtract_each = [&](const auto& look_up) HWY_ATTR {
    for (std::size_t i = 0; i < hwy::RoundUpTo(types.size(), kStripe); i += kLanes) {
      const Floats term = look_up(hn::LoadU(kInts, types.data() + i));
      hn::StoreU(hn::Sub(hn::LoadU(kFloats, values + i), term), kFloats, out + i);
    }
  };
  if (by_type.size() <= kLanes) {
    const Floats table = hn::LoadU(kFloats, by_type.data());
    subtract_each([table](auto type) HWY_ATTR {
      return hn::TableLookupLanes(table, hn::IndicesFromVec(kFloats, type));
    });
  } else {
    subtract_each([table = by_type.data()](auto type)
                      HWY_ATTR { return hn::GatherIndex(kFloats, table, type); });
  }
}

// A pair stays with the lower id if the sum of the two is even, and otherwise with the higher, so
// that each rank gets about half.
inline bool assign_by_id(const BitMatrix& matrix, std::size_t first_column,
                         const std::int64_t* row_ids, const std::int64_t* column_ids) {
  const BitMatrix hits = matrix;  // A local copy cannot alias the stores.
  const hn::ScalableTag<std::int64_t> longs;
  auto any_same = hn::FirstN(longs, 0);
  for (std::size_t start = first_column / kStripe * kStripe; start < hits.columns;
       start += kStripe) {
    const auto bits_where = [&](const auto& holds) HWY_ATTR {
      unsigned bits = 0;
      for (std::size_t k = 0; k < kStripe; k += kDoubleLanes)
        bits |= lane_bits(longs, holds(hn::LoadU(longs, column_ids + start + k))) << k;
      return bits;
    };
    const unsigned odd =
        bits_where([&](auto ids) HWY_ATTR { return hn::TestBit(ids, hn::Set(longs, 1)); });
    const unsigned owned = start < first_column ? (1U << (first_column - start)) - 1 : 0;
    for (std::size_t r = 0; r < hits.rows; ++r) {
      const auto own = hn::Set(longs, row_ids[r]);
      const unsigned lower = bits_where([&](auto ids) HWY_ATTR {
        any_same = hn::Or(any_same, hn::Eq(ids, own));
        return hn::Lt(ids, own);
      });
      const unsigned even_sum = odd ^ (static_cast<unsigned>(row_ids[r] & 1) - 1);
      auto* slot = reinterpret_cast<std::byte*>(hits.row(r)) + start / 8;
      Stripe stripe = 0;
      std::memcpy(&stripe, slot, sizeof stripe);
      stripe &= owned | (lower ^ even_sum);
      std::memcpy(slot, &stripe, sizeof stripe);
    }
  }
  return !hn::AllFalse(longs, any_same);
}

}  // namespace nearcell::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
