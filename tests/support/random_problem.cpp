#include "support/random_problem.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace nearcell::test {

namespace {

class Maker {
 public:
  Maker(std::uint64_t seed, std::size_t size) : engine_(seed), size_(size) {}

  Problem make() {
    problem_.dimension = chance(0.25) ? 2 : 3;
    // About one point a unit volume, so that the radius sets the length of a row.
    side_ = std::ceil(
        std::pow(static_cast<double>(size_) + 1, 1 / static_cast<double>(problem_.dimension)));
    shape_ = below(8);
    for (Point& center : centers_) center = in_box();
    if (chance(0.65)) draw_cell();
    problem_.points = draw_points(size_);
    if (chance(0.25)) problem_.queries = draw_points(chance(0.5) ? below(12) : below(size_ + 2));
    problem_.half = !problem_.queries && chance(0.4);
    problem_.inclusive = chance(0.5);
    problem_.include_self = chance(0.3);
    draw_radius();
    if (chance(0.3)) rescale(std::ldexp(chance(0.5) ? 1 : 1.1, static_cast<int>(below(400)) - 200));
    return problem_;
  }

 private:
  double uniform(double low, double high) {
    return std::uniform_real_distribution(low, high)(engine_);
  }
  bool chance(double probability) { return uniform(0, 1) < probability; }
  std::size_t below(std::size_t count) { return engine_() % count; }
  double whole(double most) { return std::round(uniform(-most, most)); }
  Point in_box() { return {uniform(0, side_), uniform(0, side_), uniform(0, side_)}; }

  void draw_cell() {
    const std::size_t n = problem_.dimension;
    Matrix m{};
    for (std::size_t k = 0; k < n; ++k) {
      m[k][k] = (chance(0.15) ? 1 + static_cast<double>(below(3)) : side_) * (chance(0.2) ? -1 : 1);
      problem_.periodic[k] = chance(0.8);
      // Keep the density near one where the cell is thin.
      if (problem_.periodic[k]) crowding_ *= side_ / std::abs(m[k][k]);
    }
    if (chance(0.5)) {
      for (std::size_t k = 1; k < n; ++k) m[k][below(k)] = whole(side_) / 2;
    }
    if (chance(0.3)) {  // The same lattice in a skewed basis.
      const std::size_t k = below(n);
      const double times = whole(5);
      for (std::size_t c = 0; c < n; ++c) m[k][c] += times * m[(k + 1) % n][c];
    }
    for (std::size_t c = 0; c + 1 < n && chance(0.4); ++c) {
      const double angle = uniform(0, 6.28);
      for (Point& row : m) {
        const Point old = row;
        row[c] = std::cos(angle) * old[c] - std::sin(angle) * old[c + 1];
        row[c + 1] = std::sin(angle) * old[c] + std::cos(angle) * old[c + 1];
      }
    }
    problem_.cell = m;
  }

  Point draw_point() {
    Point p = in_box();
    const std::size_t clump = below(centers_.size());
    switch (shape_) {
      case 0:  // Lattice sites, some taken twice, some an ulp off.
        for (double& x : p) x = chance(0.05) ? std::nextafter(std::floor(x), x) : std::floor(x);
        break;
      case 1:  // Clumps of very different widths in a thin background.
        for (std::size_t c = 0; c < 3 && clump < 3; ++c) {
          p[c] = centers_[clump][c] + p[c] * std::pow(1e-3, static_cast<double>(clump)) / 3;
        }
        break;
      case 2:  // A sheet.
        p = {p[0] * 3, 1, p[2] * 3};
        break;
      case 3:  // A long line.
        p = {p[0] * 1e3, p[0] * 5e2, 0};
        break;
      case 4:  // Groups far apart, which no one float frame can hold.
        p[clump % 2] += static_cast<double>(clump) * (problem_.cell ? 1e6 : 3e7);
        break;
      case 5:  // Many copies of a few points.
        if (clump < 2) p = centers_[clump];
        break;
      default:
        break;
    }
    return p;
  }

  std::vector<Point> draw_points(std::size_t count) {
    std::vector<Point> points(count);
    const double periods = chance(0.5) ? 0 : chance(0.7) ? 3 : 1e6;
    for (Point& p : points) {
      p = draw_point();
      for (std::size_t k = 0; k < 3 && problem_.cell && periods > 0; ++k) {
        const double times = problem_.periodic[k] ? whole(periods) : 0;
        for (std::size_t c = 0; c < 3; ++c) p[c] += times * (*problem_.cell)[k][c];
      }
    }
    if (count > 0 && chance(0.15)) points[below(count)][below(2)] = problem_.cell ? 1e7 : 1e30;
    if (chance(0.3)) std::ranges::sort(points);
    for (Point& p : points) p[2] = problem_.dimension == 2 ? 0 : p[2];
    return points;
  }

  void draw_radius() {
    double& radius = problem_.radius;
    const double longest = (size_ < 40 ? 5 : 2.2) / std::cbrt(crowding_);
    radius = uniform(0.1, 1) * longest;
    if (shape_ == 0) radius = std::sqrt(std::ceil(radius * radius));
    if (chance(0.04)) radius = 0;
    if (!chance(0.5)) return;
    // Put the radius on the distance of an actual entry, or an ulp to either side.
    Problem few = problem_;
    few.half = false;
    few.queries = problem_.queries.value_or(problem_.points);
    few.queries->resize(std::min<std::size_t>(few.queries->size(), 5));
    double farthest = 0;
    for (const auto& row : brute_force(few)) {
      for (const Entry& entry : row) farthest = std::max(farthest, entry.distance);
    }
    if (farthest > 1e-9)
      radius = std::nextafter(farthest, farthest * static_cast<double>(below(3)));
  }

  void rescale(double factor) {
    const auto scale = [&](auto& points) {
      for (Point& p : points) {
        for (double& x : p) x *= factor;
      }
    };
    scale(problem_.points);
    if (problem_.queries) scale(*problem_.queries);
    if (problem_.cell) scale(*problem_.cell);
    problem_.radius *= factor;
  }

  std::mt19937_64 engine_;
  std::size_t size_;
  Problem problem_;
  double side_ = 1;
  double crowding_ = 1;
  std::size_t shape_ = 0;
  std::array<Point, 12> centers_{};
};

}  // namespace

Problem random_problem(std::uint64_t seed, std::size_t size) { return Maker(seed, size).make(); }

}  // namespace nearcell::test
