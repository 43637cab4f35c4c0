// The one formula that decides every result:
//
//   D = (p[j] - p[i]) + ((S0 * a + S1 * b) + S2 * c)
//   d2 = (Dx * Dx + Dy * Dy) + Dz * Dz
//
// The order of its operations is promised to users, and none may be fused. Its steps are
// `times_lattice`, `displacement` and `exact_squared_length`.
#if defined(NEARCELL_KERNELS_DISTANCE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARCELL_KERNELS_DISTANCE_INL
#undef NEARCELL_KERNELS_DISTANCE_INL
#else
#define NEARCELL_KERNELS_DISTANCE_INL
#endif

#include <algorithm>
#include <type_traits>
#include <utility>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace nearcell::kernels::HWY_NAMESPACE {

template <class D>
using IntsFor = hn::Rebind<std::int32_t, D>;

template <class D>
HWY_INLINE Triple<hn::Vec<D>> times_lattice(D d, const Triple<hn::Vec<IntsFor<D>>>& shift,
                                            const Mat3& lattice) {
  return combine_rows(
      d, {hn::PromoteTo(d, shift.x), hn::PromoteTo(d, shift.y), hn::PromoteTo(d, shift.z)},
      lattice);
}

template <class V>
HWY_INLINE Triple<V> displacement(const Triple<V>& from, const Triple<V>& to,
                                  const Triple<V>& moved) {
  return add(subtract(to, from), moved);
}

/// Writes the outputs of a vector of entries at a time, and prefetches `ahead` entries further on.
template <class D>
struct EntryWriter {
  HWY_INLINE void store_indices(hn::Vec<IntsFor<D>> indices, std::size_t k) const {
    if (out.indices != nullptr)
      hn::StoreU(indices, IntsFor<D>(), slot_of<std::int32_t>(out.indices, k, 1));
  }

  HWY_INLINE void store_shifts(const Triple<hn::Vec<IntsFor<D>>>& shift, std::size_t k) const {
    if (out.shifts != nullptr) store_triples(shift, IntsFor<D>(), out.shifts, k);
  }

  HWY_INLINE void store_reals(const Triple<hn::Vec<D>>& v, std::size_t k) {
    const auto squared = exact_squared_length(v);
    if (out.squared_distances != nullptr) hn::StoreU(squared, D(), out.squared_distances + k);
    const auto store_as = [&](auto reals, const auto& rounded) HWY_ATTR {
      if (out.distances != nullptr)
        hn::StoreU(rounded(hn::Sqrt(squared)), reals,
                   slot_of<hn::TFromD<decltype(reals)>>(out.distances, k, 1));
      if (out.vectors != nullptr)
        store_triples({rounded(v.x), rounded(v.y), rounded(v.z)}, reals, out.vectors, k);
    };
    if (!out.float32) return store_as(D(), [](auto x) HWY_ATTR { return x; });
    greatest = hn::Max(greatest, squared);
    store_as(hn::Rebind<float, D>(),
             [](auto x) HWY_ATTR { return hn::DemoteTo(hn::Rebind<float, D>(), x); });
  }

  template <class T>
  HWY_INLINE T* slot_of(void* output, std::size_t k, std::size_t width) const {
    for (std::size_t byte = 0; byte < width * kDoubleLanes * sizeof(T); byte += 64)
      prefetch(output, (k + ahead) * width * sizeof(T) + byte);
    return static_cast<T*>(output) + k * width;
  }

  template <class Of>
  HWY_INLINE void store_triples(const Triple<hn::Vec<Of>>& v, Of d, void* output,
                                std::size_t k) const {
    if (out.width == 2)
      return hn::StoreInterleaved2(v.x, v.y, d, slot_of<hn::TFromD<Of>>(output, k, 2));
    store_interleaved(v, d, slot_of<hn::TFromD<Of>>(output, k, 3));
  }

  Measures out;  // A copy cannot alias the stores.
  hn::Vec<D> greatest;

  std::size_t ahead = 0;
};

/// The row must have at least a vector of entries. The last vector overlaps the one before it.
template <class D>
HWY_INLINE void measure_with(D d, const RowEntries row, const Mat3 lattice, const Measures& out) {
  EntryWriter<D> writer{{.squared_distances = out.squared_distances,
                         .distances = out.distances,
                         .vectors = out.vectors},
                        hn::Zero(d)};
  const auto [x, y, z] = row.from.axis;
  auto from = broadcast(d, Vec3{*x, *y, *z});
  auto moved = times_lattice(d, broadcast(IntsFor<D>(), std::array<std::int32_t, 3>{}), lattice);
  const std::size_t last = row.to.size - hn::Lanes(d);
  for (std::size_t next = 0; next < row.to.size; next += hn::Lanes(d)) {
    const std::size_t k = std::min(next, last);
    if (row.from.size > 1) from = load(d, row.from.axis, k % kQueryLanes);
    if (row.shifts[0] != nullptr)
      moved = times_lattice(d, load(IntsFor<D>(), row.shifts, k), lattice);
    writer.store_reals(displacement(from, load(d, row.to.axis, k), moved), k);
  }
}

