// Vector types and the few operations that the kernels share. Included once for each target.
#if defined(NEARCELL_KERNELS_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARCELL_KERNELS_LANES_INL
#undef NEARCELL_KERNELS_LANES_INL
#else
#define NEARCELL_KERNELS_LANES_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <bit>
#include <cstdint>

#include "kernels/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace nearcell::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<float> kFloats;
inline constexpr hn::ScalableTag<std::uint32_t> kWords;
inline constexpr hn::ScalableTag<std::int32_t> kInts;
inline constexpr hn::ScalableTag<double> kDoubles;
using Floats = hn::Vec<hn::ScalableTag<float>>;
using Words = hn::Vec<hn::ScalableTag<std::uint32_t>>;
using Doubles = hn::Vec<hn::ScalableTag<double>>;

inline constexpr std::size_t kLanes = hn::MaxLanes(kFloats);
inline constexpr std::size_t kDoubleLanes = hn::MaxLanes(kDoubles);
inline constexpr unsigned kAllLanes = (1U << kLanes) - 1;
static_assert(kLanes <= kPadding);
static_assert(std::endian::native == std::endian::little, "bit rows are addressed as bytes");

/// Bit rows are read and written a stripe at a time: whole vectors, and whole bytes.
using Stripe = std::uint16_t;
inline constexpr std::size_t kStripe = 8 * sizeof(Stripe);

/// A vector for each axis.
template <class V>
struct Triple {
  V x, y, z;
};

/// Loads a vector that is used several times. GCC would otherwise load it again for each use.
HWY_INLINE Floats load_once(const float* values) {
  Floats v = hn::LoadU(kFloats, values);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
  asm("" : "+v"(v.raw));
#endif
  return v;
}

HWY_INLINE Triple<Floats> load_once(const std::array<float*, 3>& axis, std::size_t i) {
  return {load_once(axis[0] + i), load_once(axis[1] + i), load_once(axis[2] + i)};
}

template <class D>
HWY_INLINE unsigned lane_bits(D d, hn::Mask<D> mask) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3 && !HWY_COMPILER_CLANG
  // GCC 12 fuses a comparison with the widening of its mask. If it spills the result, it stores 16
  // bits and loads 64. This keeps the two apart.
  asm("" : "+k"(mask.raw));
#endif
  std::uint64_t bits = 0;
  hn::StoreMaskBits(d, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return static_cast<unsigned>(bits);
}

/// The lanes of a vector that lie before the end, when `remaining` elements are left.
HWY_INLINE unsigned leading_lanes(std::size_t remaining) {
  return remaining >= kLanes ? kAllLanes : (1U << remaining) - 1;
}

/// Moves the lanes named by a set of bits to the front of any number of vectors.
class Packer {
 public:
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  HWY_INLINE explicit Packer(std::uint64_t bits)
      : mask_(hn::LoadMaskBits(kWords, reinterpret_cast<const std::uint8_t*>(&bits))) {}

  // hn::Compress zeroes the other lanes. On Zen 4 and 5 that form waits for the old contents of its
  // register, which chains one iteration to the next and halves the speed. This form keeps them.
  HWY_INLINE Words operator()(Words v) const {
    return Words{_mm512_mask_compress_epi32(v.raw, mask_.raw, v.raw)};
  }

 private:
  hn::Mask<hn::ScalableTag<std::uint32_t>> mask_;
#else
  HWY_INLINE explicit Packer(std::uint64_t bits)
      : order_(hn::SetTableIndices(kWords, kOrders[bits].data())) {}

  HWY_INLINE Words operator()(Words v) const { return hn::TableLookupLanes(v, order_); }

 private:
  // Under GCC, Compress of Highway 1.0 rebuilds its table on the stack at every call.
  alignas(64) static constexpr auto kOrders = [] {
    std::array<std::array<std::int32_t, kLanes>, kAllLanes + 1> orders{};
    for (std::size_t bits = 0; bits <= kAllLanes; ++bits) {
      std::size_t taken = 0;
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        if (((bits >> lane) & 1) != 0) orders[bits][taken++] = static_cast<std::int32_t>(lane);
      }
    }
    return orders;
  }();

  decltype(hn::SetTableIndices(kWords, kOrders[0].data())) order_;
#endif
};

/// Lists the positions of chosen lanes, over one vector after another.
class SlotWriter {
 public:
  HWY_INLINE explicit SlotWriter(std::uint32_t* out, std::uint32_t first = 0)
      : out_(out), slots_(hn::Add(hn::Iota(kWords, 0), hn::Set(kWords, first))) {}

  HWY_INLINE void append(unsigned lanes) {
    hn::StoreU(Packer(lanes)(slots_), kWords, out_ + size_);
    size_ += hwy::PopCount(lanes);
    slots_ = hn::Add(slots_, hn::Set(kWords, kLanes));
  }

  [[nodiscard]] HWY_INLINE std::size_t size() const { return size_; }

 private:
  std::uint32_t* out_;
  std::size_t size_ = 0;
  Words slots_;
};

template <class D, class T>
HWY_INLINE Triple<hn::Vec<D>> broadcast(D d, const std::array<T, 3>& p) {
  return {hn::Set(d, p[0]), hn::Set(d, p[1]), hn::Set(d, p[2])};
}

template <class D, class T>
HWY_INLINE Triple<hn::Vec<D>> load(D d, const std::array<T*, 3>& axis, std::size_t i) {
  return {hn::LoadU(d, axis[0] + i), hn::LoadU(d, axis[1] + i), hn::LoadU(d, axis[2] + i)};
}

