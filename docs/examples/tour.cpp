// The snippets of cpp.md and embedding.md, on a periodic cubic lattice of 64 points.
#include <cmath>
#include <iostream>
#include <nearcell/nearcell.hpp>
#include <stdexcept>
#include <vector>

using Positions = std::vector<std::array<double, 3>>;

void search(const Positions& points, const nearcell::Cell& cell) {
  const auto list = nearcell::within(points, 1.2, {.cell = cell, .distances = true});
  const auto near = nearcell::nearest(points, 6, {.cell = cell}, {.threads = 2});

  // Each half of the lattice as a system of its own.
  const std::vector<std::int64_t> offsets = {0, 32, 64};
  const std::vector<nearcell::Cell> cells(2, {4, 4, 2});
  nearcell::Searcher searcher;
  nearcell::CsrList csr;
  const nearcell::Batch batch = {.points = points, .systems = offsets, .cells = cells};
  searcher.within(batch, 1.2, {.shifts = true}, csr);

  nearcell::Grid grid(points, {.cell = cell, .radius = 1.2});
  grid.rebuild(points, {.cell = cell, .radius = 1.2});  // each step, into the same buffers

  std::cout << list.entries() << ' ' << near.distances(0)[5] << ' ' << csr.entries() << ' '
            << nearcell::within(grid, 1.2).entries() << '\n';
}

void stream(const Positions& points, const nearcell::Cell& cell) {
  nearcell::Stream stream({.memory_limit = 100'000});
  stream.within(points, 1.2, {.cell = cell, .distances = true});
  std::size_t rows = 0;
  for (nearcell::CsrList piece; stream.next(piece);) rows += piece.size();
  if (rows != points.size()) throw std::runtime_error("the pieces are not the whole list");
}

void embed(const Positions& points, const nearcell::Cell& cell) {
  const double cutoff = 1.1, skin = 0.2;
  nearcell::VerletList verlet(cutoff, skin, {.half = true, .shifts = true});
  const nearcell::NeighborList& padded = verlet.update(points, {.cell = cell});  // each step

  const std::vector<double> radii(points.size(), 0.6);
  const auto overlaps = nearcell::within(nearcell::Points(points).with_radii(radii),
                                         nearcell::Cutoff::sum_of_radii(), {.half = true});

  nearcell::Searcher searcher;
  nearcell::NeighborList list;
  const std::vector<std::array<std::int64_t, 2>> pairs = {{0, 1}};
  const nearcell::Exclusions bonds(pairs);  // of std::array<std::int64_t, 2>; make it once
  searcher.within(points, cutoff, {.cell = cell, .exclusions = bonds}, list);

  const auto add_energy = [](const nearcell::Neighborhood& row) {
    double sum = 0;
    for (const double r2 : row.squared_distances) sum += 2 * (std::pow(r2, -6) - std::pow(r2, -3));
    row.add(0, sum);
  };
  std::array<double, 1> energy{};
  searcher.visit(points, 1.5, {.cell = cell}, add_energy, energy);

  std::cout << padded.entries() << ' ' << overlaps.entries() << ' ' << list.entries() << ' '
            << energy[0] << '\n';
}

int main() {
  Positions points;
  for (const double z : {0, 1, 2, 3}) {
    for (const double y : {0, 1, 2, 3}) {
      for (const double x : {0, 1, 2, 3}) points.push_back({x, y, z});
    }
  }
  search(points, {4, 4, 4});
  stream(points, {4, 4, 4});
  embed(points, {4, 4, 4});
}
