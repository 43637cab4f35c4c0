#include "geometry/images.hpp"

#include <algorithm>
#include <cmath>

#include "base/limits.hpp"

#include "base/process_memory.hpp"

namespace nearcell {

Vec3 image_range(const Lattice& lattice, double reach) {
  Vec3 range = lattice.reduced_periods_within(reach);
  for (std::size_t k = 0; k < 3; ++k) range[k] = lattice.repeats(k) ? std::floor(range[k]) + 1 : 0;
  return range;
}

kernels::Bounds<std::int64_t> images_near(const Lattice& lattice, const Box& box, double reach,
                                          const Vec3& most) {
  const Vec3 periods = lattice.reduced_periods_within(std::min(reach, 4 * kMaxLength));
  kernels::Bounds<std::int64_t> range{};
  for (std::size_t k = 0; k < 3; ++k) {
    if (!lattice.repeats(k)) continue;
    double low = -periods[k];
    double high = periods[k];
    for (std::size_t c = 0; c < 3; ++c) {
      const double across = lattice.wrapping().dual[k][c];
      low += std::min(across * box.low[c], across * box.high[c]);
      high += std::max(across * box.low[c], across * box.high[c]);
    }
    // Image t holds the fractions from t to t + 1.
    const double limit = std::min(most[k], 0x1p60);
    range.low[k] = static_cast<std::int64_t>(std::ceil(std::clamp(low - 1, -limit, limit)));
    range.high[k] = static_cast<std::int64_t>(std::floor(std::clamp(high, -limit, limit)));
  }
  return range;
}

double image_count(const Vec3& range) {
  return (2 * range[0] + 1) * (2 * range[1] + 1) * (2 * range[2] + 1);
}

void ImageTable::list_all(const Lattice& lattice, const Vec3& range, StopCheck stop) {
  const double count = image_count(range);
  // The half of them that lie within the radius also give each tile a candidate.
  constexpr double kBytesPerImage = sizeof(Image) + sizeof(Periods) + 40;
  require_memory("the periodic images within the radius", count * kBytesPerImage);
  require(Limit::kPoints, "the periodic images within the radius would number", count, kMaxPoints);
  list(lattice,
       {static_cast<std::int64_t>(range[0]), static_cast<std::int64_t>(range[1]),
        static_cast<std::int64_t>(range[2])},
       {1, 1, 1}, stop);
  Periods* periods = periods_.reserve(size_);
  stop.for_each(size_, [&](std::size_t k) { periods[k] = to_periods(images_[k].periods); });
}

double ImageTable::list_sample(const Lattice& lattice, const Vec3& range) {
  constexpr double kMaxSteps = 4;
  std::array<std::int64_t, 3> steps{};
  Vec3 stride{};
  for (std::size_t k = 0; k < 3; ++k) {
    stride[k] = std::floor(range[k] / (kMaxSteps + 1)) + 1;
    steps[k] = static_cast<std::int64_t>(range[k] / stride[k]);
  }
  StopCheck never;
  list(lattice, steps, stride, never);
  return stride[0] * stride[1] * stride[2];
}

void ImageTable::list(const Lattice& lattice, const std::array<std::int64_t, 3>& steps,
                      const Vec3& stride, StopCheck& stop) {
  size_ = 0;
  Image* images = images_.reserve(
      static_cast<std::size_t>((2 * steps[0] + 1) * (2 * steps[1] + 1) * (2 * steps[2] + 1)));
  for (std::int64_t a = -steps[0]; a <= steps[0]; ++a) {
    for (std::int64_t b = -steps[1]; b <= steps[1]; ++b) {
      for (std::int64_t c = -steps[2]; c <= steps[2]; ++c) {
        const Vec3 reduced = {static_cast<double>(a) * stride[0],
                              static_cast<double>(b) * stride[1],
                              static_cast<double>(c) * stride[2]};
        images[size_++] = image_at(lattice, reduced);
        stop.after(1);
      }
    }
  }
  // Already in order unless the basis was reduced.
  const std::span all(images, size_);
  const auto by_shift = [&](const Image& a, const Image& b) {
    stop.after(1);
    return a.periods < b.periods;
  };
  if (!std::ranges::is_sorted(all, by_shift)) std::ranges::sort(all, by_shift);
}

}  // namespace nearcell
