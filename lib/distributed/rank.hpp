#pragma once

#include <optional>

#include "api/engine.hpp"
#include "distributed/group.hpp"

namespace nearcell::mpi {

/// What all parts of a Searcher work with: the other ranks, and this one's threads and engine.
class Rank {
 public:
  Rank(MPI_Comm communicator, const Settings& settings, std::size_t largest_message)
      : group(communicator, largest_message) {
    group.agree([&] { engine_.emplace(group.own_share_of(settings)); });
  }

  Engine& engine() { return *engine_; }
  [[nodiscard]] const kernels::Kernels& kernels() const { return engine_->kernels; }

  /// For light work on so many points.
  Team& team(std::size_t points) { return engine_->team.assemble(points); }

  Group group;

 private:
  std::optional<Engine> engine_;
};

}  // namespace nearcell::mpi
