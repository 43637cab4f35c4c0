#include "io/table_columns.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "io/table_cells.hpp"

namespace nearcell::io {

namespace {

using Places = std::vector<std::size_t>;

/// As "12.5mm" and "3]" do, and names, dates and times do not.
bool hides_number(std::string_view cell) {
  cell.remove_prefix(std::min(cell.find_first_not_of("([{+-."), cell.size()));
  return !cell.empty() && cell[0] >= '0' && cell[0] <= '9' &&
         cell.find_first_of("-:/") == std::string_view::npos;
}

class Chooser {
 public:
  Chooser(const TableSample& table, const Source& source) : table_(table), source_(source) {
    for (std::size_t c = 0; c < table.width; ++c) {
      if (table.numeric[c]) numeric_.push_back(c);
    }
  }

  [[nodiscard]] Places coordinates() const {
    Places places;
    for (const std::string& word : source_.options->columns) places.push_back(column_called(word));
    if (places.empty()) places = by_names();
    if (places.empty()) places = by_position();
    if (std::set(places.begin(), places.end()).size() < places.size())
      doubt("one column cannot be two coordinates");
    return places;
  }

  /// The column that the user chose, or else the first with one of the `usual` names.
  [[nodiscard]] std::size_t label(const std::string& chosen, std::string_view usual,
                                  std::string_view kind) const {
    if (!chosen.empty()) return column_called(chosen);
    const std::size_t column = find_column(bare_names(), usual);
    if (column != kNoColumn) return column;
    source_.input.fail(message("no column is named '", kind, "'; choose one with ",
                               source_.options->flag_prefix, kind, "-column"));
  }

 private:
  [[noreturn]] void doubt(std::string_view cause, const std::string& example = "") const {
    throw FileError(source_.input.name(),
                    table_.header.empty() ? table_.first_line : table_.header_line,
                    message(cause, "; name the coordinates with ", source_.options->flag_prefix,
                            "columns", example.empty() ? "" : ", such as ", example));
  }

  [[nodiscard]] std::vector<std::string> bare_names() const {
    std::vector<std::string> names(table_.header.size());
    std::ranges::transform(table_.header, names.begin(), bare_name);
    return names;
  }

  [[nodiscard]] std::size_t column_called(const std::string& word) const {
    if (const auto number = parse_count(word)) {
      const std::size_t width = std::max(table_.width, table_.header.size());
      if (*number >= 1 && *number <= width) return *number - 1;
      source_.input.fail(message("there is no column ", *number, "; they count from 1 to ", width));
    }
    for (const bool exactly : {true, false}) {
      const auto matches = [&](std::string_view name) {
        return exactly ? name == word : bare_name(name) == bare_name(word);
      };
      const auto count = std::ranges::count_if(table_.header, matches);
      if (count > 1) doubt(message("several columns are named ", excerpt(word)), "2,3,4");
      if (count == 1) return std::ranges::find_if(table_.header, matches) - table_.header.begin();
    }
    source_.input.fail(message("no column is named ", excerpt(word),
                               table_.header.empty() ? "; give numbers instead" : " in ",
                               table_.header.empty() ? "" : excerpt(joined(table_.header))));
  }

  [[nodiscard]] Places by_names() const {
    Places places;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      std::vector<int> matches;
      for (const std::string_view name : table_.header) matches.push_back(axis_match(name, axis));
      const auto best = std::ranges::max_element(matches);
      if (best == matches.end() || *best == 0) break;
      if (std::ranges::count(matches, *best) > 1)
        doubt(message("several columns could be ", kAxisNames[axis]));
      places.push_back(best - matches.begin());
    }
    if (places.size() < 2) return {};
    for (const std::string_view name : table_.header) {
      const std::string bare = bare_name(name);
      const bool may_be_z = bare.starts_with('z') ||
                            is_one_of(bare,
                                      "h height elev elevation alt altitude depth level layer "
                                      "slice plane höhe hoehe hauteur altura") ||
                            find_column(split(lower_case(name), " _-.:"), "z") != kNoColumn;
      if (places.size() == 2 && may_be_z) doubt(message(excerpt(name), " may or may not be z"));
    }
    return places;
  }

  [[nodiscard]] Places by_position() const {
    if (numeric_.size() < 2) source_.input.fail("found no rows of at least two numbers");
    Places places(numeric_.begin(), numeric_.begin() + std::min<std::size_t>(numeric_.size(), 3));
    for (std::size_t c = 0; c < (places.size() == 3 ? places[2] : table_.width); ++c) {
      if (table_.numeric[c] || table_.rows.empty() || !hides_number(table_.rows[0][c])) continue;
      doubt(message(excerpt(table_.rows[0][c]), " is not a plain number, but may be a coordinate"));
    }
    if (numeric_.size() > 2 && starts_with_ids()) {
      const std::size_t whole = leading_whole_columns();
      Places rest;
      for (std::size_t k = whole > 0 && whole + 3 <= numeric_.size() ? whole : 1;
           k < numeric_.size() && rest.size() < 3; ++k)
        rest.push_back(numeric_[k] + 1);
      doubt(message("no header names x and y, and column ", numeric_[0] + 1, " looks like ids"),
            joined(rest, ","));
    }
    if (!table_.header.empty() && !are_only_numbered(numeric_))
      doubt(message("the header ", excerpt(joined(table_.header)), " does not name x and y"));
    if (table_.header.empty() && comment_may_name_columns())
      doubt(message("the comment ", excerpt(joined(table_.last_comment, " ")),
                    " may name the columns"));
    if (starts_with_numbered_header()) {
      throw FileError(source_.input.name(), table_.first_line,
                      "this line may be a header or a point; write x,y,z or 0.0 in place of 0");
    }
    return places;
  }

