// What the opaque handles hold.
#pragma once

#include "adapters/c/boundary.hpp"
#include "nearcell/errors.hpp"
#include "nearcell/grid.hpp"
#include "nearcell/nearcell.h"
#include "nearcell/search.hpp"
#include "nearcell/verlet.hpp"
#include "nearcell/verlet_rows.hpp"

struct nearcell_exclusions {
  nearcell::Exclusions exclusions;
};

struct nearcell_searcher {
  nearcell::Searcher searcher;
};

struct nearcell_neighbor_list {
  nearcell::NeighborList list;
  /// If not null, the handle stands for the padded list of this, and `list` is unused.
  nearcell::VerletList* verlet = nullptr;
};

struct nearcell_csr_list {
  nearcell::CsrList list;
};

struct nearcell_nearest_list {
  nearcell::NearestList list;
};

struct nearcell_verlet_list {
  nearcell::VerletList verlet;
  nearcell_neighbor_list padded{{}, &verlet};
};

struct nearcell_verlet_rows {
  nearcell::VerletRows rows;
};

struct nearcell_grid {
  nearcell::Grid grid;
};

namespace nearcell::c {

/// Calls `search` with the list in `handle`. The list is empty after a failure, also one that came
/// before the search began.
template <class Handle, class Search>
nearcell_status fill(Handle* handle, const Search& search) noexcept {
  return guarded([&] {
    auto& list = required(handle, "list").list;
    if constexpr (requires { handle->verlet; }) {
      if (handle->verlet != nullptr)
        throw InputError("'list' is the padded list of a Verlet list, which no search may fill");
    }
    try {
      search(list);
    } catch (...) {
      list = decltype(handle->list)();
      throw;
    }
  });
}

}  // namespace nearcell::c