inline void measure(const RowEntries& row, const Mat3& lattice, const Measures& out) {
  if (row.to.size >= kDoubleLanes) return measure_with(kDoubles, row, lattice, out);
  measure_with(hn::CappedTag<double, 1>(), row, lattice, out);
}

// The next two leave Highway's shuffles unqualified, since its target of one lane has none.

/// Vector number `part` of the records that are `picked`, as if those lay end to end. A record is
/// four numbers.
template <class D>
HWY_INLINE hn::Vec<D> load_records(D d, const void* records, const std::uint32_t* picked,
                                   std::size_t part) {
  constexpr std::size_t kSize = hn::MaxLanes(D());
  if constexpr (kSize <= 4) {
    return hn::Load(d, static_cast<const hn::TFromD<D>*>(records) +
                           std::size_t{4} * picked[part * kSize / 4] + part * kSize % 4);
  } else {
    const hn::Half<D> half;
    return Combine(d, load_records(half, records, picked, 2 * part + 1),
                   load_records(half, records, picked, 2 * part));
  }
}

template <class V>
struct Fields {
  Triple<V> axes;
  V number;
};

/// The records that are `picked`, one in each lane. Gather instructions are several times slower.
template <class D>
HWY_INLINE Fields<hn::Vec<D>> pick_records(D d, const void* records, const std::uint32_t* picked) {
  const auto part = [&](std::size_t k) HWY_ATTR { return load_records(d, records, picked, k); };
  if constexpr (hn::MaxLanes(D()) == 1) {
    return {{part(0), part(1), part(2)}, part(3)};
  } else if constexpr (sizeof(hn::Vec<D>) == 32 && hn::MaxLanes(D()) == 4) {
    // With AVX2, shuffles across the halves of a vector are slow, so the loads do that part.
    const auto halves = [&](std::size_t k) HWY_ATTR {
      const hn::Half<D> half;
      return Combine(d, load_records(half, records, picked, k + 4),
                     load_records(half, records, picked, k));
    };
    const auto xy_even = halves(0), zw_even = halves(1), xy_odd = halves(2), zw_odd = halves(3);
    return {{InterleaveLower(d, xy_even, xy_odd), InterleaveUpper(d, xy_even, xy_odd),
             InterleaveLower(d, zw_even, zw_odd)},
            InterleaveUpper(d, zw_even, zw_odd)};
  } else {
    const auto a = part(0), b = part(1), c = part(2), e = part(3);
    const auto xz_low = ConcatEven(d, b, a), xz_high = ConcatEven(d, e, c);
    const auto yw_low = ConcatOdd(d, b, a), yw_high = ConcatOdd(d, e, c);
    return {{ConcatEven(d, xz_high, xz_low), ConcatEven(d, yw_high, yw_low),
             ConcatOdd(d, xz_high, xz_low)},
            ConcatOdd(d, yw_high, yw_low)};
  }
}

inline void move_sites(std::span<const Sites::Image> images, const Mat3& given_lattice,
                       Sites::Position* moved) {
  const Mat3 lattice = given_lattice;  // A local copy cannot alias the stores.
  const IntsFor<decltype(kDoubles)> ints;
  for (std::size_t k = 0; k < images.size(); k += kDoubleLanes) {
    auto a = hn::Zero(ints), b = a, c = a, number = a;
    hn::LoadInterleaved4(ints, reinterpret_cast<const std::int32_t*>(&images[k]), a, b, c, number);
    const auto [x, y, z] = times_lattice(kDoubles, {a, b, c}, lattice);
    hn::StoreInterleaved4(x, y, z, z, kDoubles, reinterpret_cast<double*>(moved + k));
  }
}

/// Which outputs there are, apart from the indices. A loop that knows them runs twice as fast.
enum Outputs : unsigned { kShifts = 1, kDistances = 2, kVectors = 4, kFloat32 = 8, kOthers = 16 };

HWY_INLINE unsigned outputs_of(const Measures& out) {
  if (out.width != 3 || out.squared_distances != nullptr) return kOthers;
  return (out.shifts != nullptr ? kShifts : 0U) | (out.distances != nullptr ? kDistances : 0U) |
         (out.vectors != nullptr ? kVectors : 0U) | (out.float32 ? kFloat32 : 0U);
}

/// The same outputs, in a form from which the compiler can tell which they are.
template <unsigned kOutputs>
HWY_INLINE Measures as_known(const Measures& out) {
  if constexpr (kOutputs == kOthers) return out;
  const auto known = [](auto* array, unsigned output) {
    if ((kOutputs & output) != 0 && array == nullptr) std::unreachable();
    return (kOutputs & output) != 0 ? array : nullptr;
  };
  return {out.indices,
          known(out.shifts, kShifts),
          nullptr,
          known(out.distances, kDistances),
          known(out.vectors, kVectors),
          3,
          (kOutputs & kFloat32) != 0};
}

