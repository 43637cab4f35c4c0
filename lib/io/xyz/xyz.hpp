// Writes extended XYZ.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "io/output/output.hpp"
#include "nearcell/cell.hpp"

namespace nearcell::io {

/// One frame, periodic if it has a cell. Every number reads back exactly.
void write_xyz(OutputFile& file, std::span<const std::array<double, 3>> points,
               const std::optional<Cell>& cell);

}  // namespace nearcell::io
