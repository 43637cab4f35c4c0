// The one formula that decides every result:
//
//   D = (p[j] - p[i]) + ((S0 * a + S1 * b) + S2 * c)
//   d2 = (Dx * Dx + Dy * Dy) + Dz * Dz
//
// The order of its operations is promised to users, and none may be fused. Its steps are
// `weigh`, `displacement` and `exact_squared_length`. A vector holds either one axis of several
// entries, or the axes of one.
#if defined(NEARCELL_KERNELS_DISTANCE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARCELL_KERNELS_DISTANCE_INL
#undef NEARCELL_KERNELS_DISTANCE_INL
#else
#define NEARCELL_KERNELS_DISTANCE_INL
#endif

#include <algorithm>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace nearcell::kernels::HWY_NAMESPACE {

template <class V>
HWY_INLINE V displacement(V from, V to, V moved) {
  return hn::Add(hn::Sub(to, from), moved);
}

/// The address of entry k in an output of `width` numbers an entry. Also prefetches further on.
template <class T>
HWY_INLINE T* slot_of(T* output, std::size_t k, std::size_t width, std::size_t ahead) {
  for (std::size_t byte = 0; byte < width * kDoubleLanes * sizeof(T); byte += 64) {
    prefetch(output, (k + ahead) * width * sizeof(T) + byte);
  }
  return output + k * width;
}

template <class D>
HWY_INLINE void store_rows(const Triple<hn::Vec<D>>& v, D d, hn::TFromD<D>* output, std::size_t k,
                           const Measures& out) {
  if (out.width == 2) {
    hn::StoreInterleaved2(v.x, v.y, d, slot_of(output, k, 2, out.ahead));
  } else {
    hn::StoreInterleaved3(v.x, v.y, v.z, d, slot_of(output, k, 3, out.ahead));
  }
}

template <class D>
HWY_INLINE void store_lengths(const Triple<hn::Vec<D>>& v, D d, std::size_t k,
                              const Measures& out) {
  const auto squared = exact_squared_length(v);
  if (out.squared_distances != nullptr) hn::StoreU(squared, d, out.squared_distances + k);
  if (out.distances != nullptr)
    hn::StoreU(hn::Sqrt(squared), d, slot_of(out.distances, k, 1, out.ahead));
}

