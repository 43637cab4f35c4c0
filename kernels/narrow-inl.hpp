// Kernels that cut clouds of points down to a region, keeping their order.
#if defined(NEARCELL_KERNELS_NARROW_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARCELL_KERNELS_NARROW_INL
#undef NEARCELL_KERNELS_NARROW_INL
#else
#define NEARCELL_KERNELS_NARROW_INL
#endif

#include <algorithm>
#include <cmath>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace nearcell::kernels::HWY_NAMESPACE {

/// Appends chosen lanes to a cloud. Holds a copy of its pointers, which stores cannot alias.
class CloudWriter {
 public:
  HWY_INLINE CloudWriter(const Cloud& cloud, std::size_t start)
      : cloud_{cloud.axis, cloud.tag, start, cloud.squared_reach} {}

  HWY_INLINE void append(const Triple<Floats>& p, Words tags, unsigned lanes) {
    const Packer pack(lanes);
    store({packed(pack, p.x), packed(pack, p.y), packed(pack, p.z)}, kFloats, cloud_.axis,
          cloud_.size);
    hn::StoreU(pack(tags), kWords, cloud_.tag + cloud_.size);
    cloud_.size += hwy::PopCount(lanes);
  }

  /// Comes before the append() of the same lanes.
  HWY_INLINE void append_reach(Floats squared_reach, unsigned lanes) {
    hn::StoreU(packed(Packer(lanes), squared_reach), kFloats, cloud_.squared_reach + cloud_.size);
  }

  /// Pads the cloud and returns its size.
  HWY_INLINE std::size_t finish() {
    pad(cloud_);
    return cloud_.size;
  }

 private:
  static HWY_INLINE Floats packed(const Packer& pack, Floats v) {
    return hn::BitCast(kFloats, pack(hn::BitCast(kWords, v)));
  }

  Cloud cloud_;
};

class RegionTest {
 public:
  HWY_INLINE explicit RegionTest(const Region& region)
      : low_(broadcast(kFloats, region.box.low)),
        high_(broadcast(kFloats, region.box.high)),
        limit_(hn::Set(kFloats, region.reach * region.reach)) {}

  [[nodiscard]] HWY_INLINE unsigned lanes_inside(const Triple<Floats>& p) const {
    return lanes_within(p, limit_);
  }

  /// Those inside whose squared gap is more than `left_out`.
  [[nodiscard]] HWY_INLINE unsigned lanes_beyond(const Triple<Floats>& p, Floats left_out) const {
    const Floats squared = rough_squared_length(gap_from(low_, high_, p));
    return lane_bits(kFloats, hn::And(hn::Le(squared, limit_), hn::Gt(squared, left_out)));
  }

  [[nodiscard]] HWY_INLINE unsigned lanes_within(const Triple<Floats>& p, Floats limit) const {
    return lane_bits(kFloats, hn::Le(rough_squared_length(gap_from(low_, high_, p)), limit));
  }

 private:
  Triple<Floats> low_;
  Triple<Floats> high_;
  Floats limit_;
};

/// (values + offset) * scale, rounded to float only at the end.
HWY_INLINE Floats to_local(const double* values, Doubles offset, Doubles scale) {
  const hn::Rebind<float, hn::ScalableTag<double>> half;
  const auto lower =
      hn::DemoteTo(half, hn::Mul(hn::Add(hn::LoadU(kDoubles, values), offset), scale));
#if HWY_TARGET == HWY_SCALAR
  return lower;
#else
  const Doubles next = hn::LoadU(kDoubles, values + kDoubleLanes);
  return hn::Combine(kFloats, hn::DemoteTo(half, hn::Mul(hn::Add(next, offset), scale)), lower);
#endif
}

