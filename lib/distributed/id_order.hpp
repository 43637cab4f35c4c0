// The order of a rank's own points and its halo by their ids.
//
// A search in that order ranks and halves its rows as one process would. The halo holds plain
// copies, never shifted ones, and the search has the whole periodic cell, so the distance formula
// sees the same numbers too.
#pragma once

#include "parallel/key_order.hpp"

namespace nearcell::mpi {

class IdOrder {
 public:
  /// `order` lists some of `own`, by ascending id. Throws InputError if two points have one id.
  void merge(std::span<const std::int64_t> own, std::span<const std::uint32_t> order,
             std::span<const std::int64_t> halo, Team& team);

  /// By ascending id.
  [[nodiscard]] std::span<const std::uint32_t> local_indices() const { return local_indices_; }
  /// Where each of those is among them.
  [[nodiscard]] const std::uint32_t* ranks() const { return ranks_.data(); }

 private:
  KeyOrder halo_order_;
  std::span<const std::uint32_t> local_indices_;
  Buffer<std::uint32_t> memory_;
  Buffer<std::uint32_t> ranks_;
};

}  // namespace nearcell::mpi
