// The Lennard-Jones energy of a cubic lattice as it expands. The searcher and the list keep their
// buffers from one step to the next.
#include <cmath>
#include <iostream>
#include <nearcell/nearcell.hpp>
#include <vector>

int main() {
  constexpr int kSide = 10;
  std::vector<std::array<double, 3>> points(kSide * kSide * kSide);
  nearcell::Searcher searcher({.threads = 2});
  nearcell::NeighborList list;

  for (const double spacing : {1.1, 1.2}) {
    for (int i = 0; i < std::ssize(points); ++i) {
      const std::array site = {i % kSide, i / kSide % kSide, i / kSide / kSide};
      points[i] = {site[0] * spacing, site[1] * spacing, site[2] * spacing};
    }
    const nearcell::Cell cell{kSide * spacing, kSide * spacing, kSide * spacing};
    searcher.within(points, 1.6, {.cell = cell, .half = true, .distances = true}, list);

    double energy = 0;
    for (std::size_t i = 0; i < list.size(); ++i) {
      for (const double r : list.distances(i)) energy += 4 * (std::pow(r, -12) - std::pow(r, -6));
    }
    std::cout << "spacing " << spacing << ": " << list.entries() << " pairs, energy " << energy
              << '\n';
  }
}
