// Molecular dynamics of a melting Lennard-Jones crystal, on a Verlet list.
// Usage: lennard_jones [THREADS EXECUTOR SIMD]. The output is the same whatever they are.
#include <cmath>
#include <cstdio>
#include <nearcell/nearcell.hpp>
#include <random>
#include <string>
#include <vector>

using Vector = std::array<double, 3>;

constexpr int kCells = 9;
constexpr double kSide = kCells * 1.6796;
constexpr double kCutoff = 2.5;
constexpr double kStep = 0.004;

/// Fills `forces`, and returns the potential energy, shifted to zero at the cutoff.
double interact(const std::vector<Vector>& x, const nearcell::NeighborList& list,
                std::vector<Vector>& forces) {
  const double at_cutoff = 4 * (std::pow(kCutoff, -12) - std::pow(kCutoff, -6));
  double energy = 0;
  forces.assign(x.size(), {});
  for (std::size_t i = 0; i < list.size(); ++i) {
    const auto shifts = list.shifts(i);
    for (std::size_t k = 0; k < list[i].size(); ++k) {
      const int j = list[i][k];
      const nearcell::Shift shift = shifts[k];
      Vector d;
      for (int c = 0; c < 3; ++c) d[c] = x[j][c] - x[i][c] + shift[c] * kSide;
      const double r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
      if (r2 >= kCutoff * kCutoff) continue;  // The list is padded by the skin.
      const double r6 = 1 / (r2 * r2 * r2);
      energy += 4 * r6 * (r6 - 1) - at_cutoff;
      const double push = 24 * r6 * (2 * r6 - 1) / r2;
      for (int c = 0; c < 3; ++c) {
        forces[i][c] -= push * d[c];
        forces[j][c] += push * d[c];
      }
    }
  }
  return energy;
}

int main(int argc, char** argv) {
  nearcell::Settings settings;
  if (argc == 4) settings = {.threads = std::stoi(argv[1]), .executor = argv[2], .simd = argv[3]};
  nearcell::VerletList verlet(kCutoff, 0.3, {.half = true, .shifts = true}, settings);
  const nearcell::Space space{.cell = nearcell::Cell{kSide, kSide, kSide}};

  std::vector<Vector> x, v, forces;
  std::mt19937 random(1);
  const auto draw = [&] { return 4.2 * (std::ldexp(random(), -32) - 0.5); };
  constexpr int kRow = 2 * kCells;
  for (int site = 0; site < kRow * kRow * kRow; ++site) {
    const int a = site % kRow, b = site / kRow % kRow, c = site / kRow / kRow;
    if ((a + b + c) % 2 != 0) continue;
    x.push_back({a * kSide / kRow, b * kSide / kRow, c * kSide / kRow});
    v.push_back({draw(), draw(), draw()});
  }

  double first = 0, drift = 0;
  for (int step = 0; step <= 1000; ++step) {
    double energy = interact(x, verlet.update(x, space), forces);
    for (std::size_t i = 0; i < x.size(); ++i) {
      for (int c = 0; c < 3; ++c) {  // Velocity Verlet, with the energy taken between its kicks.
        if (step > 0) v[i][c] += kStep / 2 * forces[i][c];
        energy += v[i][c] * v[i][c] / 2;
        v[i][c] += kStep / 2 * forces[i][c];
        x[i][c] += kStep * v[i][c];
        x[i][c] -= kSide * std::floor(x[i][c] / kSide);
      }
    }
    if (step == 0) first = energy;
    drift = std::max(drift, std::abs(energy / first - 1));
    if (step % 100 == 0) std::printf("step %4d  energy %.17g  x0 %.17g\n", step, energy, x[0][0]);
  }
  std::printf("%d rebuilds, energy within %.1e\n", static_cast<int>(verlet.rebuilds()), drift);
  return drift < 3e-4 ? 0 : 1;
}
