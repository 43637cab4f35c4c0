// lennard_jones.cpp on MPI ranks and OpenMP threads. The program decomposes the crystal into slabs
// itself. Between rebuilds it reuses the halo plan to pass positions.
#include <cmath>
#include <cstdio>
#include <nearcell/mpi.hpp>
#include <random>
#include <vector>

using Vector = std::array<double, 3>;

constexpr int kCells = 9;
constexpr double kSide = kCells * 1.6796;
constexpr double kCutoff = 2.5;
constexpr double kSkin = 0.3;
constexpr double kStep = 0.004;

double over_ranks(double value, MPI_Op operation) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, operation, MPI_COMM_WORLD);
  return value;
}

/// On a full list, each thread writes only the forces of its own rows. `x` includes the halo.
double interact(const std::vector<Vector>& x, const nearcell::NeighborList& list,
                std::vector<Vector>& forces) {
  const double at_cutoff = 4 * (std::pow(kCutoff, -12) - std::pow(kCutoff, -6));
  double energy = 0;
  forces.assign(list.size(), {});
#pragma omp parallel for reduction(+ : energy)
  for (std::size_t i = 0; i < list.size(); ++i) {
    const auto shifts = list.shifts(i);
    for (std::size_t k = 0; k < list[i].size(); ++k) {
      const nearcell::Shift shift = shifts[k];
      Vector d;
      for (int c = 0; c < 3; ++c) d[c] = x[list[i][k]][c] - x[i][c] + shift[c] * kSide;
      const double r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
      if (r2 >= kCutoff * kCutoff) continue;
      const double r6 = 1 / (r2 * r2 * r2);
      energy += (4 * r6 * (r6 - 1) - at_cutoff) / 2;
      for (int c = 0; c < 3; ++c) forces[i][c] -= 24 * r6 * (2 * r6 - 1) / r2 * d[c];
    }
  }
  return energy;
}

void simulate(int rank, int ranks) {
  std::vector<Vector> x, v, forces;
  std::vector<std::int64_t> ids;
  std::mt19937 random(1);
  const auto draw = [&] { return 4.2 * (std::ldexp(random(), -32) - 0.5); };
  constexpr int kRow = 2 * kCells;
  for (int site = 0; site < kRow * kRow * kRow; ++site) {
    const int a = site % kRow, b = site / kRow % kRow, c = site / kRow / kRow;
    if ((a + b + c) % 2 != 0) continue;
    const Vector velocity = {draw(), draw(), draw()};
    if (c * ranks / kRow != rank) continue;
    x.push_back({a * kSide / kRow, b * kSide / kRow, c * kSide / kRow});
    v.push_back(velocity);
    ids.push_back(site);
  }

  // An atom stays with its rank even if it leaves the slab, which costs only a larger halo.
  const std::size_t owned = ids.size();
  nearcell::mpi::Searcher searcher(MPI_COMM_WORLD, {.executor = "openmp"});
  nearcell::NeighborList list;
  std::vector<Vector> at_rebuild;
  double moved = kSkin;
  for (int step = 0; step <= 1000; ++step) {
    if (over_ranks(moved, MPI_MAX) >= kSkin / 2) {
      x.resize(owned);
      at_rebuild = x;
      searcher.within(nearcell::Points(x).with_ids(ids), kCutoff + kSkin,
                      {.cell = nearcell::Cell{kSide, kSide, kSide}, .shifts = true}, list);
      x.resize(searcher.ids().size());
    }
    searcher.halo().forward(std::span(x).first(owned), std::span(x).subspan(owned));

    double energy = interact(x, list, forces);
    moved = 0;
    for (std::size_t i = 0; i < owned; ++i) {
      Vector away;
      for (int c = 0; c < 3; ++c) {
        if (step > 0) v[i][c] += kStep / 2 * forces[i][c];
        energy += v[i][c] * v[i][c] / 2;
        v[i][c] += kStep / 2 * forces[i][c];
        x[i][c] += kStep * v[i][c];
        away[c] = x[i][c] - at_rebuild[i][c];
      }
      moved = std::max(moved, std::hypot(away[0], away[1], away[2]));
    }
    if (step % 100 != 0) continue;
    energy = over_ranks(energy, MPI_SUM);
    if (rank != 0) continue;
    std::printf("step %4d  energy %.17g  x0 %.17g\n", step, energy,
                x[0][0] - kSide * std::floor(x[0][0] / kSide));
  }
}

int main(int argc, char** argv) {
  int rank = 0, ranks = 1, provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  simulate(rank, ranks);
  MPI_Finalize();
}
