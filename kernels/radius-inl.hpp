// The radius kernels. A block of queries is tested against its candidates into a bit matrix, and
// the matrix is expanded into rows afterwards. Between the two steps a rule can flip single bits,
// a count is a popcount, and a sink knows the size of every row before it writes one.
//
// With both sides centred on the block, |c - q|^2 - inner is (|c|^2 + (|q|^2 - inner)) - 2 q.c: one
// addition and three multiply-adds. Its sign bit is the hit. Read as an unsigned integer, it is
// smallest for the miss nearest to the surface, so one more instruction finds the borderline rows.
//
// Where pairs have cutoffs of their own, the same test also subtracts the square of that. The
// rounding error of a large, far candidate would then make every row borderline, so each candidate
// has a band of its own.
#if defined(NEARCELL_KERNELS_RADIUS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARCELL_KERNELS_RADIUS_INL
#undef NEARCELL_KERNELS_RADIUS_INL
#else
#define NEARCELL_KERNELS_RADIUS_INL
#endif

#include <algorithm>
#include <cstring>
#include <numeric>
#include <type_traits>
#include <utility>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace nearcell::kernels::HWY_NAMESPACE {

inline void center(const Cloud& cloud, const std::array<float, 3>& origin, float* norms) {
  const auto [axis, tag, size, squared_reach] = cloud;
  const auto by = broadcast(kFloats, origin);
  for (std::size_t i = 0; i < hwy::RoundUpTo(size, kStripe); i += kLanes) {
    const auto p = subtract(load(kFloats, axis, i), by);
    store(p, kFloats, axis, i);
    hn::StoreU(rough_squared_length(p), kFloats, norms + i);
  }
}

using Form = CutoffTerms::Form;

/// What each query adds to the test: -2 q on each axis, |q|^2 - inner, and its part of the cutoff.
struct QueryTerms {
  static constexpr std::size_t kMax = 64;
  std::array<float, kMax> x, y, z, constant, cutoff;

  HWY_INLINE void compute(const DistanceTest& test, std::size_t first) {
    const auto q =
        subtract(load(kFloats, test.queries.axis, first), broadcast(kFloats, test.origin));
    const Floats factor = hn::Set(kFloats, -2.0F);
    store({hn::Mul(q.x, factor), hn::Mul(q.y, factor), hn::Mul(q.z, factor)}, kFloats,
          std::array{x.data(), y.data(), z.data()}, first);
    Floats rest = hn::Sub(rough_squared_length(q), hn::Set(kFloats, test.inner));
    if (test.limits.of_query != nullptr) {
      const Floats radius = hn::LoadU(kFloats, test.limits.of_query + first);
      const bool is_max = test.limits.form == Form::kMax;
      hn::StoreU(hn::Mul(radius, is_max ? radius : factor), kFloats, cutoff.data() + first);
      if (!is_max) rest = hn::NegMulAdd(radius, radius, rest);
    }
    hn::StoreU(rest, kFloats, constant.data() + first);
  }
};

/// A vector of candidates, with what a test of this form needs of them.
template <Form kForm>
struct Candidates {
  HWY_INLINE Candidates(const std::array<float*, 3>& axis, const float* norms,
                        const CutoffTerms& limits, std::size_t first)
      : first(first),
        p(load_once(axis, first)),
        norm(kForm == Form::kByType ? p.x : load_once(norms + first)),
        cutoff(kForm == Form::kSum || kForm == Form::kMax ? load_once(limits.of_candidate + first)
                                                          : p.x),
        weight(kForm == Form::kNone ? p.x : load_once(limits.weights + first)) {}

  std::size_t first;
  Triple<Floats> p;
  Floats norm;
  Floats cutoff;
  Floats weight;
};

/// One query, in every lane.
template <Form kForm>
struct Probe {
  Triple<Floats> factor;
  Floats constant;
  Floats cutoff;
  const float* own_norms;

  HWY_INLINE Probe(const DistanceTest& test, const QueryTerms& terms, std::size_t q)
      : factor(broadcast(kFloats, std::array{terms.x[q], terms.y[q], terms.z[q]})),
        constant(hn::Set(kFloats, terms.constant[q])),
        cutoff(hn::Set(kFloats, kForm == Form::kSum || kForm == Form::kMax ? terms.cutoff[q] : 0)),
        own_norms(kForm == Form::kByType ? test.limits.norms_of_query[q] : nullptr) {}