inline void gather(const Columns<const double>& points, const Tagging& tagging, const Vec3& offset,
                   double scale, const Region& region, Cloud& out) {
  const auto [axis, size] = points;
  const RegionTest test(region);
  const auto by = broadcast(kDoubles, offset);
  const Doubles factor = hn::Set(kDoubles, scale);
  const auto [numbers, shift, low_bits] = tagging;
  CloudWriter writer(out, out.size);
  for (std::size_t i = 0; i < size; i += kLanes) {
    const Triple<Floats> p = {to_local(axis[0] + i, by.x, factor),
                              to_local(axis[1] + i, by.y, factor),
                              to_local(axis[2] + i, by.z, factor)};
    const Words low = hn::Set(kWords, low_bits);
    const Words tags =
        numbers != nullptr
            ? hn::Or(hn::ShiftLeftSame(hn::LoadU(kWords, numbers + i), static_cast<int>(shift)),
                     low)
            : hn::Add(hn::Add(hn::Iota(kWords, 0), hn::Set(kWords, static_cast<std::uint32_t>(i))),
                      low);
    writer.append(p, tags, test.lanes_inside(p) & leading_lanes(size - i));
  }
  out.size = writer.finish();
}

template <bool kOwnReach>
HWY_INLINE void narrow_with(const Cloud& in, const Region& region, Cloud& out) {
  const auto [axis, tag, size, squared_reach] = in;
  const RegionTest test(region);
  CloudWriter writer(out, 0);
  for (std::size_t i = 0; i < size; i += kLanes) {
    const auto p = load_once(axis, i);
    unsigned lanes = 0;
    if constexpr (kOwnReach) {
      const Floats limit = load_once(squared_reach + i);
      lanes = test.lanes_within(p, limit);
      writer.append_reach(limit, lanes);
    } else {
      lanes = test.lanes_inside(p);
    }
    writer.append(p, hn::LoadU(kWords, tag + i), lanes);
  }
  out.size = writer.finish();
}

inline void narrow(const Cloud& in, const Region& region, Cloud& out) {
  assert(is_padded(in));
  if (in.squared_reach != nullptr) return narrow_with<true>(in, region, out);
  narrow_with<false>(in, region, out);
}

inline void sieve(const Cloud& in, const Region& region, float inner, Cloud& out) {
  const auto [axis, tag, size, squared_reach] = in;
  const RegionTest test(region);
  const Floats left_out = hn::Set(kFloats, inner * std::abs(inner));
  CloudWriter writer(out, out.size);
  // Points in Morton order leave most vectors empty, and those are skipped without a branch.
  constexpr std::size_t kAtOnce = 128;
  std::array<std::uint32_t, kAtOnce> chosen;
  for (std::size_t first = 0; first < size; first += kAtOnce * kLanes) {
    const std::size_t end = std::min(size - first, kAtOnce * kLanes);
    std::size_t count = 0;
    for (std::size_t i = 0; i < end; i += kLanes) {
      const unsigned lanes = test.lanes_beyond(load_once(axis, first + i), left_out);
      chosen[count] = static_cast<std::uint32_t>(i << 16 | lanes);
      count += lanes != 0 ? 1 : 0;
    }
    for (const std::uint32_t vector : std::span(chosen).first(count)) {
      const std::size_t i = first + (vector >> 16);
      writer.append(load(kFloats, axis, i), hn::LoadU(kWords, tag + i),
                    vector & leading_lanes(size - i));
    }
  }
  out.size = writer.finish();
}

inline std::size_t list_near(const Cloud& cloud, const Region& region, std::uint32_t* slots) {
  const auto [axis, tag, size, squared_reach] = cloud;
  const RegionTest test(region);
  SlotWriter writer(slots);
  for (std::size_t i = 0; i < size; i += kLanes) {
    writer.append(test.lanes_inside(load(kFloats, axis, i)) & leading_lanes(size - i));
  }
  return writer.size();
}

/// The bounds of chosen lanes of many vectors.
class BoxBuilder {
 public:
  HWY_INLINE BoxBuilder()
      : low_(broadcast(kFloats, std::array{kFarAway, kFarAway, kFarAway})),
        high_(broadcast(kFloats, std::array{-kFarAway, -kFarAway, -kFarAway})) {}

