// nearcell-lmp: LAMMPS, with its usual arguments, on nearcell's neighbour lists.
#include <mpi.h>

#include <cstdio>
#include <exception>

#include "adapters/lammps/lammps_headers.hpp"
#include "nearcell/lammps.hpp"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  try {
    LAMMPS_NS::LAMMPS lmp(argc, argv, MPI_COMM_WORLD);
    nearcell::lammps::attach(lmp);
    lmp.input->file();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "nearcell-lmp: %s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  LAMMPS_NS::Python::finalize();
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
}