  /// The bits of the squared distance less `inner` and the pair's limit.
  [[nodiscard]] HWY_INLINE Words excess(const Candidates<kForm>& c) const {
    Floats sum = hn::Add(kForm == Form::kByType ? hn::LoadU(kFloats, own_norms + c.first) : c.norm,
                         constant);
    if constexpr (kForm == Form::kSum) sum = hn::MulAdd(cutoff, c.cutoff, sum);
    if constexpr (kForm == Form::kMax) sum = hn::Sub(sum, hn::Max(cutoff, c.cutoff));
    sum = hn::MulAdd(factor.x, c.p.x, sum);
    sum = hn::MulAdd(factor.z, c.p.z, hn::MulAdd(factor.y, c.p.y, sum));
    return hn::BitCast(kWords, kForm == Form::kNone ? sum : hn::Mul(sum, c.weight));
  }
};

/// Returns use(the form of the test, as a constant). A query's own cutoff is all in its terms.
template <class Use>
HWY_INLINE auto with_form(const DistanceTest& test, const Use& use) {
  switch (test.limits.form) {
    case Form::kSum:
      return use(std::integral_constant<Form, Form::kSum>());
    case Form::kMax:
      return use(std::integral_constant<Form, Form::kMax>());
    case Form::kByType:
      return use(std::integral_constant<Form, Form::kByType>());
    default:
      return use(std::integral_constant<Form, Form::kNone>());
  }
}

HWY_INLINE unsigned lanes_in_band(Words excess, float band) {
  return lane_bits(kWords, hn::Lt(excess, hn::Set(kWords, std::bit_cast<std::uint32_t>(band) + 1)));
}

