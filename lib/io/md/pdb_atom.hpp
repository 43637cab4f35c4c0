// One ATOM or HETATM record of a PDB file.
#pragma once

#include <string_view>

#include "io/text/records.hpp"

namespace nearcell::io {

/// The format counts columns from 1, and includes the last.
inline std::string_view pdb_columns(std::string_view line, std::size_t first, std::size_t last) {
  return fixed_field(line, first - 1, last - first + 1);
}

/// Throws BadLine.
Record parse_pdb_atom(std::string_view line, const ReadOptions& options);

}  // namespace nearcell::io
