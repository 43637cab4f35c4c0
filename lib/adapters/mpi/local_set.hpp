// A rank's own points and its halo, merged in the order of their ids.
//
// A search on that set ranks and halves its rows as one process would. The halo holds plain copies,
// never shifted ones, and the search has the whole periodic cell, so the contract's formula sees
// the same numbers too.
#pragma once

#include "adapters/mpi/point_store.hpp"

namespace nearcell::mpi {

class LocalSet {
 public:
  /// `order` lists some of `own`, by ascending id. Throws InputError if two points have one id.
  void merge(const Points& own, std::span<const std::uint32_t> order, const Points& halo,
             Team& team);

  [[nodiscard]] const Points& points() const { return store_.points(); }
  /// The local index of each of points().
  [[nodiscard]] const std::uint32_t* local_indices() const { return local_indices_.data(); }
  /// Where each of the own points that were listed is among points().
  [[nodiscard]] const std::uint32_t* places() const { return places_.data(); }

 private:
  KeyOrder halo_order_;
  Buffer<std::uint32_t> local_indices_;
  Buffer<std::uint32_t> places_;
  PointStore store_;
};

}  // namespace nearcell::mpi
