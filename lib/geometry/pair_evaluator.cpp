#include "geometry/pair_evaluator.hpp"

#include <cmath>

#include "nearcell/errors.hpp"

namespace nearcell {

using kernels::Sites;

void check_fits_float(double distance) {
  if (std::isinf(static_cast<float>(distance)))
    throw InputError("a distance is too large for float32");
}

PairEvaluator::PairEvaluator(const PairGeometry& geometry, std::span<const std::uint32_t> indices,
                             const std::uint32_t* images, Arena& scratch, bool positions,
                             std::uint32_t first_number)
    : geometry_(geometry) {
  const std::size_t size = indices.size();
  if (positions) {
    auto* sites = scratch.take<Sites::Position>(size);
    geometry.points.with_points([=](const auto at) {
#pragma GCC unroll 2
      for (std::size_t k = 0; k < size; ++k) sites[k] = {at(indices[k]), first_number + indices[k]};
    });
    sites_.positions = sites;
  }

  const bool is_periodic = geometry.point_periods != nullptr;
  const Periods* periods = geometry.any_wrapped ? geometry.point_periods : nullptr;
  std::uint32_t away = 0;
  for (std::size_t k = 0; is_periodic && k < size; ++k) away |= images[k] ^ geometry.home();
  if (positions && away == 0 && periods == nullptr) return;

  auto* sites = scratch.take<Sites::Image>(size);
  std::int32_t any_shift = 0;
  const auto fill = [&, of_image = geometry.image_periods.data()](const auto& periods_of) {
#pragma GCC unroll 2
    for (std::size_t k = 0; k < size; ++k) {
      const Shift shift =
          is_periodic ? detail::decode_shift(of_image[images[k]], {}, periods_of(indices[k]))
                      : Shift{};
      sites[k] = {shift, first_number + indices[k]};
      if (periods != nullptr) any_shift |= shift[0] | shift[1] | shift[2];
    }
  };
  periods != nullptr ? fill([=](std::uint32_t i) { return periods[i]; })
                     : fill([](std::uint32_t) { return Periods{}; });
  if (!positions || periods == nullptr || any_shift != 0) sites_.images = sites;
}

void PairEvaluator::measure(std::span<const kernels::RowOfSites> rows, const Measures& out) const {
  const double greatest = geometry_.kernels->measure_sites(sites_, rows, geometry_.lattice, out);
  if (out.float32) check_fits_float(std::sqrt(greatest));
}

}  // namespace nearcell
