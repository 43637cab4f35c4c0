// Applies special_bonds to a finished list.
#pragma once

#include "adapters/lammps/lammps_headers.hpp"

namespace nearcell::lammps {

/// Drops or tags the entries of 1-2, 1-3 and 1-4 partners, in place. Rows must ascend by index.
void apply_special_bonds(const LAMMPS_NS::LAMMPS& lmp, LAMMPS_NS::NeighList& list);

}  // namespace nearcell::lammps
