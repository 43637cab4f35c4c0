#include "index/cost_model.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/hash.hpp"
#include "base/limits.hpp"

namespace nearcell {

namespace {

constexpr std::size_t kProbes = 48;

// Among random points, the median number expected within the distance of the third neighbour.
// Farther ones would feel the edges of the set.
constexpr double kWithinThird = 2.674;

double unit_ball(int dimension) {
  return std::array{2.0, std::numbers::pi, 4 * std::numbers::pi / 3}[dimension - 1];
}

double median(std::span<double> values) {
  std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
  return values[values.size() / 2];
}

/// The nine least squared distances from point `probe`, itself included.
std::array<double, 9> nearest_squares(const kernels::Columns<double>& points, std::size_t probe) {
  std::array<double, 9> least{};
  least.fill(std::numeric_limits<double>::infinity());
  const auto [x, y, z] = points.axis;
  for (std::size_t k = 0; k < points.size; ++k) {
    double squared = squared_length({x[k] - x[probe], y[k] - y[probe], z[k] - z[probe]});
    if (squared >= least.back()) continue;
    for (double& value : least)
      squared = std::max(squared, std::exchange(value, std::min(value, squared)));
  }
  return least;
}

}  // namespace

CostModel CostModel::of(const WrappedPoints& points) {
  std::array<std::uint32_t, LoadedPoints::kCapacity> sample{};
  const std::size_t size =
      std::min(points.size(), std::clamp<std::size_t>(points.size() / 32, 128, sample.size()));
  for (std::size_t k = 0; k < size; ++k)
    sample[k] = static_cast<std::uint32_t>(stratified_sample(k, size, points.size()));
  LoadedPoints loaded;
  if (size < 9 || !points.load(std::span(sample).first(size), loaded)) return {};

  // In d dimensions, the mean logarithm of the eighth distance over a nearer one is 1 / d.
  constexpr double kMin = kMinRadius * kMinRadius;
  std::array<double, kProbes> third{};
  double logarithms = 0;
  for (std::size_t k = 0; k < kProbes; ++k) {
    const auto least = nearest_squares(loaded.columns(), stratified_sample(k, kProbes, size));
    third[k] = std::sqrt(least[3] + kMin);
    double product = 1;
    for (std::size_t j = 1; j < 8; ++j)
      product *= std::min((least[8] + kMin) / (least[j] + kMin), 1e4);
    logarithms += std::log(product) / 2;
  }
  const double mean_logarithm = logarithms / (7 * kProbes);
  CostModel model;
  model.dimension = mean_logarithm > 0.7 ? 1 : mean_logarithm > 0.43 ? 2 : 3;
  const double points_within =
      kWithinThird * static_cast<double>(points.size()) / static_cast<double>(size);
  model.spacing =
      median(third) * std::pow(unit_ball(model.dimension) / points_within, 1.0 / model.dimension);
  return model;
}

double CostModel::kth_distance(double k) const {
  return spacing * std::pow(k / unit_ball(dimension), 1.0 / dimension);
}

double CostModel::cells(double radius, double width) const {
  return std::pow(2 * radius / width + 1, dimension);
}

double CostModel::tests(double radius, double width) const {
  return std::pow((2 * radius + width) / spacing, dimension);
}

double CostModel::best_width(double radius) const {
  // Under a quarter of the spacing, narrower cells would only be emptier.
  const double relative = std::max(radius / spacing, 0.25);
  const double width = spacing * std::pow(2 * kLookUpCost * relative, 1.0 / (dimension + 1));
  return std::clamp(width, kMinRadius, kMaxLength);
}

}  // namespace nearcell