/// The row must have at least a vector of entries. The last vector overlaps the one before it.
template <class D>
HWY_INLINE void measure_with(D d, const RowEntries row, const Mat3& lattice, const Measures out) {
  const hn::Rebind<std::int32_t, D> ints;
  const Mat3 vectors = lattice;  // A local copy cannot alias the stores.
  const auto [x, y, z] = row.from.axis;
  auto from = broadcast(d, Vec3{*x, *y, *z});
  auto shift = broadcast(ints, std::array<std::int32_t, 3>{});
  const auto times_lattice = [&]() HWY_ATTR {
    return combine_rows(
        d, {hn::PromoteTo(d, shift.x), hn::PromoteTo(d, shift.y), hn::PromoteTo(d, shift.z)},
        vectors);
  };
  auto moved = times_lattice();
  const std::size_t last = row.to.size - hn::Lanes(d);
  for (std::size_t next = 0; next < row.to.size; next += hn::Lanes(d)) {
    const std::size_t k = std::min(next, last);
    if (row.from.size > 1) from = load(d, row.from.axis, k % kQueryLanes);
    if (row.shifts[0] != nullptr) {
      shift = load(ints, row.shifts, k);
      moved = times_lattice();
    }
    const auto to = load(d, row.to.axis, k);
    const Triple<hn::Vec<D>> v = {displacement(from.x, to.x, moved.x),
                                  displacement(from.y, to.y, moved.y),
                                  displacement(from.z, to.z, moved.z)};
    if (out.shifts != nullptr) store_rows(shift, ints, out.shifts, k, out);
    if (out.vectors != nullptr) store_rows(v, d, out.vectors, k, out);
    store_lengths(v, d, k, out);
  }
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

inline void measure(const RowEntries& row, const Mat3& lattice, const Measures& out) {
  if (row.to.size >= kDoubleLanes) {
    measure_with(kDoubles, row, lattice, out);
  } else {
    measure_with(hn::CappedTag<double, 1>(), row, lattice, out);
  }
}

// The axes of one entry, in one vector or a few.
inline constexpr hn::CappedTag<double, 4> kAxes;
inline constexpr hn::CappedTag<std::uint32_t, 4> kShiftAxes;
inline constexpr std::size_t kAxisLanes = hn::MaxLanes(kAxes);

/// The axes from `c` on. Loading them as a vector would stall, since they were only just stored.
template <class D, class T>
HWY_INLINE hn::Vec<D> axes_from(D d, T x, T y, T z, std::size_t c) {
  const auto axis = hn::Iota(d, c);
  return hn::IfThenElse(hn::Eq(axis, hn::Zero(d)), hn::Set(d, x),
                        hn::IfThenElse(hn::Eq(axis, hn::Set(d, 1)), hn::Set(d, y), hn::Set(d, z)));
}

class PaddedLattice {
 public:
  HWY_INLINE explicit PaddedLattice(const Mat3& lattice) {
    for (std::size_t k = 0; k < 3; ++k) rows_[k] = {lattice[k][0], lattice[k][1], lattice[k][2], 0};
  }

  /// The axes from `c` on of shift * lattice.
  [[nodiscard]] HWY_INLINE auto times(const std::int32_t* shift, std::size_t c) const {
    return weigh(kAxes,
                 load(kAxes, std::array{rows_[0].data(), rows_[1].data(), rows_[2].data()}, c),
                 shift[0], shift[1], shift[2]);
  }

 private:
  std::array<std::array<double, 4>, 3> rows_;
};

inline void move_sites(const Sites& given, std::size_t count, const Mat3& lattice) {
  const Sites sites = given;  // A local copy cannot alias the stores.
  const PaddedLattice padded(lattice);
  for (std::size_t k = 0; k < count; ++k) {
    for (std::size_t c = 0; c < 3; c += kAxisLanes)
      hn::StoreU(padded.times(sites.shifts[k].data(), c), kAxes, &sites.slots[k].moved[c]);
  }
}

/// Each entry is stored as four numbers, and the next overwrites those past the width. What follows
/// the row belongs to another, so its last entry takes a detour.
template <bool kShifts, bool kVectors, bool kOwnPeriods>
HWY_INLINE void write_entries(const Sites& sites, const RowOfSites& row, const Mat3& lattice,
                              const Measures& out) {
  // Copied one by one, since the caller has only just stored them so.
  const Sites::Site* slots = sites.slots;
  const auto* site_shifts = reinterpret_cast<const std::uint32_t*>(sites.shifts);
  const double x = row.from[0], y = row.from[1], z = row.from[2];
  const std::int32_t a = row.periods[0], b = row.periods[1], c = row.periods[2];
  const std::size_t width = out.width;
  const std::size_t ahead = out.ahead * width;
  const PaddedLattice padded(lattice);

  const auto write = [&](std::size_t column, std::int32_t* shift, double* vector) HWY_ATTR {
    for (std::size_t k = 0; k < 3 && (kShifts || kOwnPeriods); k += hn::Lanes(kShiftAxes)) {
      hn::StoreU(hn::Add(hn::LoadU(kShiftAxes, site_shifts + 4 * column + k),
                         axes_from(kShiftAxes, a, b, c, k)),
                 kShiftAxes, reinterpret_cast<std::uint32_t*>(shift + k));
    }
    for (std::size_t k = 0; k < 3 && kVectors; k += kAxisLanes) {
      const auto moved =
          kOwnPeriods ? padded.times(shift, k) : hn::Load(kAxes, &slots[column].moved[k]);
      hn::StoreU(displacement(axes_from(kAxes, x, y, z, k),
                              hn::Load(kAxes, &slots[column].position[k]), moved),
                 kAxes, vector + k);
    }
  };

  std::array<std::int32_t, 4> last_shift;
  std::array<double, 4> last_vector;
  std::int32_t* indices = out.indices;
  std::int32_t* shifts = kShifts ? out.shifts : last_shift.data();
  double* vectors = out.vectors;
  const std::uint32_t* columns = row.columns.data();
  const std::size_t last = row.columns.size() - 1;
  const auto append = [&](std::size_t k) HWY_ATTR {
    const std::size_t column = columns[k];
    if (indices != nullptr) indices[k] = static_cast<std::int32_t>(site_shifts[4 * column + 3]);
    write(column, shifts, vectors);
    if (kShifts) shifts += width;
    if (kVectors) vectors += width;
  };
  for (std::size_t k = 0; k + 2 <= last; k += 2) {
    if (kShifts) prefetch(shifts, ahead * sizeof *shifts);
    if (kVectors) prefetch(vectors, ahead * sizeof *vectors);
    append(k);
    append(k + 1);
  }
  if (last % 2 != 0) append(last - 1);
  if (indices != nullptr)
    indices[last] = static_cast<std::int32_t>(site_shifts[4 * columns[last] + 3]);
  write(columns[last], last_shift.data(), last_vector.data());
  for (std::size_t k = 0; k < 3; ++k) {
    if (kShifts && k < width) shifts[k] = last_shift[k];
    if (kVectors && k < width) vectors[k] = last_vector[k];
  }
}

inline void measure_sites(const Sites& sites, const RowOfSites& row, const Mat3& lattice,
                          const Measures& out) {
  if (row.columns.empty()) return;
  for (std::size_t k = 0; out.indices != nullptr && k < row.columns.size() + 15; k += 16)
    prefetch(out.indices, (out.ahead + k) * sizeof *out.indices);
  const bool has_periods = (row.periods[0] | row.periods[1] | row.periods[2]) != 0;
  if (out.vectors == nullptr) return write_entries<true, false, false>(sites, row, lattice, out);
  if (out.shifts == nullptr && has_periods)
    return write_entries<false, true, true>(sites, row, lattice, out);
  if (out.shifts == nullptr) return write_entries<false, true, false>(sites, row, lattice, out);
  if (has_periods) return write_entries<true, true, true>(sites, row, lattice, out);
  write_entries<true, true, false>(sites, row, lattice, out);
}

/// There must be at least a vector of them. The last vector overlaps the one before it.
template <class D>
HWY_INLINE void measure_lengths_with(D d, const double* vectors, std::size_t size,
                                     const Measures& out) {
  for (std::size_t next = 0; next < size; next += hn::Lanes(d)) {
    const std::size_t k = std::min(next, size - hn::Lanes(d));
    Triple<hn::Vec<D>> v = broadcast(d, Vec3{});
    if (out.width == 2) {
      hn::LoadInterleaved2(d, vectors + 2 * k, v.x, v.y);
    } else {
      hn::LoadInterleaved3(d, vectors + 3 * k, v.x, v.y, v.z);
    }
    store_lengths(v, d, k, out);
  }
}

inline void measure_lengths(const double* vectors, std::size_t count, const Measures& given) {
  const Measures out = {.squared_distances = given.squared_distances,
                        .distances = given.distances,
                        .width = given.width,
                        .ahead = given.ahead};
  if (count >= kDoubleLanes) return measure_lengths_with(kDoubles, vectors, count, out);
  measure_lengths_with(hn::CappedTag<double, 1>(), vectors, count, out);
}

}  // namespace nearcell::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