  HWY_INLINE void add(const Triple<Floats>& p, hn::Mask<hn::ScalableTag<float>> chosen) {
    low_ = select(chosen, minimum(low_, p), low_);
    high_ = select(chosen, maximum(high_, p), high_);
  }

  [[nodiscard]] HWY_INLINE Bounds<float> box() const {
    return {least_lanes(kFloats, low_), greatest_lanes(kFloats, high_)};
  }

 private:
  static HWY_INLINE Triple<Floats> select(hn::Mask<hn::ScalableTag<float>> mask,
                                          const Triple<Floats>& yes, const Triple<Floats>& no) {
    return {hn::IfThenElse(mask, yes.x, no.x), hn::IfThenElse(mask, yes.y, no.y),
            hn::IfThenElse(mask, yes.z, no.z)};
  }

  Triple<Floats> low_;
  Triple<Floats> high_;
};

inline void narrow_along(const Mat3& directions, const Cloud& queries, float reach, Cloud& points) {
  std::array<Triple<Floats>, 3> along;
  for (std::size_t k = 0; k < 3; ++k) {
    const auto [x, y, z] = directions[k];
    along[k] = broadcast(
        kFloats, std::array{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)});
  }
  const auto project = [&](const Triple<Floats>& p) HWY_ATTR {
    const auto dot = [&](const Triple<Floats>& v) HWY_ATTR {
      return hn::MulAdd(p.z, v.z, hn::MulAdd(p.y, v.y, hn::Mul(p.x, v.x)));
    };
    return Triple<Floats>{dot(along[0]), dot(along[1]), dot(along[2])};
  };
  BoxBuilder builder;
  for (std::size_t i = 0; i < queries.size; i += kLanes)
    builder.add(project(load(kFloats, queries.axis, i)), hn::FirstN(kFloats, queries.size - i));
  const Bounds<float> box = builder.box();
  const auto low = broadcast(kFloats, box.low);
  const auto high = broadcast(kFloats, box.high);

  const auto [axis, tag, size, squared_reach] = points;
  CloudWriter writer(points, 0);
  for (std::size_t i = 0; i < size; i += kLanes) {
    const auto p = load(kFloats, axis, i);
    const Floats gap = largest_magnitude(hn::Zero(kFloats), gap_from(low, high, project(p)));
    writer.append(
        p, hn::LoadU(kWords, tag + i),
        lane_bits(kFloats, hn::Le(gap, hn::Set(kFloats, reach))) & leading_lanes(size - i));
  }
  points.size = writer.finish();
}

// A key is a float from 1 to 2, whose mantissa is the coarse coordinate above the point's position.
// The keys differ, so bisection ends at exactly the count, mostly long before the last bit.
inline float select_plane(const float* coordinates, std::size_t size, float low, float high,
                          std::size_t count, float* keys) {
  constexpr auto kOne = std::bit_cast<std::int32_t>(1.0F);
  const int position_bits = std::bit_width(size);
  const Floats scale = hn::Set(kFloats, 0.999F / std::max(high - low, 1e-30F));
  for (std::size_t i = 0; i < size; i += kLanes) {
    const Floats offset = hn::Sub(hn::LoadU(kFloats, coordinates + i), hn::Set(kFloats, low));
    const auto fine = hn::BitCast(
        kInts, hn::Min(hn::Max(hn::MulAdd(offset, scale, hn::Set(kFloats, 1)), hn::Set(kFloats, 1)),
                       hn::Set(kFloats, 1.9999F)));
    const auto key = hn::Or(hn::And(fine, hn::Set(kInts, -(1 << position_bits))),
                            hn::Iota(kInts, static_cast<std::int32_t>(i)));
    hn::StoreU(hn::IfThenElse(hn::FirstN(kFloats, size - i), hn::BitCast(kFloats, key),
                              hn::Set(kFloats, kFarAway)),
               kFloats, keys + i);
  }
  // The first guesses take the points for evenly spread.
  std::int32_t below = kOne - 1;
  std::int32_t above = kOne + (1 << 23);
  std::size_t count_below = 0;
  std::size_t count_above = size;
  for (int guesses = 0;; ++guesses) {
    const float fraction = guesses < 6 ? static_cast<float>(count - count_below) /
                                             static_cast<float>(count_above - count_below)
                                       : 0.5F;
    const std::int32_t guess =
        below +
        std::max(static_cast<std::int32_t>(fraction * static_cast<float>(above - below)), 1);
    const Floats plane = hn::Set(kFloats, std::bit_cast<float>(guess));
    std::size_t found = 0;
    for (std::size_t i = 0; i < size; i += kLanes)
      found += hwy::PopCount(lane_bits(kFloats, hn::Le(hn::LoadU(kFloats, keys + i), plane)));
    if (found == count) return std::bit_cast<float>(guess);
    const bool is_low = found < count;
    below = is_low ? guess : below;
    above = is_low ? above : guess;
    count_below = is_low ? found : count_below;
    count_above = is_low ? count_above : found;
  }
}

