// The parts from which the tests put their input scripts together.
#pragma once

#include <string>

namespace nearcell::test {

/// Prints every digit. The norm of the forces shows errors that cancel in the energy.
inline std::string run(int steps, const std::string& more_columns = "") {
  return "thermo_style custom step temp pe evdwl ecoul press pxy vol fnorm " + more_columns +
         "\nthermo_modify format float %.17g\nthermo 10\nrun " + std::to_string(steps) + "\n";
}

/// A hot Lennard-Jones crystal of 864 atoms and two types. `before` comes before the box.
inline std::string melt(const std::string& before = "",
                        const std::string& region = "block 0 6 0 6 0 6") {
  return before + "\nlattice fcc 0.85\nregion cell " + region + R"(
create_box 2 cell
create_atoms 1 box basis 2 2
mass * 1
velocity all create 2.5 4711 loop geom
pair_style lj/cut 2.5
pair_coeff * * 1 1
neigh_modify delay 0
fix move all nve
)";
}

/// A warm crystal in metal units.
inline std::string crystal(const std::string& lattice, const std::string& potential) {
  return "units metal\nlattice " + lattice + R"(
region cell block 0 4 0 4 0 4
create_box 1 cell
create_atoms 1 box
mass 1 40
)" + potential +
         R"(
velocity all create 2000 4711 loop geom
neighbor 0.4 bin
neigh_modify delay 0
fix move all nve
)";
}

/// LAMMPS's solvated peptide, with 1-2, 1-3 and 1-4 partners.
inline std::string peptide(const std::string& electrostatics) {
  return R"(
units real
atom_style full
bond_style harmonic
angle_style charmm
dihedral_style charmm
improper_style harmonic
)" + electrostatics +
         R"(
read_data ${data}/examples/peptide/data.peptide
neighbor 0.6 bin
neigh_modify delay 0
timestep 1
fix move all nve
)";
}

/// A net of bonds in a box smaller than the cutoff, so that an atom sees several images of each
/// partner, and of itself.
inline std::string small_net() {
  return R"(
atom_style bond
lattice sc 0.7
region cell block 0 2 0 3 0 5
create_box 1 cell bond/types 1 extra/bond/per/atom 8 extra/special/per/atom 60
create_atoms 1 box
mass 1 1
displace_atoms all random 0.08 0.08 0.08 4711
velocity all create 1 4711 loop geom
pair_style lj/cut 2.5
pair_coeff * * 1 0.8
bond_style zero
bond_coeff *
create_bonds single/bond 1 1 3
create_bonds single/bond 1 3 4
create_bonds single/bond 1 4 10
create_bonds single/bond 1 10 16
create_bonds single/bond 1 1 25
neigh_modify delay 0
fix move all nve
)";
}

}  // namespace nearcell::test