/// As measure_with, for the rows that have at least a vector of entries and are shorter than `end`.
template <unsigned kOutputs, bool kImages, class D>
HWY_NOINLINE double measure_rows(D d, const Sites sites, std::span<const RowOfSites> rows,
                                 std::size_t end, const Mat3& given_lattice, const Measures& out) {
  const IntsFor<D> ints;
  const Mat3 lattice = given_lattice;
  const bool has_positions =
      kOutputs == kOthers ? sites.positions != nullptr : (kOutputs & (kDistances | kVectors)) != 0;
  EntryWriter<D> writer{as_known<kOutputs>(out), hn::Zero(d)};
  for (const RowOfSites& row : rows) {
    const std::size_t size = row.sites.size();
    if (size < hn::Lanes(d) || size >= end) continue;
    const std::uint32_t* picked = row.sites.data();
    const std::size_t first = row.first;
    const auto from = broadcast(d, row.from);
    const auto periods = broadcast(ints, row.periods);
    auto shift = periods;
    auto moved = times_lattice(d, shift, lattice);
    writer.ahead = row.ahead;
    const auto measure_entries = [&](auto picks_moved) HWY_ATTR {
      for (std::size_t next = 0; next < size; next += hn::Lanes(d)) {
        const std::size_t k = std::min(next, size - hn::Lanes(d));
        constexpr bool kPicksImages = kImages && !picks_moved;
        if (kPicksImages) {
          const auto image = pick_records(ints, sites.images, picked + k);
          shift = add(image.axes, periods);
          writer.store_indices(image.number, first + k);
        }
        writer.store_shifts(shift, first + k);
        if (kImages && !has_positions) continue;
        if (kImages)
          moved = picks_moved ? pick_records(d, sites.moved, picked + k).axes
                              : times_lattice(d, shift, lattice);
        const auto to = pick_records(d, sites.positions, picked + k);
        if (!kPicksImages) {
          const auto number = hn::BitCast(hn::RebindToUnsigned<D>(), to.number);
          writer.store_indices(
              hn::BitCast(ints, hn::TruncateTo(hn::Rebind<std::uint32_t, D>(), number)), first + k);
        }
        writer.store_reals(displacement(from, to.axes, moved), first + k);
      }
    };
    if (kImages && writer.out.shifts == nullptr && sites.moved != nullptr &&
        (row.periods[0] | row.periods[1] | row.periods[2]) == 0) {
      measure_entries(std::true_type());
    } else {
      measure_entries(std::false_type());
    }
  }
  return out.float32 ? hn::GetLane(hn::MaxOfLanes(d, writer.greatest)) : 0;
}

/// Has a loop of its own for each of the common sets of outputs.
template <unsigned kOutputs, unsigned... kFurther, class D>
HWY_INLINE double measure_as(D d, const Sites& sites, std::span<const RowOfSites> rows,
                             std::size_t end, const Mat3& lattice, const Measures& out) {
  if constexpr (kOutputs != kOthers) {
    if (kDoubleLanes < 4 || outputs_of(out) != kOutputs)
      return measure_as<kFurther...>(d, sites, rows, end, lattice, out);
  }
  if (sites.images == nullptr)
    return measure_rows<kOutputs, false>(d, sites, rows, end, lattice, out);
  return measure_rows<kOutputs, true>(d, sites, rows, end, lattice, out);
}

inline double measure_sites(const Sites& sites, std::span<const RowOfSites> rows,
                            const Mat3& lattice, const Measures& out) {
  constexpr unsigned kBoth = kShifts | kDistances;
  return std::max(measure_as<kShifts, kDistances, kVectors, kBoth, kDistances | kVectors,
                             kBoth | kVectors, kDistances | kFloat32, kBoth | kFloat32, kOthers>(
                      kDoubles, sites, rows, SIZE_MAX, lattice, out),
                  measure_as<kDistances, kOthers>(hn::CappedTag<double, 1>(), sites, rows,
                                                  kDoubleLanes, lattice, out));
}

inline std::size_t list_points(const Columns<const double>& points, const Bounds<double>& box,
                               double limit, std::uint32_t first, std::uint32_t* numbers,
                               double* squared) {
  const auto [axis, size] = points;
  const auto low = broadcast(kDoubles, box.low);
  const auto high = broadcast(kDoubles, box.high);
  SlotWriter writer(numbers, first);
  for (std::size_t i = 0; i < size; i += kLanes) {
    unsigned lanes = 0;
    for (std::size_t lane = 0; lane < kLanes; lane += kDoubleLanes) {
      const Doubles gaps =
          rough_squared_length(gap_from(low, high, load(kDoubles, axis, i + lane)));
      if (squared != nullptr) hn::StoreU(gaps, kDoubles, squared + i + lane);
      lanes |= lane_bits(kDoubles, hn::Le(gaps, hn::Set(kDoubles, limit))) << lane;
    }
    writer.append(lanes & leading_lanes(size - i));
  }
  return writer.size();
}

}  // namespace nearcell::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
