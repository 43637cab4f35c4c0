// The nearest-neighbour kernels. Each lane serves one query, and a candidate is broadcast to all. A
// sorting network across vectors then sorts all lanes at once, with no shuffle and no branch on
// data.
#if defined(NEARCELL_KERNELS_NEAREST_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARCELL_KERNELS_NEAREST_INL
#undef NEARCELL_KERNELS_NEAREST_INL
#else
#define NEARCELL_KERNELS_NEAREST_INL
#endif

#include <limits>
#include <utility>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace nearcell::kernels::HWY_NAMESPACE {

using Keys = hn::Vec<hn::ScalableTag<std::int32_t>>;
/// kMergeStep keys of each lane.
using ImagePoints = std::array<Keys, kMergeStep>;
using RunPlaces = std::make_index_sequence<kMergeStep>;

HWY_INLINE void order(Keys& low, Keys& high) {
  const Keys least = hn::Min(low, high);
  high = hn::Max(low, high);
  low = least;
}

/// Batcher's odd-even merge sort, unrolled.
HWY_INLINE void sort_run(ImagePoints& run) {
  static constexpr auto kNetwork = [] {
    std::array<std::array<std::size_t, 2>, kMergeStep == 8 ? 19 : 63> pairs{};
    std::size_t count = 0;
    for (std::size_t sorted = 1; sorted < kMergeStep; sorted *= 2) {
      for (std::size_t gap = sorted; gap > 0; gap /= 2) {
        for (std::size_t i = gap % sorted; i + gap < kMergeStep; ++i) {
          const bool leads = (i - gap % sorted) / gap % 2 == 0;
          if (leads && i / (2 * sorted) == (i + gap) / (2 * sorted)) pairs[count++] = {i, i + gap};
        }
      }
    }
    return pairs;
  }();
#pragma GCC unroll 64
  for (const auto& [low, high] : kNetwork) order(run[low], run[high]);
}

/// Sorts a run that rises and then falls, or the reverse.
HWY_INLINE void sort_bitonic(ImagePoints& run) {
#pragma GCC unroll 4
  for (std::size_t gap = kMergeStep / 2; gap > 0; gap /= 2) {
#pragma GCC unroll 16
    for (std::size_t i = 0; i < kMergeStep; ++i) {
      if ((i & gap) == 0) order(run[i], run[i + gap]);
    }
  }
}

HWY_INLINE Keys key_of(const Triple<Floats>& queries, const Cloud& cloud, std::size_t slot,
                       Keys distance_bits) {
  const auto c =
      broadcast(kFloats, std::array{cloud.axis[0][slot], cloud.axis[1][slot], cloud.axis[2][slot]});
  const Keys squared = hn::BitCast(kInts, rough_squared_length(subtract(c, queries)));
  return hn::OrAnd(hn::Set(kInts, static_cast<std::int32_t>(slot)), squared, distance_bits);
}

template <std::size_t... kPlaces>
HWY_INLINE ImagePoints keys_of(std::index_sequence<kPlaces...>, const Triple<Floats>& queries,
                               const Cloud& cloud, std::size_t first, Keys distance_bits) {
  return {key_of(queries, cloud, first + kPlaces, distance_bits)...};
}

HWY_INLINE void store_run(const ImagePoints& run, std::int32_t* keys) {
#pragma GCC unroll 16
  for (std::size_t i = 0; i < kMergeStep; ++i) hn::Store(run[i], kInts, keys + i * kQueryLanes);
}

/// Merges two sorted runs. The lower half ends up in `run`, and the upper at `upper` unless that is
/// null.
template <std::size_t... kPlaces>
HWY_INLINE void merge_runs(std::index_sequence<kPlaces...>, ImagePoints& run,
                           const std::int32_t* other, std::int32_t* upper) {
  ImagePoints high = {hn::Load(kInts, other + (kMergeStep - 1 - kPlaces) * kQueryLanes)...};
  (order(run[kPlaces], high[kPlaces]), ...);
  if (upper != nullptr) {
    sort_bitonic(high);
    store_run(high, upper);
  }
  sort_bitonic(run);
}

