// Whole steps of the examples' water and dam break on one thread: on the pair loop, and on a plain
// loop that calls the same functions over the half rows of a Verlet list.
#include <CLI/CLI.hpp>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <limits>
#include <stdexcept>

#include "docs/examples/dam_break.hpp"
#include "docs/examples/water.hpp"

namespace {

using nearcell::Pair, nearcell::Vector;
using Vectors = std::vector<Vector<double>>;

struct Options {
  std::string model = "water";
  int side = 16;
  int warm_up = 400;
  int steps = 100;
  int rounds = 2;
  std::vector<double> skins = {0.1};
  unsigned seed = 1;
  std::string state_file;
};

template <class To, class From>
Vector<To> converted(const Vector<From>& a) {
  return {static_cast<To>(a[0]), static_cast<To>(a[1]), static_cast<To>(a[2])};
}

/// It takes the nearest image itself, which is much quicker than decoding the list's shifts.
template <class Real>
class PlainWater {
 public:
  PlainWater(const water::Box& box, double skin, const nearcell::Settings& settings)
      : verlet_(water::kCutoff, skin, half(water::search_options(box)), settings) {}

  void compute(water::Box& box) {
    const nearcell::NeighborList& list = verlet_.update(box.x);
    const double side = box.side, per_side = 1 / side;
    std::ranges::fill(box.forces, Vector<double>{});
    for (std::size_t i = 0; i < list.size(); ++i) {
      const Vector<double> x = box.x[i];
      const Real charge = box.charges[i];
      const auto* parameters = &water::kC6AndC12[2 * box.types[i]];
      Vector<double> total{};
      for (const std::int32_t j : list[i]) {
        Vector<double> d = box.x[j] - x;
        for (double& c : d.components) c -= side * std::rint(c * per_side);
        const double r2 = dot(d, d);
        if (r2 >= water::kCutoff * water::kCutoff) continue;
        const auto [c6, c12] = parameters[box.types[j]];
        Vector<Real> force;
        water::PairForces<Real>::kForce({converted<Real>(d), Real(r2)},
                                        {charge, Real(box.charges[j])}, {Real(c6), Real(c12), 0},
                                        force);
        total += converted<double>(force);
        box.forces[j] -= converted<double>(force);
      }
      box.forces[i] += total;
    }
  }

 private:
  static nearcell::SearchOptions half(nearcell::SearchOptions options) {
    options.half = true;
    return options;
  }

  nearcell::VerletList verlet_;
};

/// The walls are ghosts in the one list, so they have no rows.
template <class Real>
class PlainTank {
 public:
  PlainTank(const dam_break::Tank& tank, double skin, const nearcell::Settings& settings)
      : verlet_(dam_break::kSupport, skin, {.half = true}, settings), x_(tank.x) {
    x_.insert(x_.end(), tank.walls.begin(), tank.walls.end());
  }

  void compute(dam_break::Tank& tank) {
    std::ranges::copy(tank.x, x_.begin());
    const auto& list = verlet_.update(nearcell::Points(x_).with_owned(tank.x.size()));
    add_densities(list, tank);
    for (std::size_t i = 0; i < tank.x.size(); ++i)
      tank.stress[i] = dam_break::stress_at(tank.density[i], tank.sound_speed);
    add_accelerations(list, tank);
  }

 private:
  void for_each_pair(const nearcell::NeighborList& list, std::size_t i, const auto& body) const {
    const Vector<double> x = x_[i];
    for (const std::size_t j : list[i]) {
      const Vector<double> d = x_[j] - x;
      const double r2 = dot(d, d);
      if (r2 < dam_break::kSupport * dam_break::kSupport)
        body(j, Pair<Real>{converted<Real>(d), Real(r2)});
    }
  }

  void add_densities(const nearcell::NeighborList& list, dam_break::Tank& tank) const {
    const std::size_t fluid = tank.x.size();
    std::ranges::fill(tank.density, dam_break::kernel(0.0));
    for (std::size_t i = 0; i < fluid; ++i) {
      double total = 0;
      for_each_pair(list, i, [&](std::size_t j, const Pair<Real>& pair) {
        const double weight = dam_break::kernel(pair.r2);
        total += weight;
        if (j < fluid) tank.density[j] += weight;
      });
      tank.density[i] += total;
    }
  }

  void add_accelerations(const nearcell::NeighborList& list, dam_break::Tank& tank) const {
    const std::size_t fluid = tank.x.size();
    const auto fluid_force = dam_break::fluid_force<Real>(tank.sound_speed);
    const auto contact_force = dam_break::contact_force<Real>(tank.sound_speed);
    std::ranges::fill(tank.acceleration, Vector<double>{});
    for (std::size_t i = 0; i < fluid; ++i) {
      const Vector<Real> v = converted<Real>(tank.v[i]);
      const Real density = tank.density[i], stress = tank.stress[i];
      Vector<double> total{};
      for_each_pair(list, i, [&](std::size_t j, const Pair<Real>& pair) {
        Vector<Real> term{};
        if (j < fluid) {
          fluid_force(pair, {v, converted<Real>(tank.v[j])}, {density, Real(tank.density[j])},
                      {stress, Real(tank.stress[j])}, term);
          tank.acceleration[j] -= converted<double>(term);
        } else {
          if (pair.r2 < Real(dam_break::kContact * dam_break::kContact)) contact_force(pair, term);
          term -= stress * dam_break::slope(pair.r2) * pair.d;
        }
        total += converted<double>(term);
      });
      tank.acceleration[i] += total;
    }
  }

