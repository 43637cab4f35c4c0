// The snippets of force-loop.md that the three simulations do not have, on a cubic lattice of 64
// points.
#include <cmath>
#include <iostream>
#include <nearcell/nearcell.hpp>
#include <vector>

using Positions = std::vector<nearcell::Vector<double>>;

/// Counts the pairs of spheres that overlap, from the ends that are owned.
double contacts(const Positions& x, std::size_t owned) {
  const std::vector<double> radii(x.size(), 0.6);
  nearcell::PairLoop<float> loop(nearcell::Cutoff::sum_of_radii(), 0.1);
  loop.update(nearcell::Points(x).with_radii(radii).with_owned(owned));
  double count = 0;
  loop.run([](nearcell::Pair<float>, float& one) { one = 1; }, nearcell::sum(count));
  return count;
}

/// The xy part of the virial of springs between near points, in a cell that is being sheared.
double shear_virial(const Positions& x, double side, double strain) {
  nearcell::PairLoop<double> loop(1.1, 0.2);
  const double tilt = side * (strain - std::round(strain));
  const auto cell = nearcell::Cell::from_vectors({side, 0, 0}, {tilt, side, 0}, {0, 0, side});
  loop.update(x, {.cell = cell});
  double virial = 0;
  loop.run([](nearcell::Pair<double> pair, double& xy) { xy = pair.d[0] * pair.d[1] / 2; },
           nearcell::sum(virial));
  return virial;
}

int main() {
  Positions x;
  for (const double c : {0, 1, 2, 3}) {
    for (const double b : {0, 1, 2, 3}) {
      for (const double a : {0, 1, 2, 3}) x.push_back({a, b, c});
    }
  }
  // 16 springs cross the sheared face, and each leans by a quarter.
  std::cout << contacts(x, 32) << ' ' << shear_virial(x, 4, 1.0625) << '\n';
}
