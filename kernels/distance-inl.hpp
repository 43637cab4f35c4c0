// The one formula that decides every result:
//
//   D = (p[j] - p[i]) + ((S0 * a + S1 * b) + S2 * c)
//   d2 = (Dx * Dx + Dy * Dy) + Dz * Dz
//
// The order of its operations is part of the contract, and none may be fused.
#if defined(NEARCELL_KERNELS_DISTANCE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEARCELL_KERNELS_DISTANCE_INL
#undef NEARCELL_KERNELS_DISTANCE_INL
#else
#define NEARCELL_KERNELS_DISTANCE_INL
#endif

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace nearcell::kernels::HWY_NAMESPACE {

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
    const auto apart = subtract(load(d, row.to.axis, k), from);
    const Triple<hn::Vec<D>> v = {hn::Add(apart.x, moved.x), hn::Add(apart.y, moved.y),
                                  hn::Add(apart.z, moved.z)};
    const auto squared = exact_squared_length(v);
    if (out.shifts != nullptr) store_rows(shift, ints, out.shifts, k, out);
    if (out.vectors != nullptr) store_rows(v, d, out.vectors, k, out);
    if (out.squared_distances != nullptr) hn::StoreU(squared, d, out.squared_distances + k);
    if (out.distances != nullptr)
      hn::StoreU(hn::Sqrt(squared), d, place_of(out.distances, k, 1, out.ahead));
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

}  // namespace nearcell::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