inline void partition(Cloud& lower, const float* keys, float plane, Cloud& upper,
                      Bounds<float>& lower_box, Bounds<float>& upper_box) {
  assert(is_padded(lower));
  const Cloud in = lower;

  CloudWriter below(lower, 0);
  CloudWriter above(upper, 0);
  BoxBuilder below_box;
  BoxBuilder above_box;
  for (std::size_t i = 0; i < in.size; i += kLanes) {
    const auto p = load(kFloats, in.axis, i);
    const Words tags = hn::LoadU(kWords, in.tag + i);
    const Floats key = hn::LoadU(kFloats, keys + i);
    const auto is_below = hn::Le(key, hn::Set(kFloats, plane));
    const auto is_above = hn::AndNot(is_below, hn::Lt(key, hn::Set(kFloats, kFarAway)));
    below.append(p, tags, lane_bits(kFloats, is_below));
    above.append(p, tags, lane_bits(kFloats, is_above));
    below_box.add(p, is_below);
    above_box.add(p, is_above);
  }
  lower.size = below.finish();
  upper.size = above.finish();
  lower_box = below_box.box();
  upper_box = above_box.box();
}

inline std::uint32_t least_tag(const Cloud& cloud) {
  assert(is_padded(cloud));
  Words least = hn::Set(kWords, kNoTag);
  for (std::size_t i = 0; i < cloud.size; i += kLanes)
    least = hn::Min(least, hn::LoadU(kWords, cloud.tag + i));
  return hn::GetLane(hn::MinOfLanes(kWords, least));
}

/// How many of `count` tags, padding included, are less than `tag`.
HWY_INLINE std::size_t count_less(const std::uint32_t* tags, std::size_t count, std::uint32_t tag) {
  const auto bound = hn::Set(kInts, static_cast<std::int32_t>(tag));
  std::size_t less = 0;
  for (std::size_t i = 0; i < count; i += kLanes) {
    const auto some = hn::BitCast(kInts, hn::LoadU(kWords, tags + i));
    less += hwy::PopCount(lane_bits(kInts, hn::Lt(some, bound)));
  }
  return less;
}

// A search in two steps without a branch: the last tag of each full run names the run to look in.
inline void locate(const Cloud& cloud, std::span<const std::uint32_t> tags, std::uint32_t* scratch,
                   std::uint32_t* positions) {
  assert(is_padded(cloud) && std::is_sorted(cloud.tag, cloud.tag + cloud.size));
  const std::uint32_t* sorted = cloud.tag;
  const std::size_t by_image = cloud.size / kPadding;
  for (std::size_t run = 0; run < by_image; ++run) scratch[run] = sorted[(run + 1) * kPadding - 1];
  std::fill_n(scratch + by_image, kPadding, kNoTag);
  for (std::size_t k = 0; k < tags.size(); ++k) {
    const std::size_t start = count_less(scratch, by_image, tags[k]) * kPadding;
    positions[k] =
        static_cast<std::uint32_t>(start + count_less(sorted + start, kPadding, tags[k]));
  }
}

}  // namespace nearcell::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
