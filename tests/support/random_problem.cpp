#include "support/random_problem.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace nearcell::test {

namespace {

class Maker {
 public:
  Maker(std::uint64_t seed, std::size_t size, Draws draws)
      : engine_(seed), size_(size), extreme_(draws == Draws::kExtreme) {}

  Problem make() {
    problem_.dimension = chance(0.25) ? 2 : 3;
    // About one point a unit volume, so that the radius sets the length of a row.
    side_ = std::ceil(
        std::pow(static_cast<double>(size_) + 1, 1 / static_cast<double>(problem_.dimension)));
    shape_ = below(8);
    if (rarely(0.4)) shape_ = 8 + below(size_ < 500 ? 6 : 3);
    for (Point& center : centers_) center = in_box();
    if (chance(0.65)) draw_cell();
    // So far out that the coordinates keep few digits.
    if (!skewed_ && rarely(0.2)) offset_ = -up_to_power(problem_.cell ? 7 : size_ < 500 ? 17 : 14);
    problem_.points = draw_points(size_);
    if (chance(0.25)) problem_.queries = draw_points(chance(0.5) ? below(12) : below(size_ + 2));
    problem_.half = !problem_.queries && chance(0.4);
    problem_.inclusive = chance(0.5);
    problem_.include_self = chance(0.3);
    draw_radius();
    if (rarely(0.3)) {
      rescale_to_limit();
    } else if (chance(0.3)) {
      rescale(std::ldexp(chance(0.5) ? 1 : 1.1, static_cast<int>(below(400)) - 200));
    }
    return problem_;
  }

 private:
  double uniform(double low, double high) {
    return std::uniform_real_distribution(low, high)(engine_);
  }
  bool chance(double probability) { return uniform(0, 1) < probability; }
  /// Draws nothing in a usual problem.
  bool rarely(double probability) { return extreme_ && chance(probability); }
  double up_to_power(double exponent) { return std::pow(10, uniform(0, exponent)); }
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
    // Brute force takes time in proportion to the skew, and far points would pass 2^30 periods.
    skewed_ = size_ < 60 && shape_ != 3 && shape_ != 4 && rarely(0.3);
    if (skewed_) {
      const std::size_t k = below(n);
      const double times = std::round(2 * up_to_power(size_ < 12 ? 3.5 : 2)) / 2;
      for (std::size_t c = 0; c < n; ++c) m[k][c] += times * m[(k + 1) % n][c];
    }
    for (std::size_t k = 0; k < n; ++k) {  // An open axis's vector must not count.
      if (!problem_.periodic[k] && rarely(0.3)) m[k] = m[(k + 1) % n];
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
        if (shape_ >= 8) p = draw_extreme_point(p, clump);
    }
    return p;
  }

  Point draw_extreme_point(Point p, std::size_t clump) {
    switch (shape_) {
      case 8:  // On the faces of the cell, and a hair to either side.
        for (double& x : p) {
          if (chance(0.3)) x = std::array{0.0, -0.0, -5e-324, -1e-17, side_, side_ / 2}[below(6)];
        }
        return problem_.cell && clump < 3 ? (*problem_.cell)[clump % problem_.dimension] : p;
      case 9:  // Lattice sites, off by about what a float can tell.
        for (double& x : p) x = std::floor(x) + uniform(-1, 1) * 1e-5 / up_to_power(5);
        return p;
      case 10:  // Sites whose spacing no double holds.
        for (double& x : p) x = std::floor(x / 0.7) * 0.7;
        return p;
      case 11: {  // A sphere and its centre, so that all distances nearly tie.
        const double angle = uniform(0, 6.28);
        const double z = problem_.dimension == 2 ? 0 : uniform(-1, 1);
        const double ring = std::sqrt(1 - z * z);
        return clump == 0 ? Point{} : Point{ring * std::cos(angle), ring * std::sin(angle), z};
      }
      case 12: {  // Ever closer to the origin, until squares underflow.
        const double shrink = up_to_power(clump < 6 ? 12 : 200);
        return {p[0] / shrink, p[1] / shrink, p[2] / shrink};
      }
      default:  // Next to nothing but duplicates.
        return centers_[chance(0.9) ? 0 : clump];
    }
  }

  std::vector<Point> draw_points(std::size_t count) {
    std::vector<Point> points(count);
    const double periods = chance(0.5) ? 0 : chance(0.7) || skewed_ ? 3 : 1e6;
    for (Point& p : points) {
      p = draw_point();
      for (std::size_t k = 0; k < 3 && problem_.cell && periods > 0; ++k) {
        const double times = problem_.periodic[k] ? whole(periods) : 0;
        for (std::size_t c = 0; c < 3; ++c) p[c] += times * (*problem_.cell)[k][c];
      }
    }
    if (count > 0 && !skewed_ && chance(0.15))
      points[below(count)][below(2)] = problem_.cell ? 1e7 : 1e30;
    for (Point& p : points) p[0] += offset_;
    if (chance(0.3)) std::ranges::sort(points);
    for (Point& p : points) p[2] = problem_.dimension == 2 ? 0 : p[2];
    return points;
  }

  void draw_radius() {
    double& radius = problem_.radius;
    const double longest = (size_ < 40 ? 5 : 2.2) / std::cbrt(crowding_);
    radius = uniform(0.1, 1) * longest;
    if (shape_ == 0) radius = std::sqrt(std::ceil(radius * radius));
    if (size_ < 500 && !problem_.cell && rarely(0.15)) radius *= up_to_power(chance(0.5) ? 2 : 40);
    if (size_ < 5 && !skewed_ && rarely(0.2)) radius *= 3;
    if (rarely(0.1)) radius /= up_to_power(20);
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

  /// Down to the least radius, or up to near the largest coordinate, with room left to move.
  void rescale_to_limit() {
    if (problem_.radius > 0 && problem_.radius < 1e30 && chance(0.5))
      return rescale(std::ldexp(1, -331 - std::ilogb(problem_.radius)));
    double largest = std::max(problem_.radius, 1e5 * side_);
    for (const auto& points : {problem_.points, problem_.queries.value_or(problem_.points)}) {
      for (const Point& p : points)
        largest = std::max({largest, std::abs(p[0]), std::abs(p[1]), std::abs(p[2])});
    }
    rescale(std::ldexp(1, 325 - std::ilogb(largest)));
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
    problem_.radius = valid_length(problem_.radius * factor);
  }

  std::mt19937_64 engine_;
  std::size_t size_;
  bool extreme_;
  Problem problem_;
  bool skewed_ = false;
  double offset_ = 0;
  double side_ = 1;
  double crowding_ = 1;
  std::size_t shape_ = 0;
  std::array<Point, 12> centers_{};
};

}  // namespace

Problem random_problem(std::uint64_t seed, std::size_t size, Draws draws) {
  return Maker(seed, size, draws).make();
}

}  // namespace nearcell::test