  /// That matters only where some columns of numbers are not coordinates.
  [[nodiscard]] bool comment_may_name_columns() const {
    const Fields& words = table_.last_comment;
    const auto names = [&](std::size_t axis) {
      return std::ranges::any_of(words, [&](auto word) { return axis_match(word, axis) > 0; });
    };
    if (names(0) && names(1)) return numeric_.size() > (names(2) ? 3 : 2);
    return numeric_.size() > 3 && words.size() == table_.width;
  }

  /// Names such as V1 V2 V3, which say no more than the positions do.
  [[nodiscard]] bool are_only_numbered(const Places& places) const {
    std::set<std::string_view> stems;
    for (const std::size_t place : places) {
      const std::string_view name = table_.header[place];
      stems.insert(name.substr(0, name.find_last_not_of("0123456789") + 1));
    }
    return stems.size() == 1;
  }

  /// pandas names the columns of a plain array 0,1,2, and gives every value a decimal point.
  [[nodiscard]] bool starts_with_numbered_header() const {
    const auto has_mark = [](std::string_view cell) {
      return cell.find_first_of(".,e") != std::string_view::npos;
    };
    if (!table_.header.empty() || table_.rows.size() < 2) return false;
    for (std::size_t c = 0; c < table_.width; ++c) {
      if (table_.rows[0][c] != to_text(c)) return false;
    }
    return std::all_of(table_.rows.begin() + 1, table_.rows.end(),
                       [&](const Fields& row) { return std::ranges::all_of(row, has_mark); });
  }

  [[nodiscard]] std::vector<double> values_of(std::size_t column) const {
    std::vector<double> values;
    values.reserve(table_.rows.size());
    for (const Fields& row : table_.rows) values.push_back(cell_number(row[column]).value_or(0));
    return values;
  }

  /// How many of the columns of numbers, from the first on, are spelled as counts.
  [[nodiscard]] std::size_t leading_whole_columns() const {
    const auto is_whole = [&](std::size_t column) {
      return std::ranges::all_of(
          table_.rows, [&](const Fields& row) { return parse_count(row[column]).has_value(); });
    };
    return std::ranges::find_if_not(numeric_, is_whole) - numeric_.begin();
  }

  /// Whole numbers that count up, or that stand before two columns of fractions.
  [[nodiscard]] bool starts_with_ids() const {
    const auto is_whole = [&](std::size_t k) {
      return std::ranges::all_of(values_of(numeric_[k]),
                                 [](double v) { return v == std::floor(v); });
    };
    if (!is_whole(0)) return false;
    const std::vector<double> first = values_of(numeric_[0]);
    const bool ascends =
        first.size() > 1 && std::ranges::adjacent_find(first, std::greater_equal()) == first.end();
    const bool counts =
        ascends && first.back() - first.front() + 1 == static_cast<double>(first.size());
    const std::size_t whole = leading_whole_columns();
    const bool distinct = std::set(first.begin(), first.end()).size() == first.size();
    const bool has_spare = numeric_.size() > 3;
    return counts || (has_spare && ascends) || (has_spare && whole == 2 && !is_whole(2)) ||
           (!is_whole(2) && ((!is_whole(1) && whole > 0) || (has_spare && distinct)));
  }

  const TableSample& table_;
  const Source& source_;
  Places numeric_;
};

/// As in 1,234.
bool could_be_thousands(std::string_view cell) {
  if (cell.starts_with('-')) cell.remove_prefix(1);
  const std::size_t comma = cell.find(',');
  return comma >= 1 && comma <= 3 && cell.size() == comma + 4 && cell[0] != '0';
}

}  // namespace

Columns choose_columns(const TableSample& table, const Source& source) {
  const ReadOptions& options = *source.options;
  const Chooser chooser(table, source);
  Columns columns;
  std::ranges::copy(chooser.coordinates(), columns.axes.begin());
  if (options.ids) columns.id = chooser.label(options.id_column, "id", "id");
  if (!options.types.empty())
    columns.type = chooser.label(options.type_column, "type element species", "type");

  // A row may leave out text at its end. One that lacks a number may have lost another cell.
  const bool by_numbers = !options.columns.empty() && parse_count(options.columns[0]);
  columns.most = table.header.empty() ? table.width : table.header.size();
  if (by_numbers) columns.most = std::max(columns.most, table.width);
  for (std::size_t c = 0; c < columns.most; ++c) {
    const bool always_number =
        c < table.width && std::ranges::all_of(table.rows, [&](const Fields& row) {
          return looks_like_number(row[c]);
        });
    if (columns.axis_in(c) < 3 || always_number) columns.least = c + 1;
  }
  return columns;
}

char choose_decimal_mark(const TableSample& table, const Columns& columns, const Source& source) {
  if (source.options->decimal_mark != 0) return source.options->decimal_mark;
  char mark = 0;
  std::string_view doubtful;
  for (const Fields& row : table.rows) {
    for (const std::size_t column : columns.axes) {
      const std::string_view cell = column < row.size() ? row[column] : "";
      if (cell.find(',') == std::string_view::npos || !cell_number(cell)) {
        if (cell.find('.') != std::string_view::npos) mark = '.';
      } else if (table.delimiter == ';' || !could_be_thousands(cell)) {
        return ',';
      } else if (doubtful.empty()) {
        doubtful = cell;
      }
    }
  }
  if (mark != 0 || doubtful.empty()) return mark;
  source.input.fail(message("the comma in ", excerpt(doubtful),
                            " may mark decimals or thousands; give ", source.options->flag_prefix,
                            "decimal-mark comma, or save it without them"));
}

}  // namespace nearcell::io
