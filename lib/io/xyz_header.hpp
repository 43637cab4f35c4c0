// The comment line of an XYZ frame, which in extended XYZ describes the cell and the columns.
#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "io/text.hpp"
#include "nearcell/cell.hpp"

namespace nearcell::io {

struct XyzHeader {
  std::optional<Cell> cell;
  std::array<bool, 3> periodic{};
  std::size_t x_column = 1;
  std::optional<std::size_t> columns;  ///< Plain XYZ may have any number after z.
};

/// Reads the reader's current line. Free text gives the defaults.
XyzHeader parse_xyz_header(const LineReader& reader);

}  // namespace nearcell::io
