#include "geometry/pair_evaluator.hpp"

namespace nearcell {

namespace {
/// So few points stay in the cache.
constexpr std::size_t kFewPoints = 8192;
}  // namespace

PairEvaluator::PairEvaluator(const PairGeometry& geometry, std::span<const std::uint32_t> indices,
                             const std::uint32_t* images, Arena& scratch, const Needs& needs)
    : geometry_(geometry),
      sites_{needs.vectors ? scratch.take<kernels::Sites::Site>(indices.size()) : nullptr,
             scratch.take<std::array<std::int32_t, 4>>(indices.size())},
      vectors_(scratch.take<double>(3 * indices.size())) {
  const Periods* periods = geometry.point_periods;
  const Periods* image_periods = geometry.image_periods.data();
  const auto [slots, shifts] = sites_;
  if (geometry.points.size() > kFewPoints) {
    for (const std::uint32_t index : indices) {
      if (slots != nullptr) geometry.points.prefetch(index);
      if (periods != nullptr) kernels::prefetch(periods + index);
    }
  }
  const std::uint32_t* numbers = needs.numbers != nullptr ? needs.numbers : indices.data();
  for (std::size_t k = 0; k < indices.size(); ++k) {
    const Shift shift =
        periods != nullptr ? detail::decode_shift(image_periods[images[k]], {}, periods[indices[k]])
                           : Shift{};
    shifts[k] = {shift[0], shift[1], shift[2], static_cast<std::int32_t>(numbers[k])};
  }
  if (slots == nullptr) return;
  geometry.points.with_points([&, slots = slots](const auto at) {
    for (std::size_t k = 0; k < indices.size(); ++k) {
      const Vec3 point = at(indices[k]);
      slots[k].position = {point[0], point[1], point[2], 0};
    }
  });
  geometry.kernels->move_sites(sites_, indices.size(), geometry.lattice);
}

void PairEvaluator::measure(std::uint32_t row, std::span<const std::uint32_t> columns,
                            const Measures& out) const {
  double* vectors = out.vectors != nullptr ? out.vectors : vectors_;
  write_vectors(row, columns,
                {.shifts = out.shifts, .vectors = vectors, .width = out.width, .ahead = out.ahead});
  geometry_.kernels->measure_lengths(vectors, columns.size(), out);
}

}  // namespace nearcell
