// The cell and the units that i-PI writes in the comment of an XYZ frame or the title of a PDB one.
#pragma once

#include <optional>
#include <string_view>

#include "io/frames.hpp"

namespace nearcell::io {

/// What turns a length of the cell into the unit of the positions, by tags such as cell{angstrom}
/// and positions{atomic_unit}. Throws BadLine if those leave it unknown.
double ipi_cell_scale(std::string_view comment, std::string_view default_unit);

/// In the unit of the positions, or nothing if there is no CELL(abcABC), CELL(H) or CELL(GENH).
/// Throws BadLine.
std::optional<FrameCell> ipi_cell(std::string_view comment);

}  // namespace nearcell::io
