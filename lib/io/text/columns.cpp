#include "io/text/columns.hpp"

#include <charconv>
#include <cmath>

namespace nearcell::io {

Record Columns::operator()(std::string_view line, const ReadOptions& options) const {
  Record record;
  const char* next = line.data();
  const char* const end = next + line.size();
  const std::size_t enough = most == kNoColumn ? least : kNoColumn;
  std::size_t column = 0;
  for (; column < enough; ++column) {
    while (next != end && is_blank(*next)) ++next;
    if (next == end) break;
    const char* const start = next;
    const std::size_t axis = axis_in(column);
    if (axis < 3) {
      // A plain number shows its own end, so its digits are passed only once.
      const auto [after, error] = std::from_chars(start, end, record.position[axis]);
      next = after;
      if (error == std::errc() && (next == end || is_blank(*next)) &&
          std::isfinite(record.position[axis])) {
        continue;
      }
    }
    while (next != end && !is_blank(*next)) ++next;
    const std::string_view field(start, next);
    if (axis < 3) record.position[axis] = parse_coordinate(field, kAxisNames[axis], options);
    if (column == id) record.id = field;
    if (column == type) record.type = field;
  }
  check_count(column, line);
  return record;
}

void Columns::refuse_count(std::size_t fields, std::string_view line) const {
  const char* bound = least == most ? "" : fields < least ? "at least " : "at most ";
  throw BadLine("expected ", bound, fields < least ? least : most, " columns, but found ", fields,
                " in ", excerpt(line));
}

std::size_t numbered_column(const std::string& word, const Source& source) {
  const std::size_t number = parse_count(word).value_or(0);
  if (number == 0 || number == kNoColumn)
    source.input.fail(message("no column is named ", excerpt(word), "; give numbers from 1"));
  if (std::ranges::count(source.options->columns, word) > 1)
    source.input.fail("one column cannot be two coordinates");
  return number - 1;
}

Columns with_chosen_columns(Columns columns, const Source& source) {
  const ReadOptions& options = *source.options;
  const auto choose = [&](const std::string& word, std::size_t& column) {
    if (word.empty()) return;
    column = numbered_column(word, source);
    columns.least = std::max(columns.least, column + 1);
  };
  if (!options.columns.empty()) {
    if (options.columns.size() != 3)
      source.input.fail(message(options.flag_prefix, "columns must give x, y and z of an atom"));
    columns.least = 0;
    for (std::size_t c = 0; c < 3; ++c) choose(options.columns[c], columns.axes[c]);
  }
  choose(options.id_column, columns.id);
  choose(options.type_column, columns.type);
  if (!options.types.empty() && columns.type == kNoColumn) {
    source.input.fail(message("--cutoff needs types; give the number of their column with ",
                              options.flag_prefix, "type-column"));
  }
  return columns;
}

}  // namespace nearcell::io
