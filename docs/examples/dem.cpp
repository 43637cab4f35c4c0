// Frictional grains in a periodic box, by the discrete element method, in the host's own loop. Each
// contact has a tangential spring, which must survive rebuilds and the reordering of the grains.
// At every step, the forces are checked against a loop over all pairs.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <nearcell/nearcell.hpp>
#include <random>
#include <vector>

using Vector = nearcell::Vector<double>;

constexpr int kRow = 6;  // Grains along an edge.
constexpr double kSide = 0.95 * kRow;
constexpr double kStiffness = 1000, kDamping = 0.5, kFriction = 0.5, kStep = 0.002;

/// Each has a mass of 1.
struct Grains {
  std::vector<Vector> x, velocity, spin;
  std::vector<double> radius;
  std::vector<std::int64_t> id;
};

struct Loads {
  std::vector<Vector> force, torque;
};

/// Stretches the spring between grains i and j, which are `d` apart. Adds to the loads of i, and of
/// site s, which stands for j.
void touch(const Grains& g, std::size_t i, std::size_t j, std::size_t s, const Vector& d,
           Vector& spring, Loads& loads) {
  const double distance = std::sqrt(dot(d, d));
  const double overlap = g.radius[i] + g.radius[j] - distance;
  if (overlap <= 0) {
    spring = {};
    return;
  }
  const Vector n = d / distance;
  const Vector slip =
      g.velocity[j] - g.velocity[i] - cross(g.radius[i] * g.spin[i] + g.radius[j] * g.spin[j], n);
  const double push = std::max(kStiffness * overlap - kDamping * dot(slip, n), 0.0);
  spring += kStep * slip;
  spring -= dot(spring, n) * n;
  const double pull = kStiffness * std::sqrt(dot(spring, spring));
  if (pull > kFriction * push) spring *= kFriction * push / pull;  // The contact slides.

  const Vector force = kStiffness * spring - push * n;
  loads.force[i] += force;
  loads.force[s] -= force;
  loads.torque[i] += g.radius[i] * cross(n, force);
  loads.torque[s] += g.radius[j] * cross(n, force);
}

class Contacts {
 public:
  /// The first loads are those of the grains.
  const Loads& loads(const Grains& grains) {
    const auto points = nearcell::Points(grains.x).with_radii(grains.radius).with_ids(grains.id);
    if (rows_.update(points, {.cell = nearcell::Cell{kSide, kSide, kSide}})) carry_springs();

    const auto x = rows_.positions();
    loads_.force.assign(rows_.sites(), {});
    loads_.torque.assign(rows_.sites(), {});
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      for (auto e = rows_.offsets()[i]; e < rows_.offsets()[i + 1]; ++e) {
        const int s = rows_.indices()[e];
        touch(grains, i, rows_.site_points()[s], s, x[s] - x[i], springs_[e], loads_);
      }
    }
    rows_.fold(loads_.force);
    rows_.fold(loads_.torque);
    return loads_;
  }

  int reversed = 0;  ///< How many stretched springs have changed ends.

 private:
  void carry_springs() {
    std::swap(springs_, old_springs_);
    springs_.assign(rows_.indices().size(), {});
    for (std::size_t e = 0; e < springs_.size(); ++e) {
      const std::int64_t old = rows_.previous()[e];
      if (old >= 0) springs_[e] = rows_.reversed()[e] ? -old_springs_[old] : old_springs_[old];
      reversed += rows_.reversed()[e] && dot(springs_[e], springs_[e]) > 0;
    }
  }

  nearcell::VerletRows rows_{
      nearcell::Cutoff::sum_of_radii(), 0.1, {.half = true}, {.history = true}};
  std::vector<Vector> springs_, old_springs_;  // One for each entry.
  Loads loads_;                                // One for each site.
};

/// The check: every pair, with the springs in a map by id.
Loads brute_force(const Grains& g, std::map<std::array<std::int64_t, 2>, Vector>& springs) {
  Loads loads = {std::vector<Vector>(g.x.size()), std::vector<Vector>(g.x.size())};
  for (std::size_t i = 0; i < g.x.size(); ++i) {
    for (std::size_t j = 0; j < g.x.size(); ++j) {
      if (g.id[i] >= g.id[j]) continue;
      Vector d = g.x[j] - g.x[i];
      for (int c = 0; c < 3; ++c) d[c] -= kSide * std::round(d[c] / kSide);
      if (dot(d, d) < 2) touch(g, i, j, j, d, springs[{g.id[i], g.id[j]}], loads);
    }
  }
  return loads;
}

Grains shaken_grains() {
  Grains grains;
  std::mt19937 random(1);
  const auto draw = [&] { return std::ldexp(random(), -32) - 0.5; };
  for (int k = 0; k < kRow * kRow * kRow; ++k) {
    const int a = k % kRow, b = k / kRow % kRow, c = k / kRow / kRow;
    grains.x.push_back(Vector{1.0 * a, 1.0 * b, 1.0 * c} * (kSide / kRow));
    grains.velocity.push_back(Vector{draw() + 1, draw(), draw()} * 4);
    grains.spin.push_back({});
    grains.radius.push_back(0.5 + 0.1 * draw());
    grains.id.push_back(k);
  }
  return grains;
}

int main() {
  Grains grains = shaken_grains();
  Contacts contacts;
  nearcell::Grid grid;
  std::map<std::array<std::int64_t, 2>, Vector> springs_by_id;
  double error = 0;
  for (int step = 1; step <= 400; ++step) {
    if (step % 50 == 0) {
      grid.rebuild(grains.x);
      for (auto* array : {&grains.x, &grains.velocity, &grains.spin}) grid.reorder(*array);
      grid.reorder(grains.radius);
      grid.reorder(grains.id);
    }
    const auto& [force, torque] = contacts.loads(grains);
    const Loads expected = brute_force(grains, springs_by_id);
    for (std::size_t i = 0; i < grains.x.size(); ++i) {
      for (const Vector& d : {force[i] - expected.force[i], torque[i] - expected.torque[i]})
        error += std::sqrt(dot(d, d));
      grains.velocity[i] += kStep * force[i];
      grains.spin[i] += kStep * torque[i] / (0.4 * grains.radius[i] * grains.radius[i]);
      grains.x[i] += kStep * grains.velocity[i];
      for (int c = 0; c < 3; ++c) grains.x[i][c] -= kSide * std::floor(grains.x[i][c] / kSide);
    }
  }
  std::printf("%d springs changed ends; all errors add up to %.1e\n", contacts.reversed, error);
  return contacts.reversed > 0 && error < 1e-5 ? 0 : 1;
}
