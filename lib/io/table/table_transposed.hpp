// Tables with a point in each column.
#pragma once

#include "io/readers.hpp"
#include "io/text/scanner.hpp"

namespace nearcell::io {

/// Each row holds one coordinate of every point, perhaps after a label. ReadOptions::columns
/// chooses among the rows. Throws BadLine.
PendingFrame read_transposed_table(Scanner& scanner, const Source& source);

}  // namespace nearcell::io
