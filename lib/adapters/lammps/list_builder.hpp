// Searches LAMMPS's atoms, and fills a LAMMPS list with the rows.
#pragma once

#include <cstdint>
#include <vector>

#include "adapters/lammps/list_kind.hpp"
#include "base/buffer.hpp"
#include "nearcell/search.hpp"

namespace nearcell::lammps {

/// Holds for the cutoffs and the thread count that LAMMPS has when it is made.
class ListBuilder {
 public:
  explicit ListBuilder(const LAMMPS_NS::LAMMPS& lmp);

  /// The rows go into `entries`, which must last as long as LAMMPS reads `list`.
  void build(ListKind kind, Buffer<int>& entries, LAMMPS_NS::NeighList& list);

 private:
  Points atoms(ListKind kind);

  const LAMMPS_NS::LAMMPS& lmp_;
  Cutoff cutoff_;
  Searcher searcher_;
  NeighborList rows_;
  std::vector<std::int64_t> ids_;
};

}  // namespace nearcell::lammps
