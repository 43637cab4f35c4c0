#include "workloads/workloads.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <span>

#include "base/limits.hpp"
#include "base/message.hpp"
#include "geometry/vector.hpp"
#include "nearcell/errors.hpp"

namespace nearcell::workloads {

namespace {

/// The standard fixes its engines but not its distributions, so these are written out.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// In [0, 1).
  double uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }
  std::size_t below(std::size_t count) { return engine_() % count; }

  double normal() {
    const double length = std::sqrt(-2 * std::log(1 - uniform()));
    return length * std::cos(2 * std::numbers::pi * uniform());
  }

  Vec3 in_unit_cube() { return {uniform(), uniform(), uniform()}; }

  Vec3 around(const Vec3& center, double width) {
    return {center[0] + width * normal(), center[1] + width * normal(),
            center[2] + width * normal()};
  }

  Vec3 direction() {
    const double z = 2 * uniform() - 1;
    const double angle = 2 * std::numbers::pi * uniform();
    return {std::sqrt(1 - z * z) * std::cos(angle), std::sqrt(1 - z * z) * std::sin(angle), z};
  }

 private:
  std::mt19937_64 engine_;
};

constexpr Mat3 kCube = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

Vec3 scaled(const Vec3& v, double factor) { return {v[0] * factor, v[1] * factor, v[2] * factor}; }

Mat3 scaled(const Mat3& m, double factor) {
  return {scaled(m[0], factor), scaled(m[1], factor), scaled(m[2], factor)};
}

Cell to_cell(const Mat3& m) { return Cell::from_vectors(m[0], m[1], m[2]); }

template <class Draw>
std::vector<Vec3> draw_points(std::size_t size, const Draw& draw) {
  std::vector<Vec3> points(size);
  std::ranges::generate(points, draw);
  return points;
}

/// The radius that holds `neighbors` points where there are `density` a unit volume.
double radius_for(double neighbors, double density) {
  return std::cbrt(3 * neighbors / (4 * std::numbers::pi * std::max(density, 1e-9)));
}

Workload rattled_lattice(Random& random, std::size_t size, const Mat3& unit_cell,
                         std::span<const Vec3> basis, double rattle, double radius) {
  std::size_t side = 1;
  while (side * side * side * basis.size() < size) ++side;
  std::size_t site = 0;
  const auto next = [&] {
    const std::size_t cell = site / basis.size();
    const std::array corner = {cell % side, cell / side % side, cell / side / side};
    Vec3 fractions = basis[site++ % basis.size()];
    for (std::size_t c = 0; c < 3; ++c) fractions[c] += static_cast<double>(corner[c]);
    return random.around(combine_rows(fractions, unit_cell), rattle);
  };
  return {draw_points(size, next), to_cell(scaled(unit_cell, static_cast<double>(side))), radius};
}

/// A Lennard-Jones fluid at the density of the LAMMPS `lj` benchmark.
Workload liquid(Random& random, std::size_t size) {
  constexpr std::array<Vec3, 4> kFcc = {{{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}}};
  Workload set =
      rattled_lattice(random, size, scaled(kCube, std::cbrt(4 / 0.8442)), kFcc, 0.25, 2.8);
  const double edge = set.cell ? set.cell->vectors()[0][0] : 0;
  for (Vec3& point : set.points) {
    for (double& x : point) x -= edge * std::floor(x / edge);
  }
  return set;
}

Workload shuffled_liquid(Random& random, std::size_t size) {
  Workload set = liquid(random, size);
  for (std::size_t i = size; i > 1; --i) std::swap(set.points[i - 1], set.points[random.below(i)]);
  return set;
}

/// Atoms at the number density of water, in angstrom, in a rhombic dodecahedron.
Workload water(Random& random, std::size_t size) {
  const double height = std::sqrt(0.5);
  const double edge =
      std::cbrt(static_cast<double>(std::max<std::size_t>(size, 1)) / 0.1002 / height);
  const Mat3 cell = scaled(Mat3{{{1, 0, 0}, {0, 1, 0}, {0.5, 0.5, height}}}, edge);
  const auto next = [&] { return combine_rows(random.in_unit_cube(), cell); };
  return {draw_points(size, next), to_cell(cell), 10};
}

