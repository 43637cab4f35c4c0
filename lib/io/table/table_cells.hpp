// The cells of one row of a table, and the numbers in them.
#pragma once

#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include "io/frames.hpp"
#include "io/text/text.hpp"

namespace nearcell::io {

/// As a delimiter, any run of spaces and tabs.
inline constexpr char kBlankDelimiter = ' ';

/// Walks the cells of a row. Quotes are as in RFC 4180, and blanks around a cell are dropped.
class CellCursor {
 public:
  CellCursor(std::string_view line, char delimiter)
      : next_(line.data()), end_(line.data() + line.size()), delimiter_(delimiter) {
    skip_blanks();
  }

  [[nodiscard]] bool done() const { return next_ == end_ && !after_delimiter_; }

  /// Without its quotes, but with any doubled ones inside.
  std::string_view take();

  /// Takes the cell only if it is a plain finite number, as nearly all coordinates are.
  bool take_number(double& value) {
    const auto [after, error] = std::from_chars(next_, end_, value);
    if (error != std::errc() || !std::isfinite(value) || !(after == end_ || ends_cell(*after)))
      return false;
    next_ = after;
    pass_delimiter();
    return true;
  }

  /// Whether the line ended between quotes, so that the row goes on in the next.
  [[nodiscard]] bool is_open() const { return is_open_; }

 private:
  [[nodiscard]] bool ends_cell(char c) const {
    return c == delimiter_ || (c == '\t' && delimiter_ == kBlankDelimiter);
  }
  void skip_blanks() {
    while (next_ != end_ && (*next_ == ' ' || (*next_ == '\t' && delimiter_ != '\t'))) ++next_;
  }
  void pass_delimiter() {
    after_delimiter_ = next_ != end_ && delimiter_ != kBlankDelimiter;
    if (next_ != end_) ++next_;
    skip_blanks();
  }

  const char* next_;
  const char* end_;
  char delimiter_;
  bool after_delimiter_ = false;  // Then another cell follows, if only an empty one.
  bool is_open_ = false;
};

/// All cells, but for empty ones at the end.
Fields cells_of(std::string_view line, char delimiter);

/// Whether it starts with one of a spreadsheet's error values, such as #N/A.
bool starts_with_error_value(std::string_view text);

/// Whether a line is neither a comment nor an empty row.
inline bool has_content(std::string_view line, char delimiter) {
  for (std::size_t k = 0; k < line.size(); ++k) {
    const char c = line[k];
    if (is_blank(c) || c == delimiter || c == '"') continue;
    // A spreadsheet's #N/A, or an id such as #12, must not lose its row.
    const bool may_be_cell = delimiter != kBlankDelimiter && k + 1 < line.size() &&
                             !is_blank(line[k + 1]) && line[k + 1] != '#';
    return c != '#' || starts_with_error_value(line.substr(k)) ||
           (may_be_cell && line.find(delimiter, k) != std::string_view::npos);
  }
  return false;
}

/// Whether it has delimiters and nothing between them, as pandas writes a row of NaN.
inline bool is_row_of_empty_cells(std::string_view line, char delimiter) {
  return delimiter != kBlankDelimiter && line.contains(delimiter) &&
         cells_of(line, delimiter).empty();
}

/// With a decimal point or a decimal comma.
std::optional<double> cell_number(std::string_view cell);

/// Also true of one with thousands separators, which is then refused rather than taken for text.
bool looks_like_number(std::string_view cell);

/// As parse_coordinate(), for a number with this decimal mark, or with either for 0.
double cell_coordinate(std::string_view cell, char decimal_mark, std::string_view role,
                       const ReadOptions& options);

}  // namespace nearcell::io