  nearcell::VerletList verlet_;
  Vectors x_;
};

const Vectors& forces_of(const water::Box& box) { return box.forces; }
const Vectors& forces_of(const dam_break::Tank& tank) { return tank.acceleration; }

/// The root mean square of the differences, over that of the expected vectors.
double relative_error(const Vectors& found, const Vectors& expected) {
  double error = 0, size = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    error += dot(found[i] - expected[i], found[i] - expected[i]);
    size += dot(expected[i], expected[i]);
  }
  return std::sqrt(error / size);
}

template <class Forces, class State>
Vectors first_forces(State state, double skin) {
  Forces(state, skin, {.threads = 1}).compute(state);
  return forces_of(state);
}

template <class Forces, class State>
double ns_per_point_step(State state, double skin, int steps) {
  Forces forces(state, skin, {.threads = 1});
  forces.compute(state);
  const auto start = std::chrono::steady_clock::now();
  for (int step = 0; step < steps; ++step) advance(state, forces);
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  return time.count() / steps / static_cast<double>(state.x.size());
}

/// Prints a member of a JSON object, with the best time of each loop over the rounds and the skins.
template <template <class> class Fast, template <class> class Plain, class Real, class State>
void compare(const State& state, const Options& options) {
  constexpr bool kIsFloat = std::is_same_v<Real, float>;
  const double error = relative_error(first_forces<Fast<Real>>(state, options.skins[0]),
                                      first_forces<Plain<Real>>(state, options.skins[0]));
  if (!(error < (kIsFloat ? 1e-3 : 1e-11)))
    throw std::runtime_error("the two loops give different forces");

  double fast = std::numeric_limits<double>::max(), plain = fast;
  for (int round = 0; round < options.rounds; ++round) {
    for (const double skin : options.skins) {
      fast = std::min(fast, ns_per_point_step<Fast<Real>>(state, skin, options.steps));
      plain = std::min(plain, ns_per_point_step<Plain<Real>>(state, skin, options.steps));
    }
  }
  std::printf(R"(,"%s":{"pair_loop":%.2f,"plain":%.2f,"force_error":%.2g})",
              kIsFloat ? "float" : "double", fast, plain, error);
}

void write_state(const water::Box& box, const std::string& path) {
  std::ofstream file(path);
  file.precision(17);
  for (std::size_t i = 0; i < box.x.size(); ++i) {
    for (const Vector<double>& a : {box.x[i], box.v[i]})
      file << a[0] << ' ' << a[1] << ' ' << a[2] << ' ';
    file << '\n';
  }
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

/// Melts the lattice, and takes away the heat that this sets free.
void hold_at_room_temperature(water::Box& box, water::PairForces<float>& pair_forces, int steps) {
  constexpr double kThermalEnergy = 0.0083144626 * 300;
  for (int step = 0; step < steps; ++step) {
    advance(box, pair_forces);
    double twice_kinetic = 0;
    for (std::size_t i = 0; i < box.v.size(); ++i)
      twice_kinetic += water::kMass[box.types[i]] * dot(box.v[i], box.v[i]);
    const double factor = std::sqrt(3 * kThermalEnergy * box.v.size() / twice_kinetic);
    for (Vector<double>& v : box.v) v *= factor;
  }
}

void time_water(const Options& options) {
  water::Box box = water::lattice(options.side, options.seed);
  if (box.side <= 2 * (water::kCutoff + std::ranges::max(options.skins)))
    throw std::runtime_error("the box is too small for the plain loop's nearest image");
  water::PairForces<float> pair_forces(box);
  hold_at_room_temperature(box, pair_forces, options.warm_up);
  if (!options.state_file.empty()) write_state(box, options.state_file);
  pair_forces.compute(box);
  const double potential = pair_forces.energy(box) + water::add_bonded_forces(box);
  std::printf(R"({"points":%zu,"side":%.17g,"potential":%.9g)", box.x.size(), box.side, potential);
  compare<water::PairForces, PlainWater, double>(box, options);
  compare<water::PairForces, PlainWater, float>(box, options);
  std::puts("}");
}

void time_dam_break(const Options& options) {
  dam_break::Tank tank = dam_break::column(options.side);
  dam_break::Forces<float> forces(tank);
  for (int step = 0; step < options.warm_up; ++step) advance(tank, forces);
  std::printf(R"({"points":%zu)", tank.x.size());
  compare<dam_break::Forces, PlainTank, double>(tank, options);
  compare<dam_break::Forces, PlainTank, float>(tank, options);
  std::puts("}");
}

}  // namespace

int main(int argc, char** argv) try {
  Options options;
  CLI::App app("Times water or a dam break on the pair loop and on a plain loop over half rows.");
  app.option_defaults()->always_capture_default();
  const CLI::Range count(1, 1'000'000'000);
  app.add_option("--model", options.model)->check(CLI::IsMember({"water", "sph"}));
  app.add_option("--side", options.side, "Molecules or particles along each side of the cube")
      ->check(CLI::Range(2, 300));
  app.add_option("--warm-up", options.warm_up, "Time steps before the timing")->check(count);
  app.add_option("--steps", options.steps, "Time steps in each timing")->check(count);
  app.add_option("--rounds", options.rounds, "Timings of each loop with each skin")->check(count);
  app.add_option("--skins", options.skins, "Each loop gets the best of these");
  app.add_option("--seed", options.seed, "Turns the molecules");
  app.add_option("--state-file", options.state_file,
                 "Gets the position and velocity of each atom of water, after the warm-up");
  CLI11_PARSE(app, argc, argv);
  options.model == "water" ? time_water(options) : time_dam_break(options);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "nearcell_models: %s\n", error.what());
  return 1;
}
