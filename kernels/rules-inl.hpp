// Kernels that serve the rules of particle codes: cutoffs by type, and pairs shared between ranks.
#if defined(NEARCELL_KERNELS_RULES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARCELL_KERNELS_RULES_INL
#undef NEARCELL_KERNELS_RULES_INL
#else
#define NEARCELL_KERNELS_RULES_INL
#endif

#include <algorithm>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace nearcell::kernels::HWY_NAMESPACE {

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
inline std::uint64_t share_by_id(const BitMatrix& hits, std::size_t first_column,
                                 const std::int64_t* row_ids, const std::int64_t* column_ids) {
  const hn::ScalableTag<std::int64_t> longs;
  std::uint64_t meets_own_id = 0;
  for (std::size_t word = first_column / 64; word < hits.words_per_row(); ++word) {
    const std::size_t first = std::max(first_column, 64 * word) % 64;
    const std::size_t last = std::min<std::size_t>(hits.columns - 64 * word, 64);
    const auto bits_where = [&](const auto& holds) HWY_ATTR {
      std::uint64_t bits = 0;
      for (std::size_t k = first; k < last; k += kDoubleLanes) {
        const auto ids = hn::LoadU(longs, column_ids + (64 * word + k - first_column));
        bits |= std::uint64_t{lane_bits(longs, holds(ids))} << k;
      }
      return bits;
    };
    const std::uint64_t odd =
        bits_where([&](auto ids) HWY_ATTR { return hn::TestBit(ids, hn::Set(longs, 1)); });
    const std::uint64_t shared = ~std::uint64_t{0} << first;
    for (std::size_t r = 0; r < hits.rows; ++r) {
      const auto own = hn::Set(longs, row_ids[r]);
      auto any_same = hn::Lt(own, own);
      const std::uint64_t higher = bits_where([&](auto ids) HWY_ATTR {
        any_same = hn::Or(any_same, hn::Eq(own, ids));
        return hn::Lt(own, ids);
      });
      const std::uint64_t same =
          hn::AllFalse(longs, any_same)
              ? 0
              : bits_where([&](auto ids) HWY_ATTR { return hn::Eq(own, ids); });
      const std::uint64_t odd_sum = odd ^ (0 - static_cast<std::uint64_t>(row_ids[r] & 1));
      std::uint64_t& bits = hits.row(r)[word];
      bits &= ~shared | same | (higher ^ odd_sum);
      meets_own_id |= std::uint64_t{(bits & same) != 0} << r;
    }
  }
  return meets_own_id;
}

}  // namespace nearcell::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
