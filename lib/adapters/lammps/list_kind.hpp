// Decides which lists nearcell can build exactly.
#pragma once

#include <string_view>
#include <variant>

#include "adapters/lammps/lammps_headers.hpp"

namespace nearcell::lammps {

enum class ListKind {
  kFull,
  kHalfNewtonOff,  ///< A pair with a ghost is on both of its ranks.
  kHalfNewtonOn,   ///< It is on one of them.
};

/// The kind of the list, or else why it stays with LAMMPS. `features` has the NP_ bits of the
/// builder that LAMMPS chose for it. Every rank gets the same answer.
std::variant<ListKind, std::string_view> classify(const LAMMPS_NS::LAMMPS& lmp,
                                                  const LAMMPS_NS::NeighList& list, int features);

}  // namespace nearcell::lammps
