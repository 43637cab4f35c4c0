// The comment line of an XYZ frame, which in extended XYZ describes the cell and the columns.
#pragma once

#include <optional>
#include <string_view>

#include "io/frames.hpp"
#include "io/text/columns.hpp"

namespace nearcell::io {

struct XyzHeader {
  FrameCell cell;
  std::optional<Columns> columns;  ///< Only extended XYZ names them.
};

/// Throws BadLine if Properties is broken.
XyzHeader parse_xyz_header(std::string_view line, std::size_t line_number);

}  // namespace nearcell::io