/// Merges a sorted run into a list of `size` keys, from the back, and only as far as it reaches.
HWY_INLINE void insert_run(ImagePoints& run, std::int32_t* keys, std::size_t size,
                           std::size_t capacity) {
  std::int32_t* slot = keys + size * kQueryLanes;
  const auto reaches_back = [&]() HWY_ATTR {
    return slot != keys &&
           !hn::AllFalse(kInts, hn::Lt(run[0], hn::Load(kInts, slot - kQueryLanes)));
  };
  if (size == capacity) {
    slot -= kMergeStep * kQueryLanes;
    merge_runs(RunPlaces(), run, slot, nullptr);
  }
  for (; reaches_back(); slot -= kMergeStep * kQueryLanes) {
    merge_runs(RunPlaces(), run, slot - kMergeStep * kQueryLanes, slot);
  }
  store_run(run, slot);
}

inline float merge_top_k(const TopK& shared, const Cloud& candidates, std::size_t first,
                         std::size_t last) {
  const TopK list = shared;  // Local copies cannot alias the stores.
  const Cloud cloud = candidates;
  const Keys slot_bits = hn::Set(kInts, list.slot_mask);
  const Keys distance_bits = hn::Not(slot_bits);
  const Floats unbounded = hn::Set(kFloats, std::numeric_limits<float>::infinity());
  Floats farthest = hn::Zero(kFloats);
  for (std::size_t lane = 0; lane < list.queries.size; lane += kLanes) {
    const auto queries = load(kFloats, list.queries.axis, lane);
    for (std::size_t slot = first; slot < last; slot += kMergeStep) {
      ImagePoints run = keys_of(RunPlaces(), queries, cloud, slot, distance_bits);
      sort_run(run);
      insert_run(run, list.keys + lane, std::min(slot, list.capacity), list.capacity);
    }
    Floats reach = hn::Load(kFloats, list.reach + lane);
    if (last >= list.wanted) {
      const Keys key = hn::Load(kInts, list.keys + (list.wanted - 1) * kQueryLanes + lane);
      const Floats most = hn::Sqrt(hn::BitCast(kFloats, hn::Or(key, slot_bits)));
      // Padding and overflow bound nothing.
      const auto is_real = hn::Lt(most, hn::Set(kFloats, kFarAway / 2));
      const Floats safe =
          hn::MulAdd(most, hn::Set(kFloats, list.stretch), hn::Set(kFloats, list.margin));
      reach = hn::Min(reach, hn::IfThenElse(is_real, safe, unbounded));
      hn::Store(reach, kFloats, list.reach + lane);
    }
    farthest = hn::Max(farthest, reach);
  }
  return hn::GetLane(hn::MaxOfLanes(kFloats, farthest));
}

inline bool any_reaches(const TopK& list, const Bounds<float>& box) {
  const auto low = broadcast(kFloats, box.low);
  const auto high = broadcast(kFloats, box.high);
  unsigned lanes = 0;
  for (std::size_t lane = 0; lane < list.queries.size; lane += kLanes) {
    const auto q = load(kFloats, list.queries.axis, lane);
    const Floats reach = hn::Load(kFloats, list.reach + lane);
    const Floats squared = rough_squared_length(gap_from(low, high, q));
    lanes |= lane_bits(kFloats, hn::Le(squared, hn::Mul(reach, reach)));
  }
  return lanes != 0;
}

inline void count_rising(const double* values, std::size_t length, double* counts) {
  for (std::size_t lane = 0; lane < kQueryLanes; lane += kDoubleLanes) {
    Doubles step = hn::Set(kDoubles, 1);
    Doubles count = hn::Zero(kDoubles);
    Doubles before = hn::Set(kDoubles, -1);
    for (std::size_t k = 0; k < length; ++k) {
      const Doubles value = hn::LoadU(kDoubles, values + k * kQueryLanes + lane);
      step = hn::IfThenElseZero(hn::Lt(before, value), step);
      count = hn::Add(count, step);
      before = value;
    }
    hn::StoreU(count, kDoubles, counts + lane);
  }
}

