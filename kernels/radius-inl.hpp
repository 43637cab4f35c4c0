// The radius kernels. A block of queries is tested against its candidates into a bit matrix, and
// the matrix is expanded into rows afterwards. Between the two steps a rule can flip single bits,
// a count is a popcount, and a sink knows the size of every row before it writes one.
//
// With both sides centred on the block, |c - q|^2 - inner is (|c|^2 + (|q|^2 - inner)) - 2 q.c: one
// addition and three multiply-adds. Its sign bit is the hit. Read as an unsigned integer, it is
// smallest for the miss nearest to the surface, so one more instruction finds the doubtful rows.
#if defined(NEARCELL_KERNELS_RADIUS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARCELL_KERNELS_RADIUS_INL
#undef NEARCELL_KERNELS_RADIUS_INL
#else
#define NEARCELL_KERNELS_RADIUS_INL
#endif

#include <algorithm>
#include <cstring>
#include <utility>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace nearcell::kernels::HWY_NAMESPACE {

inline void center(const Cloud& cloud, const std::array<float, 3>& origin, float* norms) {
  const auto [axis, tag, size] = cloud;
  const auto by = broadcast(kFloats, origin);
  for (std::size_t i = 0; i < hwy::RoundUpTo(size, kStripe); i += kLanes) {
    const auto p = subtract(load(kFloats, axis, i), by);
    store(p, kFloats, axis, i);
    hn::StoreU(rough_squared_length(p), kFloats, norms + i);
  }
}

/// What each query adds to the test: -2 q on each axis, and |q|^2 - inner.
struct QueryTerms {
  static constexpr std::size_t kMost = 64;
  std::array<float, kMost> x, y, z, constant;

  HWY_INLINE void compute(const DistanceTest& test, std::size_t first) {
    const auto q =
        subtract(load(kFloats, test.queries.axis, first), broadcast(kFloats, test.origin));
    const Floats factor = hn::Set(kFloats, -2.0F);
    store({hn::Mul(q.x, factor), hn::Mul(q.y, factor), hn::Mul(q.z, factor)}, kFloats,
          std::array{x.data(), y.data(), z.data()}, first);
    hn::StoreU(hn::Sub(rough_squared_length(q), hn::Set(kFloats, test.inner)), kFloats,
               constant.data() + first);
  }
};

/// One query, in every lane.
struct Probe {
  Triple<Floats> factor;
  Floats constant;

  HWY_INLINE Probe(const QueryTerms& terms, std::size_t q)
      : factor(broadcast(kFloats, std::array{terms.x[q], terms.y[q], terms.z[q]})),
        constant(hn::Set(kFloats, terms.constant[q])) {}

  /// The bits of the squared distance less `inner`.
  [[nodiscard]] HWY_INLINE Words excess(const Triple<Floats>& c, Floats norm) const {
    const Floats sum = hn::MulAdd(factor.x, c.x, hn::Add(norm, constant));
    return hn::BitCast(kWords, hn::MulAdd(factor.z, c.z, hn::MulAdd(factor.y, c.y, sum)));
  }
};

HWY_INLINE unsigned lanes_in_band(Words excess, float band) {
  return lane_bits(kWords, hn::Lt(excess, hn::Set(kWords, std::bit_cast<std::uint32_t>(band) + 1)));
}

/// Marks queries q + kOffsets in one pass over the candidates. Returns their bits if any is in
/// doubt.
template <std::size_t... kOffsets>
HWY_INLINE std::uint64_t mark_pass(std::index_sequence<kOffsets...>, const DistanceTest& test,
                                   const QueryTerms& terms, std::size_t q,
                                   const std::uint32_t* first, const BitMatrix& hits) {
  constexpr std::size_t kCount = sizeof...(kOffsets);
  const auto [axis, tag, size] = test.candidates;
  const float* norms = test.norms;
  const std::array probes = {Probe(terms, q + kOffsets)...};
  const std::array rows = {reinterpret_cast<std::byte*>(hits.row(q + kOffsets))...};
  for (std::size_t k = 0; k < kCount; ++k) hits.row(q + k)[hits.words_per_row() - 1] = 0;
  const std::size_t start = first ? *std::min_element(first + q, first + q + kCount) / 64 * 64 : 0;
  Words nearest_miss = hn::Set(kWords, ~0U);
  for (std::size_t s = start / kStripe; s < hwy::DivCeil(size, kStripe); ++s) {
    std::array<unsigned, kCount> bits{};
    for (std::size_t lane = 0; lane < kStripe; lane += kLanes) {
      const auto c = load_once(axis, s * kStripe + lane);
      const Floats norm = load_once(norms + s * kStripe + lane);
      std::array<Words, kCount> excess = {probes[kOffsets].excess(c, norm)...};
      for (std::size_t k = 0; k < kCount; ++k) {
        bits[k] |= lane_bits(kInts, hn::Lt(hn::BitCast(kInts, excess[k]), hn::Zero(kInts))) << lane;
      }
      for (std::size_t k = 1; k < kCount; ++k) excess[0] = hn::Min(excess[0], excess[k]);
      nearest_miss = hn::Min(nearest_miss, excess[0]);
    }
    for (std::size_t k = 0; k < kCount; ++k) {
      const auto stripe = static_cast<Stripe>(bits[k]);
      std::memcpy(rows[k] + s * sizeof stripe, &stripe, sizeof stripe);
    }
  }
  return lanes_in_band(nearest_miss, test.band) != 0 ? ((std::uint64_t{1} << kCount) - 1) << q : 0;
}