/// A jittered block of fluid particles at unit spacing, each exactly a float.
Workload sph(Random& random, std::size_t size) {
  Workload set = rattled_lattice(random, size, kCube, std::array<Vec3, 1>{}, 0.15, 2);
  set.cell.reset();
  for (Vec3& point : set.points) {
    for (double& x : point) x = static_cast<float>(x);
  }
  return set;
}

/// A star cluster, whose density falls by many orders of magnitude from core to halo.
Workload plummer(Random& random, std::size_t size) {
  const auto next = [&] {
    const double mass_inside = 1e-9 + (1 - 2e-9) * random.uniform();
    return scaled(random.direction(), 1 / std::sqrt(std::pow(mass_inside, -2.0 / 3) - 1));
  };
  return {draw_points(size, next),
          {},
          0.06 / std::cbrt(static_cast<double>(std::max<std::size_t>(size, 1)) / 1e6)};
}

/// Silicon in its skewed primitive cell, in angstrom.
Workload crystal(Random& random, std::size_t size) {
  constexpr std::array<Vec3, 2> kDiamond = {{{0, 0, 0}, {0.25, 0.25, 0.25}}};
  const Mat3 primitive = scaled(Mat3{{{0, 1, 1}, {1, 0, 1}, {1, 1, 0}}}, 5.431 / 2);
  return rattled_lattice(random, size, primitive, kDiamond, 0.05, 6);
}

Workload uniform(Random& random, std::size_t size) {
  return {draw_points(size, [&] { return random.in_unit_cube(); }),
          {},
          radius_for(50, static_cast<double>(size))};
}

/// Overlapping Gaussian clumps.
Workload flock(Random& random, std::size_t size) {
  const auto centers = draw_points(11, [&] { return random.around({}, 18); });
  const auto next = [&] { return random.around(centers[random.below(centers.size())], 14); };
  return {draw_points(size, next), {}, radius_for(50, static_cast<double>(size) / 4e5)};
}

/// A thin bumpy shell, as a 3-D scanner gives.
Workload surface(Random& random, std::size_t size) {
  const auto next = [&] {
    const Vec3 d = random.direction();
    return scaled(d, 1 + 0.2 * std::sin(5 * d[0]) * std::cos(4 * d[1]) + 2e-4 * random.normal());
  };
  return {draw_points(size, next),
          {},
          std::sqrt(200 / static_cast<double>(std::max<std::size_t>(size, 1)))};
}

struct Kind {
  std::string_view name;
  Workload (*make)(Random&, std::size_t);
};

constexpr std::array<Kind, 9> kKinds = {{{"liquid", liquid},
                                         {"shuffled", shuffled_liquid},
                                         {"water", water},
                                         {"sph", sph},
                                         {"plummer", plummer},
                                         {"crystal", crystal},
                                         {"uniform", uniform},
                                         {"flock", flock},
                                         {"surface", surface}}};

}  // namespace

std::vector<std::string_view> kinds() {
  std::vector<std::string_view> names(kKinds.size());
  std::ranges::transform(kKinds, names.begin(), &Kind::name);
  return names;
}

Workload generate(std::string_view kind, std::size_t size, std::uint64_t seed) {
  const auto* found = std::ranges::find(kKinds, kind, &Kind::name);
  if (found == kKinds.end()) {
    throw InputError(
        message("no kind of point set is named '", kind, "'; there are ", joined(kinds())));
  }
  if (size > kMaxPoints) {
    throw InputError(message(size, " points were asked for, but the limit is ", kMaxPoints));
  }
  Random random(seed);
  return found->make(random, size);
}

}  // namespace nearcell::workloads
