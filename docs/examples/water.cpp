// Runs the water of water.hpp with forces in float, and fails unless it conserves energy.
#include "water.hpp"

#include <cstdio>

int main() {
  water::Box box = water::lattice(7);
  water::PairForces<float> pair_forces(box);
  const double molecules = static_cast<double>(box.x.size()) / 3;

  double first = 0, drift = 0;
  for (int step = 0; step <= 400; ++step) {
    const double other_energy = water::advance(box, pair_forces);
    if (step % 50 != 0) continue;
    const double pairs = pair_forces.energy(box) / molecules;
    const double total = pairs + other_energy / molecules;
    if (step == 0) first = total;
    drift = std::max(drift, std::abs(total - first));
    std::printf("step %3d  kJ/mol a molecule: pairs %8.3f, total %8.3f\n", step, pairs, total);
  }
  return drift < 0.1 ? 0 : 1;
}
