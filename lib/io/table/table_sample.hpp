// The first rows of a table, and what they show of its shape: the delimiter, the header, and where
// the data starts.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/text.hpp"

namespace nearcell::io {

struct TableSample {
  char delimiter = 0;
  std::size_t first_line = 0;  ///< The number of the first line of data.
  std::vector<Fields> rows;    ///< Those from there on that hold numbers.
  std::size_t width = 0;       ///< The number of cells that most rows have.
  std::vector<bool> numeric;   ///< For each of those columns, whether it holds numbers.

  Fields header;  ///< Empty if there is none.
  std::size_t header_line = 0;
  Fields last_comment;               ///< The words of the last one above the data.
  std::size_t empty_rows_above = 0;  ///< Rows of empty cells straight above the data.
  /// The number of points, where a line above the data holds nothing else.
  std::optional<std::size_t> stated_count;
};

/// `text` is whole lines from the start of the file, and the result refers to it. A line that holds
/// all of `wanted_names` is a header. There are no rows if the text holds no table of numbers.
TableSample sample_table(std::string_view text, const std::vector<std::string>& wanted_names);

}  // namespace nearcell::io
