// The one formula that decides every result:
//
//   D = (p[j] - p[i]) + ((S0 * a + S1 * b) + S2 * c)
//   d2 = (Dx * Dx + Dy * Dy) + Dz * Dz
//
// The order of its operations is part of the contract, and none may be fused. Its steps are
// `weigh`, `displacement` and `exact_squared_length`. A vector holds either one axis of several
// entries, or the axes of one.
#if defined(NEARCELL_KERNELS_DISTANCE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARCELL_KERNELS_DISTANCE_INL
#undef NEARCELL_KERNELS_DISTANCE_INL
#else
#define NEARCELL_KERNELS_DISTANCE_INL
#endif

#include <algorithm>
#include <cstring>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace nearcell::kernels::HWY_NAMESPACE {

template <class V>
HWY_INLINE V displacement(V from, V to, V moved) {
  return hn::Add(hn::Sub(to, from), moved);
}

/// The place of entry k in an output of `width` numbers an entry. Also prefetches further on.
template <class T>
HWY_INLINE T* place_of(T* output, std::size_t k, std::size_t width, std::size_t ahead) {
  for (std::size_t byte = 0; byte < width * kDoubleLanes * sizeof(T); byte += 64) {
    prefetch(output, (k + ahead) * width * sizeof(T) + byte);
  }
  return output + k * width;
}

template <class D>
HWY_INLINE void store_rows(const Triple<hn::Vec<D>>& v, D d, hn::TFromD<D>* output, std::size_t k,
                           const Measures& out) {
  if (out.width == 2) {
    hn::StoreInterleaved2(v.x, v.y, d, place_of(output, k, 2, out.ahead));
  } else {
    hn::StoreInterleaved3(v.x, v.y, v.z, d, place_of(output, k, 3, out.ahead));
  }
}

template <class D>
HWY_INLINE void store_lengths(const Triple<hn::Vec<D>>& v, D d, std::size_t k,
                              const Measures& out) {
  const auto squared = exact_squared_length(v);
  if (out.squared_distances != nullptr) hn::StoreU(squared, d, out.squared_distances + k);
  if (out.distances != nullptr)
    hn::StoreU(hn::Sqrt(squared), d, place_of(out.distances, k, 1, out.ahead));
}

/// The row must have at least a vector of entries. The last vector overlaps the one before it.
template <class D>
HWY_INLINE void measure_with(D d, const RowEntries row, const Mat3& lattice, const Measures out) {
  const hn::Rebind<std::int32_t, D> ints;
  const Mat3 vectors = lattice;  // A local copy cannot alias the stores.
  const auto from = broadcast(d, row.from);
  const std::size_t last = row.to.size - hn::Lanes(d);
  for (std::size_t next = 0; next < row.to.size; next += hn::Lanes(d)) {
    const std::size_t k = std::min(next, last);
    const auto shift = row.shifts[0] != nullptr ? load(ints, row.shifts, k)
                                                : broadcast(ints, std::array<std::int32_t, 3>{});
    const auto moved = combine_rows(
        d, {hn::PromoteTo(d, shift.x), hn::PromoteTo(d, shift.y), hn::PromoteTo(d, shift.z)},
        vectors);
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
  PlaceWriter writer(numbers, first);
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
  [[nodiscard]] HWY_INLINE auto times(const std::array<std::int32_t, 4>& shift,
                                      std::size_t c) const {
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
      hn::StoreU(padded.times(sites.shifts[k], c), kAxes, &sites.places[k].moved[c]);
  }
}

/// write(column, place) stores four numbers, and the next entry overwrites those past `width`. What
/// follows the row belongs to another, so its last entry takes a detour.
template <class T, class Write>
HWY_INLINE void write_entries(std::span<const std::uint32_t> columns, T* out, std::size_t width,
                              std::size_t ahead, const Write& write) {
#pragma GCC unroll 2
  for (const std::uint32_t column : columns.first(columns.size() - 1)) {
    prefetch(out, ahead * width * sizeof(T));
    write(column, out);
    out += width;
  }
  std::array<T, 4> last;
  write(columns.back(), last.data());
  std::memcpy(out, last.data(), 2 * sizeof(T));
  if (width == 3) out[2] = last[2];
}

/// There must be at least a vector of them. The last vector overlaps the one before it.
template <class D>
HWY_INLINE void measure_lengths(D d, const double* vectors, std::size_t size,
                                const Measures& given) {
  const Measures out = {.squared_distances = given.squared_distances,
                        .distances = given.distances,
                        .width = given.width,
                        .ahead = given.ahead};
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

inline void measure_sites(const Sites& sites, const RowOfSites& row, const Mat3& lattice,
                          const Measures& out) {
  const std::span columns(row.columns.data(), row.columns.size());
  if (columns.empty()) return;
  const auto [a, b, c] = row.periods;
  const auto write_shift = [shifts = sites.shifts, a = a, b = b, c = c](std::uint32_t column,
                                                                        std::int32_t* to) HWY_ATTR {
    for (std::size_t k = 0; k < 3; k += hn::Lanes(kShiftAxes)) {
      const auto of_site =
          hn::LoadU(kShiftAxes, reinterpret_cast<std::uint32_t*>(&shifts[column][k]));
      hn::StoreU(hn::Add(of_site, axes_from(kShiftAxes, a, b, c, k)), kShiftAxes,
                 reinterpret_cast<std::uint32_t*>(to + k));
    }
  };

  const bool has_lengths = out.squared_distances != nullptr || out.distances != nullptr;
  double* vectors = out.vectors != nullptr ? out.vectors : row.scratch;
  const Sites::Place* places = sites.places;
  const auto write_vectors = [&](const auto& moved_of) HWY_ATTR {
    write_entries(columns, vectors, out.width, out.vectors != nullptr ? out.ahead : 0,
                  [=, x = row.from[0], y = row.from[1], z = row.from[2]](std::uint32_t column,
                                                                         double* to) HWY_ATTR {
                    for (std::size_t k = 0; k < 3; k += kAxisLanes) {
                      hn::StoreU(displacement(axes_from(kAxes, x, y, z, k),
                                              hn::Load(kAxes, &places[column].position[k]),
                                              moved_of(column, k)),
                                 kAxes, to + k);
                    }
                  });
  };
  const bool needs_vectors = out.vectors != nullptr || has_lengths;
  if (needs_vectors && (a | b | c) == 0) {
    write_vectors([=](std::uint32_t column, std::size_t k)
                      HWY_ATTR { return hn::Load(kAxes, &places[column].moved[k]); });
  } else if (needs_vectors) {
    write_vectors([=, padded = PaddedLattice(lattice)](std::uint32_t column, std::size_t k)
                      HWY_ATTR {
                        std::array<std::int32_t, 4> shift;
                        write_shift(column, shift.data());
                        return padded.times(shift, k);
                      });
  }
  // These come between, so that the vectors are in the cache before they are read back.
  if (out.shifts != nullptr) write_entries(columns, out.shifts, out.width, out.ahead, write_shift);
  if (!has_lengths) return;
  if (columns.size() >= kDoubleLanes)
    return measure_lengths(kDoubles, vectors, columns.size(), out);
  measure_lengths(hn::CappedTag<double, 1>(), vectors, columns.size(), out);
}

}  // namespace nearcell::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
