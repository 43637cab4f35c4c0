// Searches LAMMPS's atoms, and points a LAMMPS list at the rows.
#pragma once

#include <cstdint>
#include <vector>

#include "adapters/lammps/list_kind.hpp"
#include "nearcell/search.hpp"

namespace nearcell::lammps {

/// Holds for the cutoffs and the thread count that LAMMPS has when it is made.
class ListBuilder {
 public:
  explicit ListBuilder(const LAMMPS_NS::LAMMPS& lmp);

  /// The entries stay in `rows`, which must last as long as LAMMPS reads `list`.
  void build(ListKind kind, NeighborList& rows, LAMMPS_NS::NeighList& list);

 private:
  Points atoms(ListKind kind);

  const LAMMPS_NS::LAMMPS& lmp_;
  Cutoff cutoff_;
  Searcher searcher_;
  std::vector<std::int64_t> ids_;
};

}  // namespace nearcell::lammps
