// Puts a NearcellNeighbor in the place of LAMMPS's own Neighbor, and keeps it there.
//
// `clear` makes a new Neighbor and cannot be hooked. But no list is built without a box, and the
// commands that define one are looked up in a table that outlives `clear`. So those do the swap.
#include <array>
#include <cstddef>
#include <typeinfo>
#include <utility>

#include "adapters/lammps/nearcell_neighbor.hpp"
#include "nearcell/errors.hpp"
#include "nearcell/lammps.hpp"

namespace nearcell::lammps {

namespace {

using LAMMPS_NS::LAMMPS;

constexpr std::array kBoxCommands{"create_box", "read_data", "read_restart"};

void replace_neighbor(LAMMPS& lmp) {
  LAMMPS_NS::Neighbor& neighbor = *lmp.neighbor;
  // Any other is nearcell's already, or that of KOKKOS, whose lists may be in device memory.
  if (typeid(neighbor) != typeid(LAMMPS_NS::Neighbor)) return;
  delete std::exchange(lmp.neighbor, new NearcellNeighbor(std::move(neighbor)));
}

template <std::size_t Command>
void hook(LAMMPS& lmp) {
  auto& creator = lmp.input->command_map->at(kBoxCommands[Command]);
  static const auto original = creator;  // The same function for every instance.
  creator = [](LAMMPS* instance) {
    replace_neighbor(*instance);
    return original(instance);
  };
  if constexpr (Command + 1 < kBoxCommands.size()) hook<Command + 1>(lmp);
}

}  // namespace

void attach(LAMMPS& lmp) {
  if (lmp.domain->box_exist != 0)
    throw InputError("nearcell must be attached before LAMMPS defines its box");
  hook<0>(lmp);
}

}  // namespace nearcell::lammps
