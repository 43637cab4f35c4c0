// Each rank brings two points. They are shared out, and each rank prints the ids of its pairs.
#include <iostream>
#include <nearcell/mpi.hpp>
#include <vector>

void search(int rank) {
  const std::vector<std::array<double, 3>> x = {{2.0 * rank, 0, 0}, {2.0 * rank, 2, 0}};
  const std::vector<std::int64_t> ids = {2 * rank, 2 * rank + 1};
  const nearcell::Cell cell{10, 10, 10};

  nearcell::mpi::Searcher searcher(MPI_COMM_WORLD);
  nearcell::mpi::Share share;
  searcher.distribute(nearcell::Points(x).with_ids(ids), {.cell = cell, .radius = 2.8}, share);

  nearcell::NeighborList list;
  searcher.within(share.points(), 2.8, {.cell = cell}, list);
  for (std::size_t i = 0; i < list.size(); ++i) {
    for (const int j : list[i]) std::cout << searcher.ids()[i] << '-' << searcher.ids()[j] << '\n';
  }
}

int main(int argc, char** argv) {
  int rank = 0, provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  search(rank);
  MPI_Finalize();
}
