// Lets nearcell build the neighbour lists of a LAMMPS instance.
#pragma once

namespace LAMMPS_NS {
class LAMMPS;
}

namespace nearcell::lammps {

/// From now on nearcell builds each list of `lmp` that it can build exactly, also after `clear`.
/// Call it on every rank before the box is defined, or it throws InputError.
void attach(LAMMPS_NS::LAMMPS& lmp);

}  // namespace nearcell::lammps
