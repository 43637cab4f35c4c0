// Which columns of a LAMMPS data file's Atoms section hold the type and the position.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/readers.hpp"
#include "io/text/columns.hpp"

namespace nearcell::io {

/// What the file says before its atoms.
struct AtomStyleHints {
  std::string title;
  std::string comment;  ///< On the line "Atoms", from its #.
  std::size_t types = SIZE_MAX;
  bool has_bonds = false;
};

/// `atoms` are the section's first lines, at least one and all of one width. Throws BadLine, with
/// the option that settles it, if the style is unknown or in doubt.
Columns atom_columns(const std::vector<Fields>& atoms, const AtomStyleHints& hints,
                     const Source& source);

}  // namespace nearcell::io