// An insertion sort, in which an element sinks for as long as it does so in any lane.
inline void sort_lanes(double* values, std::int64_t* tags, std::size_t length, std::size_t kept) {
  const hn::ScalableTag<std::int64_t> longs;
  for (std::size_t lane = 0; lane < kQueryLanes; lane += kDoubleLanes) {
    for (std::size_t k = 1; k < length; ++k) {
      // The bits of numbers that are not negative rise with them.
      const auto value_at = [&](std::size_t at) HWY_ATTR {
        return hn::BitCast(longs, hn::Load(kDoubles, values + at));
      };
      const auto put = [&](auto value, auto tag, std::size_t at) HWY_ATTR {
        hn::Store(hn::BitCast(kDoubles, value), kDoubles, values + at);
        hn::Store(tag, longs, tags + at);
      };
      const auto value = value_at(k * kQueryLanes + lane);
      const auto tag = hn::Load(longs, tags + k * kQueryLanes + lane);
      // What the place above gets, in the lanes where the element has not sunk past it.
      auto upper = value;
      auto upper_tag = tag;
      std::size_t at = std::min(k, kept) * kQueryLanes + lane;
      for (; at >= kQueryLanes; at -= kQueryLanes) {
        const auto other = value_at(at - kQueryLanes);
        const auto other_tag = hn::Load(longs, tags + at - kQueryLanes);
        const auto sinks =
            hn::Or(hn::Lt(value, other), hn::And(hn::Eq(value, other), hn::Lt(tag, other_tag)));
        if (hn::AllFalse(longs, sinks)) break;
        put(hn::IfThenElse(sinks, other, upper), hn::IfThenElse(sinks, other_tag, upper_tag), at);
        upper = hn::IfThenElse(sinks, value, other);
        upper_tag = hn::IfThenElse(sinks, tag, other_tag);
      }
      put(upper, upper_tag, at);
    }
  }
}

// The least of each of kPadding disjoint parts, and then the right one of those.
inline double bound_least(std::span<const double> values, std::size_t count) {
  alignas(64) std::array<double, kPadding> least;
  const Doubles none = hn::Set(kDoubles, std::numeric_limits<double>::infinity());
  for (std::size_t lane = 0; lane < kPadding; lane += kDoubleLanes) {
    Doubles some = none;
    for (std::size_t k = lane; k < values.size(); k += kPadding)
      some = hn::Min(some, hn::IfThenElse(hn::FirstN(kDoubles, values.size() - k),
                                          hn::LoadU(kDoubles, values.data() + k), none));
    hn::Store(some, kDoubles, least.data() + lane);
  }
  Doubles bound = none;
  for (std::size_t lane = 0; lane < kPadding; lane += kDoubleLanes) {
    const hn::ScalableTag<std::int64_t> longs;
    const Doubles own = hn::Load(kDoubles, least.data() + lane);
    auto missing = hn::Set(longs, static_cast<std::int64_t>(count > 1 ? count : 0));
    for (std::size_t k = 0; count > 1 && k < kPadding; ++k)
      missing = hn::Add(
          missing,
          hn::BitCast(longs, hn::VecFromMask(kDoubles, hn::Le(hn::Set(kDoubles, least[k]), own))));
    bound = hn::Min(
        bound,
        hn::IfThenElse(hn::RebindMask(kDoubles, hn::Lt(missing, hn::Set(longs, 1))), own, none));
  }
  return hn::GetLane(hn::MinOfLanes(kDoubles, bound));
}

inline void rank(std::span<const std::int32_t> keys, std::int32_t* ranks) {
  for (std::size_t i = 0; i < keys.size(); i += kLanes) {
    const Keys own = hn::LoadU(kInts, keys.data() + i);
    Keys less = hn::Zero(kInts);
#pragma GCC unroll 4
    for (const std::int32_t key : keys) {
      less = hn::Add(less, hn::BitCast(kInts, hn::ShiftRight<31>(hn::BitCast(
                                                  kWords, hn::Sub(hn::Set(kInts, key), own)))));
    }
    hn::StoreU(less, kInts, ranks + i);
  }
}

}  // namespace nearcell::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
