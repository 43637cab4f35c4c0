// LAMMPS's `lj` case on the pair loop: a whole time step, through the public interface alone.
#include <CLI/CLI.hpp>
#include <bit>
#include <chrono>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <nearcell/nearcell.hpp>
#include <random>
#include <vector>

namespace {

constexpr double kDensity = 0.8442;
constexpr double kTemperature = 1.44;
constexpr double kCutoff = 2.5;
constexpr double kTimeStep = 0.005;

struct Options {
  int cells = 20;
  int steps = 200;
  std::string real = "double";
  int threads = 0;
  std::string simd;
  double skin = 0.3;
  std::uint64_t seed = 1;
};

using Vector = nearcell::Vector<double>;

std::vector<Vector> fcc_lattice(int cells, double spacing) {
  std::vector<Vector> positions;
  for (int k = 0; k < cells * cells * cells; ++k) {
    const std::array corner = {k % cells, k / cells % cells, k / cells / cells};
    for (const Vector& site : {Vector{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}})
      positions.push_back(spacing *
                          (site + Vector{1.0 * corner[0], 1.0 * corner[1], 1.0 * corner[2]}));
  }
  return positions;
}

double temperature_of(const std::vector<Vector>& velocities) {
  double twice_kinetic = 0;
  for (const Vector& v : velocities) twice_kinetic += dot(v, v);
  return twice_kinetic / (3 * static_cast<double>(velocities.size()) - 3);
}

/// Uniform, without drift, and scaled to the temperature, as LAMMPS makes them.
std::vector<Vector> random_velocities(std::size_t atoms, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  const auto uniform = [&] { return static_cast<double>(engine() >> 11) * 0x1p-53 - 0.5; };
  std::vector<Vector> velocities(atoms);
  Vector drift{};
  for (Vector& v : velocities) drift += v = {uniform(), uniform(), uniform()};
  for (Vector& v : velocities) v -= drift / static_cast<double>(atoms);
  const double factor = std::sqrt(kTemperature / temperature_of(velocities));
  for (Vector& v : velocities) v *= factor;
  return velocities;
}

std::uint64_t digest_of(const std::vector<Vector>& positions) {
  std::uint64_t digest = 0;
  for (const Vector& p : positions) {
    for (const double x : p.components)
      digest = (std::rotl(digest, 29) + std::bit_cast<std::uint64_t>(x)) * 0x9e3779b97f4a7c15;
  }
  return digest;
}

template <class Real>
void simulate(const Options& options) {
  const double spacing = std::cbrt(4 / kDensity);
  const double side = options.cells * spacing;
  std::vector<Vector> x = fcc_lattice(options.cells, spacing);
  std::vector<Vector> v = random_velocities(x.size(), options.seed);
  std::vector<nearcell::Vector<Real>> f(x.size());

  nearcell::PairLoop<Real> loop(kCutoff, options.skin, {.cell = nearcell::Cell{side, side, side}},
                                {.threads = options.threads, .simd = options.simd});
  const auto compute_forces = [&] {
    loop.update(x);
    loop.run(
        [](nearcell::Pair<Real> pair, nearcell::Vector<Real>& force) {
          const Real s2 = 1 / pair.r2;
          const Real s6 = s2 * s2 * s2;
          force = s6 * s2 * (24 - 48 * s6) * pair.d;
        },
        nearcell::output(f));
  };
  // Velocity Verlet. The half kicks at the end of one step and the start of the next are one.
  const auto advance = [&](double kick, double drift) {
    loop.for_each(x.size(), [=, x = x.data(), v = v.data(), f = f.data()](std::size_t i) {
      v[i] += kick * Vector{f[i][0], f[i][1], f[i][2]};
      x[i] += drift * v[i];
    });
  };

  compute_forces();
  const auto start = std::chrono::steady_clock::now();
  for (int step = 0; step < options.steps; ++step) {
    advance(step == 0 ? kTimeStep / 2 : kTimeStep, kTimeStep);
    compute_forces();
  }
  advance(kTimeStep / 2, 0);
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;

  std::printf(R"({"atoms":%zu,"ns_per_atom_step":%.2f,"rebuilds":%)" PRIu64
              R"(,"temperature":%.9g,"digest":"%016)" PRIx64 "\"}\n",
              x.size(), time.count() / options.steps / static_cast<double>(x.size()),
              loop.rebuilds(), temperature_of(v), digest_of(x));
}

}  // namespace

int main(int argc, char** argv) try {
  Options options;
  CLI::App app("Times a Lennard-Jones melt on nearcell's pair loop.");
  app.option_defaults()->always_capture_default();
  app.add_option("--cells", options.cells, "Unit cells of four atoms along each side")
      ->check(CLI::Range(1, 800));
  app.add_option("--steps", options.steps, "Time steps")->check(CLI::Range(1, 1'000'000'000));
  app.add_option("--real", options.real, "The precision of the forces")
      ->check(CLI::IsMember({"double", "float"}));
  app.add_option("--threads", options.threads, "The most to use; 0 means all");
  app.add_option("--simd", options.simd, "The instruction set that builds the lists");
  app.add_option("--skin", options.skin, "It changes only the time");
  app.add_option("--seed", options.seed, "Chooses the velocities");
  CLI11_PARSE(app, argc, argv);
  options.real == "float" ? simulate<float>(options) : simulate<double>(options);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "nearcell_md: %s\n", error.what());
  return 1;
}
