// The comment line of an XYZ frame, which in extended XYZ describes the cell and the columns.
#pragma once

#include <string_view>

#include "io/columns.hpp"
#include "io/frames.hpp"

namespace nearcell::io {

struct XyzHeader {
  FrameCell cell;
  /// Plain XYZ has a label and a position, and then any number of other columns.
  Columns columns = {.axes = {1, 2, 3}, .type = 0, .least = 4};
};

/// Free text gives the defaults. Throws BadLine.
XyzHeader parse_xyz_header(std::string_view line);

}  // namespace nearcell::io
