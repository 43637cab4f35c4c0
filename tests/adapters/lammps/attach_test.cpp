// A host that embeds LAMMPS through its library interface. CTest checks what it prints.
#include <library.h>

#include <cstdio>

#include "nearcell/errors.hpp"
#include "nearcell/lammps.hpp"

int main() {
  void* handle = lammps_open_no_mpi(0, nullptr, nullptr);
  auto& lmp = *static_cast<LAMMPS_NS::LAMMPS*>(handle);
  nearcell::lammps::attach(lmp);
  nearcell::lammps::attach(lmp);  // Once more does no harm.
  lammps_commands_string(handle, R"(
lattice sc 1
region cell block 0 4 0 4 0 4
create_box 1 cell
create_atoms 1 box
mass 1 1
pair_style zero 1.5
pair_coeff * *
run 0
)");
  try {
    nearcell::lammps::attach(lmp);
  } catch (const nearcell::InputError& error) {
    std::printf("refused: %s\n", error.what());
  }
  lammps_close(handle);
  lammps_mpi_finalize();
}
