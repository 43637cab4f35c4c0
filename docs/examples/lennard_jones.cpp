// Molecular dynamics of a melting Lennard-Jones crystal, on a pair loop.
// Usage: lennard_jones [THREADS EXECUTOR SIMD SKIN]. The output is the same whatever they are.
#include <cmath>
#include <cstdio>
#include <nearcell/nearcell.hpp>
#include <random>
#include <string>
#include <vector>

using Vector = nearcell::Vector<double>;

constexpr int kCells = 9;
constexpr double kSide = kCells * 1.6796;
constexpr double kCutoff = 2.5;
constexpr double kStep = 0.004;

void compute_forces(nearcell::PairLoop<double>& loop, const std::vector<Vector>& x,
                    std::vector<Vector>& forces) {
  const auto lennard_jones = [](nearcell::Pair<double> pair, nearcell::Vector<double>& force) {
    const double s2 = 1 / pair.r2, s6 = s2 * s2 * s2;
    force = s6 * s2 * (24 - 48 * s6) * pair.d;
  };
  loop.update(x);
  loop.run(lennard_jones, nearcell::output(forces));
}

/// At the positions of the last update, and shifted to zero at the cutoff.
double potential_energy(nearcell::PairLoop<double>& loop) {
  const double at_cutoff = std::pow(kCutoff, -12) - std::pow(kCutoff, -6);
  const auto half_of_pair = [at_cutoff](nearcell::Pair<double> pair, double& energy) {
    const double s6 = 1 / (pair.r2 * pair.r2 * pair.r2);
    energy = 2 * (s6 * s6 - s6 - at_cutoff);
  };
  double total = 0;
  loop.run(half_of_pair, nearcell::sum(total));
  return total;
}

int main(int argc, char** argv) {
  nearcell::Settings settings;
  if (argc == 5) settings = {.threads = std::stoi(argv[1]), .executor = argv[2], .simd = argv[3]};
  const double skin = argc == 5 ? std::stod(argv[4]) : 0.3;
  const nearcell::Cell cell{kSide, kSide, kSide};
  nearcell::PairLoop<double> loop(kCutoff, skin, {.cell = cell}, settings);

  std::vector<Vector> x, v;
  std::mt19937 random(1);
  const auto draw = [&] { return 4.2 * (std::ldexp(random(), -32) - 0.5); };
  constexpr int kRow = 2 * kCells;
  for (int site = 0; site < kRow * kRow * kRow; ++site) {
    const int a = site % kRow, b = site / kRow % kRow, c = site / kRow / kRow;
    if ((a + b + c) % 2 != 0) continue;
    x.push_back({a * kSide / kRow, b * kSide / kRow, c * kSide / kRow});
    v.push_back({draw(), draw(), draw()});
  }
  std::vector<Vector> forces(x.size());

  double first = 0, drift = 0;
  for (int step = 0; step <= 1000; ++step) {
    compute_forces(loop, x, forces);
    // Leapfrog: after the first kick, velocities are half a step behind the positions.
    const double kick = step > 0 ? kStep : kStep / 2;
    loop.for_each(x.size(), [&](std::size_t i) {
      v[i] += kick * forces[i];
      x[i] += kStep * v[i];
    });
    if (step % 100 != 0) continue;

    double energy = potential_energy(loop);
    for (std::size_t i = 0; i < x.size(); ++i) {
      const Vector at_update = v[i] - kStep / 2 * forces[i];
      energy += dot(at_update, at_update) / 2;
    }
    if (step == 0) first = energy;
    drift = std::max(drift, std::abs(energy / first - 1));
    const double wrapped = x[0][0] - kSide * std::floor(x[0][0] / kSide);
    std::printf("step %4d  energy %.17g  x0 %.17g\n", step, energy, wrapped);
  }
  std::printf("energy within %.1e\n", drift);
  return drift < 3e-4 ? 0 : 1;
}
