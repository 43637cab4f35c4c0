// Decides which columns of a table are the coordinates, and refuses to guess where it could be
// wrong.
#pragma once

#include <optional>

#include "io/readers.hpp"
#include "io/table/table_sample.hpp"
#include "io/text/columns.hpp"

namespace nearcell::io {

struct TableLayout {
  Columns columns;
  std::size_t frame_column = kNoColumn;  ///< Its values divide the rows into frames.

  // Doubts that only the whole table can confirm, each with the error that it would then be.

  /// Confirmed if every x is a whole number, as ids and types are.
  std::optional<FileError> x_may_be_ids;
  /// Confirmed if the first row's value in `time_column` recurs, but not in every row.
  std::optional<FileError> may_have_frames;
  std::size_t time_column = kNoColumn;
};

/// Throws a FileError that names the option which would settle a doubt.
TableLayout choose_layout(const TableSample& table, const Source& source);

/// A point, a comma, or 0 if the sample has only whole numbers.
char choose_decimal_mark(const TableSample& table, const Columns& columns, const Source& source);

}  // namespace nearcell::io
