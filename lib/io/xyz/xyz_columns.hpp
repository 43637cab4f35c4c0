// The columns of plain XYZ, which has no line to name them.
#pragma once

#include <vector>

#include "io/readers.hpp"
#include "io/text/columns.hpp"

namespace nearcell::io {

/// `atoms` are a frame's first lines, at least one and all of one width. Throws BadLine, with the
/// option that settles it, if they may hold something other than a label and then x, y and z.
Columns plain_xyz_columns(const std::vector<Fields>& atoms, const Source& source);

}  // namespace nearcell::io