/// Marks queries q + kOffsets in one pass over the candidates. Returns their bits if any is
/// borderline.
template <Form kForm, std::size_t... kOffsets>
HWY_INLINE std::uint64_t mark_pass(std::index_sequence<kOffsets...>, const DistanceTest& test,
                                   const QueryTerms& terms, std::size_t q,
                                   const std::uint32_t* first, const BitMatrix& hits) {
  constexpr std::size_t kCount = sizeof...(kOffsets);
  const auto [axis, tag, size, squared_reach] = test.candidates;
  const float* norms = test.norms;
  const CutoffTerms limits = test.limits;
  const std::array probes = {Probe<kForm>(test, terms, q + kOffsets)...};
  const std::array rows = {reinterpret_cast<std::byte*>(hits.row(q + kOffsets))...};
  for (std::size_t k = 0; k < kCount; ++k) hits.row(q + k)[hits.words_per_row() - 1] = 0;
  const std::size_t start = first ? *std::min_element(first + q, first + q + kCount) / 64 * 64 : 0;
  Words nearest_miss = hn::Set(kWords, ~0U);
  for (std::size_t s = start / kStripe; s < hwy::DivCeil(size, kStripe); ++s) {
    std::array<unsigned, kCount> bits{};
    for (std::size_t lane = 0; lane < kStripe; lane += kLanes) {
      const Candidates<kForm> c(axis, norms, limits, s * kStripe + lane);
      std::array<Words, kCount> excess = {probes[kOffsets].excess(c)...};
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

template <Form kForm>
HWY_NOINLINE std::uint64_t mark_all(const DistanceTest& test, const std::uint32_t* first,
                                    const BitMatrix& hits) {
  // Each query of a pass takes four or five registers.
  constexpr bool kFive = kForm == Form::kSum || kForm == Form::kMax;
  constexpr std::size_t kPerPass = kLanes == 16 || HWY_ARCH_ARM_A64 ? 4 : kFive ? 2 : 3;
  QueryTerms terms;
  for (std::size_t q = 0; q < hits.rows; q += kLanes) terms.compute(test, q);
  std::uint64_t borderline = 0;
  std::size_t q = 0;
  for (; q + kPerPass <= hits.rows; q += kPerPass) {
    borderline |=
        mark_pass<kForm>(std::make_index_sequence<kPerPass>(), test, terms, q, first, hits);
  }
  for (; q < hits.rows; ++q)
    borderline |= mark_pass<kForm>(std::index_sequence<0>(), test, terms, q, first, hits);
  return borderline;
}

inline std::uint64_t mark_hits(const DistanceTest& test, const std::uint32_t* first,
                               const BitMatrix& hits) {
  assert(is_padded(test.candidates) && hits.rows <= QueryTerms::kMax);
  return with_form(test, [&](auto form) HWY_ATTR { return mark_all<form()>(test, first, hits); });
}

inline std::size_t list_borderline(const DistanceTest& test, std::size_t query,
                                   std::uint32_t* columns) {
  QueryTerms terms;
  terms.compute(test, query / kLanes * kLanes);
  return with_form(test, [&](auto form) HWY_ATTR {
    const auto [axis, tag, size, squared_reach] = test.candidates;
    const float* norms = test.norms;
    const CutoffTerms limits = test.limits;
    const float band = test.band;
    const Probe<form()> probe(test, terms, query);
    SlotWriter writer(columns);
    for (std::size_t i = 0; i < size; i += kLanes) {
      writer.append(lanes_in_band(probe.excess({axis, norms, limits, i}), band));
    }
    return writer.size();
  });
}

/// `kWords` is the length of a row, or 0 for any. A loop of known length is twice as quick.
template <std::size_t kWords = 12>
HWY_INLINE std::size_t count_rows(const BitMatrix hits, std::uint32_t* counts) {
  if constexpr (kWords > 0) {
    if (hits.words_per_row() != kWords) return count_rows<kWords - 1>(hits, counts);
  }
  const std::size_t words = kWords > 0 ? kWords : hits.words_per_row();
  std::size_t total = 0;
  for (std::size_t r = 0; r < hits.rows; ++r) {
    std::size_t count = 0;
    for (std::size_t w = 0; w < words; ++w) count += hwy::PopCount(hits.words[r * words + w]);
    counts[r] = static_cast<std::uint32_t>(count);
    total += count;
  }
  return total;
}

inline std::size_t count_hits(const BitMatrix& hits, std::uint32_t* counts) {
  return count_rows(hits, counts);
}

HWY_INLINE unsigned stripe_of(const std::uint64_t* row, std::size_t s) {
  Stripe stripe = 0;
  std::memcpy(&stripe, reinterpret_cast<const std::byte*>(row) + s * sizeof stripe, sizeof stripe);
  return stripe;
}

/// Writes the values of the set bits of some rows, each from its `out` on, and up to kLanes
/// elements past its end unless kExact. Rows go to memory that is in no cache, so it asks for the
/// lines `ahead` bytes on, at the pace at which it writes. A burst of requests would stall.
template <bool kExact, std::size_t kRows>
HWY_INLINE void expand_rows(std::array<const std::uint64_t*, kRows> rows, std::size_t stripes,
                            const std::uint32_t* values, std::array<std::uint32_t*, kRows> out,
                            std::array<std::uintptr_t, kRows> ahead) {
  const auto expand_stripe = [&](std::size_t s) HWY_ATTR {
    for (std::size_t lane = 0; lane < kStripe; lane += kLanes) {
      const Words some = hn::LoadU(kWords, values + s * kStripe + lane);
#pragma GCC unroll 4
      for (std::size_t r = 0; r < kRows; ++r) {
        const unsigned lanes = (stripe_of(rows[r], s) >> lane) & kAllLanes;
        const std::size_t count = hwy::PopCount(lanes);
        if constexpr (kExact) {
          hn::BlendedStore(Packer(lanes)(some), hn::FirstN(kWords, count), kWords, out[r]);
        } else {
          hn::StoreU(Packer(lanes)(some), kWords, out[r]);
        }
        out[r] += count;
      }
    }
  };
  std::size_t s = 0;
  for (; s + 2 <= stripes; s += 2) {
#pragma GCC unroll 4
    for (std::size_t r = 0; r < kRows; ++r) prefetch(out[r], ahead[r]);
    expand_stripe(s);
    expand_stripe(s + 1);
  }
  if (s < stripes) expand_stripe(s);
}

inline void expand_hits(const BitMatrix& matrix, const std::uint32_t* counts,
                        const std::uint32_t* values, std::uint32_t* out) {
  const BitMatrix hits = matrix;  // A local copy cannot alias the stores.
  const std::size_t stripes = hwy::DivCeil(hits.columns, kStripe);
  const std::size_t half = hits.rows / 2;
  const std::size_t first_half = std::reduce(counts, counts + half, std::size_t{0});
  // The next block is likely to be as large, and to follow this one.
  const std::uintptr_t ahead = std::max<std::size_t>(2 * first_half * sizeof *out, 4096);
  std::size_t r = 0;
  // The two halves go side by side, and share the loads and the loop. Only the last row of the
  // first overruns the second, whose start is put back after it.
  if (half >= 2 && counts[half - 1] >= kLanes && counts[half] >= kLanes) {
    std::uint32_t* middle = out + first_half;
    std::uint32_t* second = middle;
    Words start = hn::Zero(kWords);
    for (; r < half; out += counts[r], second += counts[half + r], ++r) {
      if (r + 1 == half) start = hn::LoadU(kWords, middle);
      expand_rows<false, 2>({hits.row(r), hits.row(half + r)}, stripes, values, {out, second},
                            {ahead, ahead});
    }
    hn::StoreU(start, kWords, middle);
    r = 2 * half;
    out = second;
  }
  for (; r < hits.rows; out += counts[r++])
    expand_rows<false, 1>({hits.row(r)}, stripes, values, {out}, {ahead});
}

inline std::size_t list_unusual(std::span<const std::uint32_t> values, std::uint32_t usual,
                                std::uint32_t* positions) {
  std::size_t count = 0;
  for (std::size_t k = 0; k < values.size(); k += kLanes) {
    const auto differs = hn::Ne(hn::LoadU(kWords, values.data() + k), hn::Set(kWords, usual));
    const unsigned lanes =
        lane_bits(kWords, hn::And(differs, hn::FirstN(kWords, values.size() - k)));
    const Words here = hn::Add(hn::Iota(kWords, 0), hn::Set(kWords, static_cast<std::uint32_t>(k)));
    hn::StoreU(Packer(lanes)(here), kWords, positions + count);
    count += hwy::PopCount(lanes);
  }
  return count;
}

inline std::size_t list_columns(const BitMatrix& matrix, const std::uint32_t* values,
                                std::uint32_t* listed, std::uint32_t* masks) {
  const BitMatrix hits = matrix;
  std::size_t count = 0;
  // A word of each row at a time, which gives the vectors independent chains of work.
  constexpr std::size_t kVectors = std::min<std::size_t>(64 / kLanes, 4);
  for (std::size_t first = 0; first < hits.columns; first += kVectors * kLanes) {
    std::array<Words, kVectors> columns;
    columns.fill(hn::Zero(kWords));
    Words bit = hn::Set(kWords, 1);
    for (std::size_t r = 0; r < hits.rows; ++r, bit = hn::Add(bit, bit)) {
      for (std::size_t v = 0; v < kVectors; ++v) {
        const std::size_t column = first + v * kLanes;
        const std::uint64_t lanes =
            (stripe_of(hits.row(r), column / kStripe) >> column % kStripe) & kAllLanes;
        columns[v] =
            hn::IfThenElse(hn::LoadMaskBits(kWords, reinterpret_cast<const std::uint8_t*>(&lanes)),
                           hn::Or(columns[v], bit), columns[v]);
      }
    }
    for (std::size_t v = 0; v < kVectors && first + v * kLanes < hits.columns; ++v) {
      const unsigned lanes = lane_bits(kWords, hn::Ne(columns[v], hn::Zero(kWords)));
      const Packer pack(lanes);
      hn::StoreU(pack(hn::LoadU(kWords, values + first + v * kLanes)), kWords, listed + count);
      hn::StoreU(pack(columns[v]), kWords, masks + count);
      count += hwy::PopCount(lanes);
    }
  }
  return count;
}

inline void scatter_hits(const BitMatrix& matrix, const std::uint32_t* values,
                         const std::span<std::uint32_t>* slots, std::uint32_t* scratch) {
  const BitMatrix hits = matrix;
  const std::size_t stripes = hwy::DivCeil(hits.columns, kStripe);
  const auto to_later = [&](std::size_t r, const std::uint32_t* from) HWY_ATTR {
    const std::span later = slots[r + kRowsAhead];
    prefetch(later.data(), later.size_bytes() - 64);
    prefetch(later.data(), later.size_bytes());
    return reinterpret_cast<std::uintptr_t>(later.data()) - reinterpret_cast<std::uintptr_t>(from);
  };
  // What follows a row belongs to another. Where masked stores are slow, rows take a detour.
  constexpr bool kExact = kLanes == 16;
  for (std::size_t r = 0; r < hits.rows; r += 2) {
    const std::array rows = {r, std::min(r + 1, hits.rows - 1)};
    std::array out = {slots[rows[0]].data(), slots[rows[1]].data()};
    if (!kExact) out = {scratch, scratch + hits.columns + kPadding};
    expand_rows<kExact, 2>({hits.row(rows[0]), hits.row(rows[1])}, stripes, values, out,
                           {to_later(rows[0], out[0]), to_later(rows[1], out[1])});
    for (std::size_t k = 0; k < 2 && !kExact; ++k)
      std::copy_n(out[k], slots[rows[k]].size(), slots[rows[k]].data());
  }
}

}  // namespace nearcell::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
