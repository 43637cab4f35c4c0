#include "geometry/pair_evaluator.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "nearcell/errors.hpp"

namespace nearcell {

using kernels::Sites;

namespace {
/// So few points stay in the cache.
constexpr std::size_t kFewPoints = 40000;
constexpr std::size_t kSitesAhead = 48;
/// So few are not worth any more preparing.
constexpr std::size_t kFewSites = 1500;
}  // namespace

void check_fits_float(double distance) {
  if (std::isinf(static_cast<float>(distance)))
    throw InputError("a distance is too large for float32");
}

PairEvaluator::PairEvaluator(const PairGeometry& geometry, const SiteList& list, Arena& scratch,
                             bool positions, std::uint32_t first_number)
    : geometry_(geometry) {
  const std::span indices = list.indices;
  const std::uint32_t* images = list.images;
  const std::size_t size = indices.size();
  if (positions) {
    auto* sites = scratch.take<Sites::Position>(size);
    geometry.points.with_points([=, reader = geometry.points](const auto at) {
      for (std::size_t k = 0; k < size; ++k) {
        if (reader.size() > kFewPoints)
          reader.prefetch(indices[std::min(k + kSitesAhead, size - 1)]);
        sites[k] = {at(indices[k]), first_number + indices[k]};
      }
    });
    sites_.positions = sites;
  }
  const auto are_home = [&] {
    std::uint32_t differences = 0;
    for (std::size_t k = 0; k < size; ++k) differences |= images[k] ^ geometry.home();
    return differences == 0;
  };
  if (positions && (geometry.point_periods == nullptr || (!geometry.any_wrapped && are_home())))
    return;

  auto* sites = scratch.take<Sites::Image>(size);
  const auto fill = [=](const auto& shift_of) {
    for (std::size_t k = 0; k < size; ++k) sites[k] = {shift_of(k), first_number + indices[k]};
  };
  const Periods* of_image = geometry.image_periods.data();
  const Periods* of_point = geometry.point_periods;
  if (of_point == nullptr) {
    fill([](std::size_t) { return Shift{}; });
  } else if (!geometry.any_wrapped) {
    fill([=](std::size_t k) { return detail::decode_shift(of_image[images[k]], {}, {}); });
  } else {
    fill([=](std::size_t k) {
      return detail::decode_shift(of_image[images[k]], {}, of_point[indices[k]]);
    });
  }
  sites_.images = sites;
  if (positions && size >= kFewSites) prepare_shifts({sites, size}, scratch);
}

void PairEvaluator::prepare_shifts(std::span<const Sites::Image> images, Arena& scratch) {
  const std::size_t size = images.size();
  auto* is_shifted = scratch.take<bool>(size);
  std::ranges::transform(images, is_shifted,
                         [](const Sites::Image& site) { return !is_zero(site.shift); });
  is_shifted_ = is_shifted;
  if (std::memchr(is_shifted, 1, size) == nullptr) {
    sites_.images = nullptr;
    return;
  }
  auto* moved = scratch.take<Sites::Position>(size);
  geometry_.kernels->move_sites(images, geometry_.lattice, moved);
  sites_.moved = moved;
}

PairEvaluator PairEvaluator::among(std::span<const std::uint32_t> sites) const {
  PairEvaluator quicker = *this;
  if (is_shifted_ != nullptr && sites_.images != nullptr &&
      std::ranges::none_of(sites, [&](std::uint32_t site) { return is_shifted_[site]; }))
    quicker.sites_.images = nullptr;
  return quicker;
}

void PairEvaluator::measure(std::span<const kernels::RowOfSites> rows, const Measures& out) const {
  const double greatest = geometry_.kernels->measure_sites(sites_, rows, geometry_.lattice, out);
  if (out.float32) check_fits_float(std::sqrt(greatest));
}

}  // namespace nearcell
