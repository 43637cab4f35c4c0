#include "verlet/periodic_copies.hpp"

#include <cmath>
#include <numeric>

#include "base/limits.hpp"
#include "geometry/images.hpp"

namespace nearcell {

namespace {
/// Of a fraction. Its error beyond this is allowed for in the reach.
constexpr double kFractionError = 1e-6;

/// The position of t among all images from -most to most.
std::uint32_t image_number(const std::array<std::int32_t, 3>& t,
                           const std::array<std::int32_t, 3>& most) {
  return static_cast<std::uint32_t>(
      ((t[2] + most[2]) * (2 * most[1] + 1) + t[1] + most[1]) * (2 * most[0] + 1) + t[0] + most[0]);
}
}  // namespace

void PeriodicCopies::build(const Points& wrapped, const Lattice& lattice, double reach,
                           const ImageTable& table, Team& team) {
  points_ = wrapped.size();
  copies_ = {};
  images_ = {};
  if (!lattice.is_periodic() || table.images().size() == 1) return;

  // The search's table has every image in this range, in the order of their shifts.
  const Mat3& dual = lattice.wrapping().dual;
  home_code_ = table.home();
  const std::size_t codes = table.images().size();
  images_ = image_memory_.sized(codes);
  Steps* steps_of_code = steps_of_code_.reserve(codes);
  const Vec3 range = image_range(lattice, reach);
  const Steps most = {static_cast<std::int32_t>(range[0]), static_cast<std::int32_t>(range[1]),
                      static_cast<std::int32_t>(range[2])};
  team.for_ranges(codes, [&](std::size_t begin, std::size_t end) {
    for (std::size_t code = begin; code < end; ++code) {
      const Vec3& offset = table.images()[code].offset;
      for (std::size_t k = 0; k < 3; ++k)
        steps_of_code[code][k] = static_cast<std::int32_t>(
            std::lround(dual[k][0] * offset[0] + dual[k][1] * offset[1] + dual[k][2] * offset[2]));
      images_[image_number(steps_of_code[code], most)] = table.images()[code].periods;
    }
  });

  // Image t of a point at the fraction f is near if f + t lies from -margin to 1 + margin.
  const Vec3 margin = lattice.reduced_periods_within(reach);
  const auto box_of = [&, reader = PointReader(wrapped)](std::size_t i) {
    const Vec3 p = reader[i];
    kernels::Bounds<std::int32_t> box;
    for (std::size_t k = 0; k < 3; ++k) {
      const double fraction = dual[k][0] * p[0] + dual[k][1] * p[1] + dual[k][2] * p[2];
      box.low[k] =
          -std::min(static_cast<std::int32_t>(fraction + margin[k] + kFractionError), most[k]);
      box.high[k] =
          std::min(static_cast<std::int32_t>(1 - fraction + margin[k] + kFractionError), most[k]);
    }
    return box;
  };

  const std::size_t step = team.task_size(points_, 2, 2048);
  const std::size_t ranges = divide_up(points_, step);
  std::size_t* starts = range_starts_.reserve(ranges + 1);
  ImageBox* boxes = boxes_.reserve(points_ + 1);
  starts[0] = 0;
  team.for_each(ranges, [&](std::size_t r, Worker&) {
    std::size_t total = 0;
    for (std::size_t i = r * step; i < std::min(points_, (r + 1) * step); ++i) {
      const auto [low, high] = box_of(i);
      const std::int32_t size_x = high[0] - low[0] + 1;
      const std::int32_t size_xy = size_x * (high[1] - low[1] + 1);
      const auto count = static_cast<std::uint32_t>(size_xy * (high[2] - low[2] + 1) - 1);
      boxes[i] = {count, -low[0] - low[1] * size_x - low[2] * size_xy, size_x, size_xy};
      total += count;
    }
    starts[r + 1] = total;
  });
  std::partial_sum(starts, starts + ranges + 1, starts);
  require(Limit::kPoints, "the points and their periodic copies would number",
          static_cast<double>(points_ + starts[ranges]), kMaxPoints - 1);

  const std::span copies = copy_memory_.sized(starts[ranges]);
  team.for_each(ranges, [&](std::size_t r, Worker&) {
    auto next = static_cast<std::uint32_t>(starts[r]);
    for (auto i = static_cast<std::uint32_t>(r * step); i < std::min(points_, (r + 1) * step);
         ++i) {
      if (std::exchange(boxes[i].first_copy, next) == 0) continue;
      const auto [low, high] = box_of(i);
      for (Steps t = low; t[2] <= high[2]; ++t[2]) {
        for (t[1] = low[1]; t[1] <= high[1]; ++t[1]) {
          for (t[0] = low[0]; t[0] <= high[0]; ++t[0]) {
            if (!is_zero(t)) copies[next++] = {i, image_number(t, most)};
          }
        }
      }
    }
  });
  boxes[points_].first_copy = static_cast<std::uint32_t>(copies.size());
  copies_ = copies;
}

const std::uint32_t* PeriodicCopies::sites_of(const Hits& hits, const kernels::Kernels& kernels,
                                              Arena& scratch) const {
  if (copies_.empty()) return hits.indices;
  const std::size_t columns = hits.bits.columns;
  auto* of_copies = scratch.take<std::uint32_t>(columns);
  const std::size_t count = kernels.list_unusual({hits.images, columns}, home_code_, of_copies);
  if (count == 0) return hits.indices;

  auto* sites = scratch.take<std::uint32_t>(columns);
  std::copy_n(hits.indices, columns, sites);
  for (const std::uint32_t k : std::span(of_copies, count)) {
    const ImageBox& box = boxes_[sites[k]];
    const Steps& t = steps_of_code_[hits.images[k]];
    const std::int32_t from_home = t[0] + t[1] * box.size_x + t[2] * box.size_xy;
    sites[k] = static_cast<std::uint32_t>(points_) + box.first_copy + box.home + from_home -
               (from_home > 0 ? 1 : 0);
  }
  return sites;
}

}  // namespace nearcell