inline std::uint64_t mark_hits(const DistanceTest& test, const std::uint32_t* first,
                               const BitMatrix& hits) {
  // Each query of a pass takes four registers.
  constexpr std::size_t kPerPass = kLanes == 16 || HWY_ARCH_ARM_A64 ? 4 : 3;
  QueryTerms terms;
  for (std::size_t q = 0; q < hits.rows; q += kLanes) terms.compute(test, q);
  std::uint64_t doubtful = 0;
  std::size_t q = 0;
  for (; q + kPerPass <= hits.rows; q += kPerPass) {
    doubtful |= mark_pass(std::make_index_sequence<kPerPass>(), test, terms, q, first, hits);
  }
  for (; q < hits.rows; ++q)
    doubtful |= mark_pass(std::index_sequence<0>(), test, terms, q, first, hits);
  return doubtful;
}

inline std::size_t list_doubts(const DistanceTest& test, std::size_t query,
                               std::uint32_t* columns) {
  const auto [axis, tag, size] = test.candidates;
  const float* norms = test.norms;
  const float band = test.band;
  QueryTerms terms;
  terms.compute(test, query / kLanes * kLanes);
  const Probe probe(terms, query);
  PlaceWriter writer(columns);
  for (std::size_t i = 0; i < size; i += kLanes) {
    writer.append(
        lanes_in_band(probe.excess(load(kFloats, axis, i), hn::LoadU(kFloats, norms + i)), band));
  }
  return writer.size();
}

inline std::size_t count_hits(const BitMatrix& hits, std::uint32_t* counts) {
  const std::size_t words = hits.words_per_row();
  std::size_t total = 0;
  for (std::size_t r = 0; r < hits.rows; ++r) {
    std::size_t count = 0;
    for (std::size_t w = 0; w < words; ++w) count += hwy::PopCount(hits.row(r)[w]);
    counts[r] = static_cast<std::uint32_t>(count);
    total += count;
  }
  return total;
}

/// Writes the values of the set bits of stripe `s` of a row, and up to kStripe elements in all.
HWY_INLINE std::uint32_t* expand_stripe(const std::uint64_t* row, std::size_t s,
                                        const std::uint32_t* values, std::uint32_t* out) {
  Stripe stripe = 0;
  std::memcpy(&stripe, reinterpret_cast<const std::byte*>(row) + s * sizeof stripe, sizeof stripe);
  for (std::size_t lane = 0; lane < kStripe; lane += kLanes) {
    const unsigned lanes = (unsigned{stripe} >> lane) & kAllLanes;
    hn::StoreU(Packer(lanes)(hn::LoadU(kWords, values + s * kStripe + lane)), kWords, out);
    out += hwy::PopCount(lanes);
  }
  return out;
}

// Rows go to memory that is in no cache. Both kernels ask for the lines that they will write next
// at the pace at which they write, since a burst of requests would stall.

inline void expand_hits(const BitMatrix& matrix, const std::uint32_t* values, std::uint32_t* out) {
  constexpr std::size_t kBytesAhead = 8192;
  const BitMatrix hits = matrix;  // A local copy cannot alias the stores.
  const std::size_t stripes = hwy::DivCeil(hits.columns, kStripe);
  for (std::size_t r = 0; r < hits.rows; ++r) {
    for (std::size_t s = 0; s < stripes; ++s) {
      prefetch(out, kBytesAhead);
      out = expand_stripe(hits.row(r), s, values, out);
    }
  }
}

inline void scatter_hits(const BitMatrix& matrix, const std::uint32_t* values,
                         const std::span<std::uint32_t>* places) {
  const BitMatrix hits = matrix;
  const std::size_t stripes = hwy::DivCeil(hits.columns, kStripe);
  for (std::size_t r = 0; r < hits.rows; ++r) {
    const std::span later = places[r + kPlacesAhead];
    std::uint32_t* out = places[r].data();
    std::uint32_t* end = out + places[r].size();
    const std::uintptr_t to_later =
        reinterpret_cast<std::uintptr_t>(later.data()) - reinterpret_cast<std::uintptr_t>(out);
    prefetch(later.data());
    prefetch(later.data(), later.size_bytes() - 64);
    prefetch(later.data(), later.size_bytes());
    std::size_t s = 0;
    for (; end - out >= std::ptrdiff_t{kStripe}; ++s) {
      prefetch(out, to_later);
      out = expand_stripe(hits.row(r), s, values, out);
    }
    // What follows the row belongs to another, so its last few entries take a detour.
    std::array<std::uint32_t, 2 * kStripe> last;
    const auto count = static_cast<std::size_t>(end - out);
    for (std::uint32_t* next = last.data(); s < stripes; ++s) {
      next = expand_stripe(hits.row(r), s, values, next);
    }
    for (std::size_t k = 0; k < kStripe && (k == 0 || k < count); k += kLanes) {
      hn::SafeCopyN(count - k, kWords, last.data() + k, out + k);
    }
  }
}

}  // namespace nearcell::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
