#include "io/table/table_sample.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "io/table/table_cells.hpp"
#include "io/table/table_names.hpp"
#include "io/text/column_values.hpp"
#include "io/text/coordinate.hpp"
#include "io/text/scanner.hpp"

namespace nearcell::io {

namespace {

constexpr std::size_t kSampleRows = 200;

bool is_number(std::string_view cell) { return cell_number(cell).has_value(); }
bool holds_point(const Fields& cells) { return std::ranges::count_if(cells, is_number) >= 2; }

/// As when "1,5 2,5" is cut at its commas.
bool is_several_numbers(std::string_view cell) {
  const Fields words = split(cell, " \t;|");
  return words.size() > 1 && std::ranges::all_of(words, is_number);
}

/// Some programs mark the notes and the header above the data in these ways.
bool is_note(std::string_view line) {
  return trimmed(line).starts_with('%') || trimmed(line).starts_with("//");
}

bool is_comment(std::string_view line) { return trimmed(line).starts_with('#') || is_note(line); }

/// The first of the usual delimiters that cuts the lines cleanly, or failing that, at all.
char choose_delimiter(const Fields& lines) {
  struct Trial {
    char delimiter;
    std::size_t rows = 0;
    bool is_clean = true;
  };
  std::array<Trial, 5> trials = {{{';'}, {'\t'}, {'|'}, {','}, {kBlankDelimiter}}};
  std::size_t most_rows = 0;
  for (Trial& trial : trials) {
    std::size_t width = 0;
    for (const std::string_view line : lines) {
      const Fields cells = cells_of(line, trial.delimiter);
      if (is_comment(line) || !holds_point(cells)) continue;
      // Tabs that only align the columns come in varying numbers.
      const auto tabs = static_cast<std::size_t>(std::ranges::count(line, '\t'));
      if (trial.delimiter == '\t' && std::exchange(width, tabs) != tabs && trial.rows > 0)
        trial.is_clean = false;
      if (std::ranges::any_of(cells, is_several_numbers)) trial.is_clean = false;
      ++trial.rows;
    }
    most_rows = std::max(most_rows, trial.rows);
  }
  for (const bool must_be_clean : {true, false}) {
    for (const Trial& trial : trials) {
      if (2 * trial.rows > most_rows && (trial.is_clean || !must_be_clean)) return trial.delimiter;
    }
  }
  return ',';
}

/// The line's cells as the names of columns, without a comment's sign or units that stand alone.
Fields names_in(std::string_view line, char delimiter, std::size_t width) {
  const bool commented = is_comment(line);
  if (commented) line.remove_prefix(std::min(line.find_first_not_of("#%/ \t"), line.size()));
  Fields names = cells_of(line, delimiter);
  if (commented ? names.size() != width : names.size() == 1) names = split(line, " \t,;");
  if (names.size() > width && is_blank(delimiter)) {
    std::erase_if(names, [](std::string_view name) {
      return name.empty() || name[0] == '(' || name[0] == '[';
    });
  }
  return commented && names.size() != width && width > 0 ? Fields() : names;
}

bool names_coordinates(const Fields& names, const std::vector<std::string>& wanted) {
  const auto has = [&](const auto& test) { return std::ranges::any_of(names, test); };
  if (wanted.empty()) {
    return has([](auto name) { return axis_match(name, 0) != AxisMatch::kNone; }) &&
           has([](auto name) { return axis_match(name, 1) != AxisMatch::kNone; });
  }
  return std::ranges::all_of(wanted, [&](const std::string& word) {
    return has([&](auto name) { return bare_name(name) == bare_name(word); });
  });
}

/// A dash stands for no unit. Beside a label, dashes are the missing coordinates of a point.
bool is_row_of_units(const Fields& cells) {
  const auto is_unit = [](std::string_view cell) {
    return cell.starts_with('(') || cell.starts_with('[') || cell == "in" ||
           is_length_unit(lower_case(cell));
  };
  const auto is_dashes = [](std::string_view cell) {
    return cell.find_first_not_of("-=:") == std::string_view::npos;
  };
  return !cells.empty() && std::ranges::none_of(cells, is_number) &&
         (std::ranges::count_if(cells, is_unit) >= 2 || std::ranges::all_of(cells, is_dashes));
}

/// R gives no name to its column of row names, which are text or ascending numbers.
bool lacks_name_for_row_names(std::string_view line, const Fields& names, const TableSample& table,
                              const std::vector<Fields>& rows) {
  if (names.size() + 1 != table.width || is_comment(line) || line.ends_with(table.delimiter))
    return false;
  if (table.delimiter == kBlankDelimiter && line.starts_with('"')) return true;
  if (!names_coordinates(names, {}) || is_one_of(bare_name(names[0]), "id name label index"))
    return false;
  const ColumnValues first(rows, 0);
  return !table.numeric[0] || (first.are_whole() && first.ascend());
}

/// Sets the width and the numeric columns.
void measure(TableSample& table, const std::vector<Fields>& rows) {
  std::map<std::size_t, std::size_t> rows_by_width;
  std::size_t most = 0;
  for (const Fields& row : rows) {
    if (!holds_point(row) || ++rows_by_width[row.size()] < most) continue;
    most = rows_by_width[row.size()];
    table.width = row.size();
  }
  table.numeric.resize(table.width);
  for (const Fields& row : rows) {
    if (row.size() != table.width || !holds_point(row)) continue;
    for (std::size_t c = 0; c < table.width; ++c)
      table.numeric[c] = table.numeric[c] || looks_like_number(row[c]);
  }
}

/// Without a header to say where the data starts, even a broken row must not pass for a title.
bool starts_data(const Fields& cells, const TableSample& table) {
  if (cells.empty()) return false;
  const bool is_whole = cells.size() == table.width;
  if (!is_whole && is_number(cells[0]))
    return holds_point(cells) || (cells.size() == 1 && !parse_count(cells[0]));
  if (is_whole && cells[0].empty() && table.numeric[0] && cells[1] == "0")
    return false;  // pandas: ,0,1,2
  Fields values;
  for (std::size_t c = 0; c < std::min(cells.size(), table.width); ++c) {
    if (table.numeric[c]) values.push_back(cells[c]);
  }
  const bool are_missing = std::ranges::all_of(values, is_missing_value);
  if (is_whole) return are_missing || std::ranges::any_of(values, is_number);
  return values.size() >= 2 && (are_missing || std::ranges::all_of(values, is_number));
}

/// Sets the header, and returns whether it names the coordinates. Such a one may follow details
/// that look somewhat like data, from `first_data` on, but never a whole row.
bool find_header(TableSample& table, const Fields& lines, const std::vector<Fields>& rows,
                 std::size_t first_data, const std::vector<std::string>& wanted_names) {
  const auto is_whole_row = [&](const Fields& row) {
    return row.size() == table.width && table.width > 0 &&
           std::ranges::count_if(row, is_number) >= std::ranges::count(table.numeric, true);
  };
  bool named = false;
  for (std::size_t k = 0; k < lines.size(); ++k) {
    if (k >= first_data && (named || is_whole_row(rows[k]))) break;
    Fields names = names_in(lines[k], table.delimiter, table.width);
    if (lacks_name_for_row_names(lines[k], names, table, rows)) names.insert(names.begin(), "");
    const bool is_header = names_coordinates(names, wanted_names);
    const bool fits = k < first_data && !is_comment(lines[k]) && names.size() == table.width;
    if (is_header || (fits && !named)) {
      table.header = names;
      table.header_line = k + 1;
      named = is_header;
    }
  }
  return named;
}

}  // namespace

TableSample sample_table(std::string_view text, const std::vector<std::string>& wanted_names) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  Fields lines;
  for (std::size_t rows = 0; !text.empty() && rows < kSampleRows;) {
    lines.push_back(take_line(text));
    if (!is_comment(lines.back()) && !is_blank(lines.back())) ++rows;
  }
  TableSample table;
  table.delimiter = choose_delimiter(lines);
  std::vector<Fields> rows;
  for (const std::string_view line : lines) {
    const bool is_row = has_content(line, table.delimiter) && !is_note(line);
    rows.push_back(is_row ? cells_of(line, table.delimiter) : Fields());
  }
  measure(table, rows);

  std::size_t first = 0;
  while (first < rows.size() && !starts_data(rows[first], table)) ++first;
  const bool named = find_header(table, lines, rows, first, wanted_names);
  if (named && !is_comment(lines[table.header_line - 1])) {
    first = table.header_line;
    if (first < rows.size() && is_row_of_units(rows[first])) ++first;
  }
  if (!named && first > 0 && rows[first - 1].size() == 1)
    table.stated_count = parse_count(rows[first - 1][0]);
  for (const std::string_view line : std::span(lines).first(first)) {
    if (is_comment(line)) table.last_comment = split(line, "#%/ \t,;:");
  }
  table.first_line = first + 1;
  for (std::size_t k = first; k > 0 && is_row_of_empty_cells(lines[k - 1], table.delimiter); --k)
    ++table.empty_rows_above;
  for (std::size_t k = first; k < rows.size(); ++k) {
    if (rows[k].size() == table.width && holds_point(rows[k])) table.rows.push_back(rows[k]);
  }
  return table;
}

}  // namespace nearcell::io