template <class D, class T>
HWY_INLINE void store(const Triple<hn::Vec<D>>& p, D d, const std::array<T*, 3>& axis,
                      std::size_t i) {
  hn::StoreU(p.x, d, axis[0] + i);
  hn::StoreU(p.y, d, axis[1] + i);
  hn::StoreU(p.z, d, axis[2] + i);
}

/// Writes x, y, z, x, y, z and so on.
template <class D>
HWY_INLINE void store_interleaved(const Triple<hn::Vec<D>>& p, D d, hn::TFromD<D>* out) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  // Highway 1.0 does not use the shuffles that take two vectors, and needs twice as many.
  if constexpr (hn::MaxLanes(D()) == 8) {
    using Lane = hwy::MakeSigned<hn::TFromD<D>>;
    // For each vector written: which lanes to take from x and y, and then from those and z.
    alignas(64) static constexpr auto kLanesFrom = [] {
      std::array<std::array<Lane, 24>, 2> from{};
      for (int k = 0; k < 24; ++k) {
        from[0][k] = k / 3 + (k % 3 == 1 ? 8 : 0);
        from[1][k] = k % 3 == 2 ? 8 + k / 3 : k % 8;
      }
      return from;
    }();
    const hn::RebindToSigned<D> lanes;
    const auto shuffle = [&](auto a, auto b, const Lane* order) HWY_ATTR {
      auto v = hn::BitCast(lanes, a);
      if constexpr (sizeof(Lane) == 8) {
        v.raw =
            _mm512_permutex2var_epi64(v.raw, hn::Load(lanes, order).raw, hn::BitCast(lanes, b).raw);
      } else {
        v.raw =
            _mm256_permutex2var_epi32(v.raw, hn::Load(lanes, order).raw, hn::BitCast(lanes, b).raw);
      }
      return hn::BitCast(d, v);
    };
    for (std::size_t k = 0; k < 24; k += 8)
      hn::StoreU(shuffle(shuffle(p.x, p.y, &kLanesFrom[0][k]), p.z, &kLanesFrom[1][k]), d, out + k);
    return;
  }
#endif
  hn::StoreInterleaved3(p.x, p.y, p.z, d, out);
}

template <class V>
HWY_INLINE Triple<V> add(const Triple<V>& a, const Triple<V>& b) {
  return {hn::Add(a.x, b.x), hn::Add(a.y, b.y), hn::Add(a.z, b.z)};
}

template <class V>
HWY_INLINE Triple<V> subtract(const Triple<V>& a, const Triple<V>& b) {
  return {hn::Sub(a.x, b.x), hn::Sub(a.y, b.y), hn::Sub(a.z, b.z)};
}

template <class V>
HWY_INLINE Triple<V> minimum(const Triple<V>& a, const Triple<V>& b) {
  return {hn::Min(a.x, b.x), hn::Min(a.y, b.y), hn::Min(a.z, b.z)};
}

template <class V>
HWY_INLINE Triple<V> maximum(const Triple<V>& a, const Triple<V>& b) {
  return {hn::Max(a.x, b.x), hn::Max(a.y, b.y), hn::Max(a.z, b.z)};
}

template <class V>
HWY_INLINE V largest_magnitude(V so_far, const Triple<V>& p) {
  return hn::Max(hn::Max(so_far, hn::Abs(p.x)), hn::Max(hn::Abs(p.y), hn::Abs(p.z)));
}

/// (p.x * x + p.y * y) + p.z * z, in that order and never fused, so the same on every target.
template <class D>
HWY_INLINE hn::Vec<D> weigh(D d, const Triple<hn::Vec<D>>& p, double x, double y, double z) {
  return hn::Add(hn::Add(hn::Mul(p.x, hn::Set(d, x)), hn::Mul(p.y, hn::Set(d, y))),
                 hn::Mul(p.z, hn::Set(d, z)));
}

/// The rows of `m`, weighted by `p` and added.
template <class D>
HWY_INLINE Triple<hn::Vec<D>> combine_rows(D d, const Triple<hn::Vec<D>>& p, const Mat3& m) {
  return {weigh(d, p, m[0][0], m[1][0], m[2][0]), weigh(d, p, m[0][1], m[1][1], m[2][1]),
          weigh(d, p, m[0][2], m[1][2], m[2][2])};
}

/// From the nearest point of a box to `p`.
template <class V>
HWY_INLINE Triple<V> gap_from(const Triple<V>& low, const Triple<V>& high, const Triple<V>& p) {
  return subtract(p, minimum(maximum(p, low), high));
}

/// In the distance formula's order and never fused, so the same on every target.
template <class V>
HWY_INLINE V exact_squared_length(const Triple<V>& p) {
  return hn::Add(hn::Add(hn::Mul(p.x, p.x), hn::Mul(p.y, p.y)), hn::Mul(p.z, p.z));
}

/// May be fused, so it differs between targets: only for tests that allow for rounding.
template <class V>
HWY_INLINE V rough_squared_length(const Triple<V>& p) {
  return hn::MulAdd(p.z, p.z, hn::MulAdd(p.y, p.y, hn::Mul(p.x, p.x)));
}

template <class D>
HWY_INLINE std::array<hn::TFromD<D>, 3> least_lanes(D d, const Triple<hn::Vec<D>>& p) {
  return {hn::GetLane(hn::MinOfLanes(d, p.x)), hn::GetLane(hn::MinOfLanes(d, p.y)),
          hn::GetLane(hn::MinOfLanes(d, p.z))};
}

template <class D>
HWY_INLINE std::array<hn::TFromD<D>, 3> greatest_lanes(D d, const Triple<hn::Vec<D>>& p) {
  return {hn::GetLane(hn::MaxOfLanes(d, p.x)), hn::GetLane(hn::MaxOfLanes(d, p.y)),
          hn::GetLane(hn::MaxOfLanes(d, p.z))};
}

}  // namespace nearcell::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
