// An atom has few partners and many neighbours, so this looks up each partner in the row, and
// never reads the other entries. nearcell's Exclusions would not do: they drop the nearest image,
// whereas LAMMPS means every image within half a box, and mostly wants it tagged.
#include "adapters/lammps/special_bonds.hpp"

#include <algorithm>

namespace nearcell::lammps {

namespace {

using LAMMPS_NS::Atom;
using LAMMPS_NS::tagint;

// The values of Neighbor::special_flag. Any other means that the pair style scales the pair.
constexpr int kWeightZero = 0;
constexpr int kWeightOne = 1;

/// The first of the local copies of an atom, which Atom::sametag chains together, or -1.
int first_copy(Atom& atom, tagint id) {
  // delete_atoms can leave the IDs of deleted partners behind, beyond the end of the map.
  if (atom.map_style == Atom::MAP_ARRAY && id > atom.map_tag_max) return -1;
  return atom.map(id);
}

/// Level 1, 2 or 3 is a 1-2, 1-3 or 1-4 partner.
void apply_to_partner(const LAMMPS_NS::LAMMPS& lmp, LAMMPS_NS::NeighList& list, int i, tagint id,
                      int level) {
  Atom& atom = *lmp.atom;
  int* const row = list.firstneigh[i];
  for (int j = first_copy(atom, id); j >= 0; j = atom.sametag[j]) {
    const double* from = atom.x[i];
    const double* to = atom.x[j];
    if (lmp.domain->minimum_image_check(to[0] - from[0], to[1] - from[1], to[2] - from[2]) != 0)
      continue;

    int* const end = row + list.numneigh[i];
    int* const entry =
        std::partition_point(row, end, [j](int other) { return (other & NEIGHMASK) < j; });
    if (entry == end || *entry != j) continue;

    if (lmp.neighbor->special_flag[level] == kWeightZero) {
      std::copy(entry + 1, end, entry);
      --list.numneigh[i];
    } else {
      *entry |= level << SBBITS;
    }
  }
}

}  // namespace

void apply_special_bonds(const LAMMPS_NS::LAMMPS& lmp, LAMMPS_NS::NeighList& list) {
  if (lmp.atom->molecular == Atom::ATOMIC) return;
  for (int i = 0; i < list.inum; ++i) {
    const tagint* const partners = lmp.atom->special[i];
    const tagint* partner = partners;
    for (int level = 1; level <= 3; ++level) {
      const bool is_plain = lmp.neighbor->special_flag[level] == kWeightOne;
      for (; partner < partners + lmp.atom->nspecial[i][level - 1]; ++partner) {
        // If a partner is listed twice, its closest relation counts.
        if (!is_plain && std::find(partners, partner, *partner) == partner)
          apply_to_partner(lmp, list, i, *partner, level);
      }
    }
  }
}

}  // namespace nearcell::lammps
