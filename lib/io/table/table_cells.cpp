#include "io/table/table_cells.hpp"

#include <algorithm>
#include <array>

#include "io/file_error.hpp"
#include "io/text/coordinate.hpp"

namespace nearcell::io {

std::string_view CellCursor::take() {
  const char* const start = next_;
  const char* closing = nullptr;
  if (next_ != end_ && *next_ == '"') {
    for (++next_; next_ != end_ && closing == nullptr; ++next_) {
      if (*next_ != '"') continue;
      if (next_ + 1 != end_ && next_[1] == '"') {
        ++next_;
      } else {
        closing = next_;
      }
    }
    is_open_ = closing == nullptr;
  }
  while (next_ != end_ && !ends_cell(*next_)) ++next_;
  std::string_view cell = trimmed({start, next_});
  if (closing != nullptr && closing == &cell.back()) cell = trimmed({start + 1, closing});
  pass_delimiter();
  return cell;
}

bool starts_with_error_value(std::string_view text) {
  return is_one_of(text.substr(0, text.find_first_of(" \t,;|\"")),
                   "#N/A #DIV/0! #VALUE! #NUM! #REF! #NAME? #NULL!");
}

Fields cells_of(std::string_view line, char delimiter) {
  Fields cells;
  for (CellCursor cursor(line, delimiter); !cursor.done();) cells.push_back(cursor.take());
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

std::optional<double> cell_number(std::string_view cell) {
  constexpr std::string_view kTypesetMinus = "\u2212";
  if (cell.starts_with(kTypesetMinus))
    return cell_number(message("-", cell.substr(kTypesetMinus.size())));
  std::array<char, 64> text;
  if (cell.size() > text.size() || cell.ends_with(',')) return parse_real(cell);
  std::ranges::replace_copy(cell, text.begin(), ',', '.');
  return parse_real({text.data(), cell.size()});
}

bool looks_like_number(std::string_view cell) {
  if (cell_number(cell)) return true;
  if (cell.starts_with('-')) cell.remove_prefix(1);
  return !cell.empty() && is_digit(cell.front()) && is_digit(cell.back()) &&
         cell.find_first_not_of("0123456789.,' \u00a0\u202f") == std::string_view::npos;
}

double cell_coordinate(std::string_view cell, char decimal_mark, std::string_view role,
                       const ReadOptions& options) {
  const std::optional<double> value = cell_number(cell);
  if (!value && looks_like_number(cell))
    throw BadLine(role, " is ", excerpt(cell), "; save numbers without thousands separators");
  if (!value || !std::isfinite(*value)) return parse_coordinate(cell, role, options);
  if (decimal_mark != 0 && cell.contains(decimal_mark == '.' ? ',' : '.')) {
    throw BadLine(role, " is ", excerpt(cell), ", but the table's decimal mark is the ",
                  decimal_mark == '.' ? "point" : "comma",
                  "; save it without thousands separators");
  }
  return *value;
}

}  // namespace nearcell::io
