#include "adapters/lammps/list_kind.hpp"

#include <cstddef>
#include <cstring>

namespace nearcell::lammps {

namespace {

using namespace LAMMPS_NS::NeighConst;
using LAMMPS_NS::Atom;

/// A builder with any other feature does something that a plain search does not.
constexpr int kPlainFeatures = NP_NSQ | NP_BIN | NP_HALF | NP_FULL | NP_ORTHO | NP_TRI |
                               NP_ATOMONLY | NP_MOLONLY | NP_NEWTON | NP_NEWTOFF;

/// Only the request and the builder know of a list's own cutoff, and LAMMPS installs the header of
/// neither. So this reads the first members of the builder, and trusts them only if the first is
/// what it should be.
bool uses_pair_cutoffs(const LAMMPS_NS::NeighList& list) {
  struct {
    int style;
    const void* bins;
    const void* stencil;
    LAMMPS_NS::bigint last_build;
    double own_cutoff;
  } builder{};
  std::memcpy(&builder, reinterpret_cast<const std::byte*>(list.np) + sizeof(LAMMPS_NS::Pointers),
              sizeof(builder));
  return builder.style == list.pair_method && builder.own_cutoff == 0;
}

}  // namespace

std::variant<ListKind, std::string_view> classify(const LAMMPS_NS::LAMMPS& lmp,
                                                  const LAMMPS_NS::NeighList& list, int features) {
  const auto has = [&](int bits) { return (features & bits) != 0; };

  if (has(NP_COPY | NP_SKIP | NP_HALF_FULL)) return "it is derived from another list";
  if (list.occasional != 0) return "it is occasional";
  if (has(NP_GHOST)) return "it has rows for ghosts";
  if (has(NP_SIZE) || list.history != 0) return "it is granular";
  if (has(NP_RESPA)) return "it has rRESPA levels";
  if (has(NP_OMP | NP_INTEL)) return "it belongs to an accelerator package";
  // In these modes a rank may lack the ghost of a pair that the ids would give to it.
  if (has(NP_MULTI | NP_MULTI_OLD) || lmp.comm->mode != LAMMPS_NS::Comm::SINGLE)
    return "the neighbor style or the communication mode is multi";
  // Both `neigh_modify include` and `comm_modify group` need this.
  if (lmp.atom->firstgroupname != nullptr) return "atom_modify first is in use";
  if (has(~kPlainFeatures) || !has(NP_HALF | NP_FULL)) return "it is of a special kind";
  if (!uses_pair_cutoffs(list)) return "it has its own cutoff";
  if (lmp.neighbor->exclude != 0) return "neigh_modify exclude is in use";
  if (lmp.atom->molecular == Atom::TEMPLATE) return "bonds come from molecule templates";

  if (has(NP_FULL)) return ListKind::kFull;
  if (has(NP_NEWTOFF)) return ListKind::kHalfNewtonOff;
  if (lmp.atom->tag_enable == 0) return "newton is on and atoms have no IDs";
  return ListKind::kHalfNewtonOn;
}

}  // namespace nearcell::lammps
