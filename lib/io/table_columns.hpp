// Decides which columns of a table are the coordinates, and refuses to guess where it could be
// wrong.
#pragma once

#include "io/columns.hpp"
#include "io/readers.hpp"
#include "io/table_sample.hpp"

namespace nearcell::io {

/// Throws a FileError that names the option which would settle a doubt.
Columns choose_columns(const TableSample& table, const Source& source);

/// A point, a comma, or 0 if the sample has only whole numbers.
char choose_decimal_mark(const TableSample& table, const Columns& columns, const Source& source);

}  // namespace nearcell::io
