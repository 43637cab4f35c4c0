#include "adapters/lammps/list_builder.hpp"

#include <algorithm>
#include <cstddef>

#include "adapters/lammps/special_bonds.hpp"
#include "base/buffer.hpp"

namespace nearcell::lammps {

namespace {

/// LAMMPS's own squares, so that a pair at the cutoff falls on the same side.
Cutoff cutoff_of(const LAMMPS_NS::Neighbor& neighbor, int types) {
  // Types count from 1. An unused type 0, a copy of type 1, lets the search read them as they are.
  std::vector<double> squares;
  for (int i = 0; i <= types; ++i) {
    for (int j = 0; j <= types; ++j)
      squares.push_back(neighbor.cutneighsq[std::max(i, 1)][std::max(j, 1)]);
  }
  const double radius = neighbor.cutneighmax;
  const bool is_uniform = std::all_of(squares.begin(), squares.end(),
                                      [&](double square) { return square == radius * radius; });
  return is_uniform ? Cutoff(radius) : Cutoff::by_type_squared(squares);
}

/// LAMMPS's threads are OpenMP's, and the ranks of a node share its other CPUs.
Settings settings_for(int threads) {
  const auto names = executor_names();
  const bool has_openmp = std::find(names.begin(), names.end(), "openmp") != names.end();
  return {.threads = threads, .executor = threads == 1 ? "serial" : has_openmp ? "openmp" : ""};
}

/// Copies the rows into the order in which a pair style reads them. Left where the search put them,
/// each would cost a cache miss at every step, and one step's misses outweigh the whole copy. A
/// CsrList has this order too, but takes longer to make.
void lay_out(const NeighborList& rows, Buffer<int>& entries, LAMMPS_NS::NeighList& list) {
  constexpr int kRowsAhead = 8;
  constexpr std::size_t kEntriesInLine = 64 / sizeof(int);
  const int size = static_cast<int>(rows.size());
  entries.reserve(rows.entries());
  int* next = entries.data();
  for (int i = 0; i < size; ++i) {
    const auto later = rows[std::min(i + kRowsAhead, size - 1)];
    for (std::size_t k = 0; k < later.size(); k += kEntriesInLine) prefetch(&later[k]);
    list.ilist[i] = i;
    list.firstneigh[i] = next;
    list.numneigh[i] = static_cast<int>(rows[i].size());
    next = std::copy(rows[i].begin(), rows[i].end(), next);
  }
  list.inum = size;
  list.gnum = 0;
}

}  // namespace

ListBuilder::ListBuilder(const LAMMPS_NS::LAMMPS& lmp)
    : lmp_(lmp),
      cutoff_(cutoff_of(*lmp.neighbor, lmp.atom->ntypes)),
      searcher_(settings_for(lmp.comm->nthreads)) {}

Points ListBuilder::atoms(ListKind kind) {
  const LAMMPS_NS::Atom& atom = *lmp_.atom;
  const std::size_t size = atom.nlocal + atom.nghost;
  // The periodic images are among the ghosts, so space is open. In 2-D, too, LAMMPS measures z.
  Points points = Points::interleaved(size > 0 ? atom.x[0] : nullptr, size).with_owned(atom.nlocal);
  if (cutoff_.rule() == Cutoff::Rule::kTypes) points = points.with_types({atom.type, size});
  if (kind == ListKind::kHalfNewtonOn) {
    ids_.assign(atom.tag, atom.tag + size);
    points = points.with_ids(ids_);
  }
  return points;
}

void ListBuilder::build(ListKind kind, Buffer<int>& entries, LAMMPS_NS::NeighList& list) {
  searcher_.within(atoms(kind), cutoff_,
                   {.half = kind == ListKind::kHalfNewtonOff,
                    .half_by_id = kind == ListKind::kHalfNewtonOn,
                    .inclusive = true},
                   rows_);
  list.grow(lmp_.atom->nlocal, lmp_.atom->nlocal + lmp_.atom->nghost);
  lay_out(rows_, entries, list);
  apply_special_bonds(lmp_, list);
}

}  // namespace nearcell::lammps
