// A program that holds LAMMPS, and runs a script on nearcell's lists. Usage: host_lammps SCRIPT
#include <library.h>

#include <nearcell/lammps.hpp>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  void* lmp = lammps_open_no_mpi(0, nullptr, nullptr);
  nearcell::lammps::attach(*static_cast<LAMMPS_NS::LAMMPS*>(lmp));
  lammps_file(lmp, argv[1]);
  lammps_close(lmp);
  lammps_mpi_finalize();
}
