#include "io/table/table_columns.hpp"

#include <algorithm>
#include <set>

#include "io/table/table_cells.hpp"
#include "io/table/table_names.hpp"
#include "io/text/column_values.hpp"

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
    const ReadOptions& options = *source.options;
    for (std::size_t c = 0; c < table.width; ++c) {
      if (table.numeric[c]) numeric_.push_back(c);
    }
    for (const std::string& word : {options.id_column, options.type_column, options.frame_column}) {
      if (!word.empty() && word != "none") std::erase(numeric_, column_called(word));
    }
  }

  [[nodiscard]] Places coordinates(TableLayout& layout) const {
    Places places;
    for (const std::string& word : source_.options->columns) places.push_back(column_called(word));
    if (places.empty()) places = by_names();
    if (places.empty()) places = by_position(layout);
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

  /// The coordinates must be chosen first.
  void choose_frames(TableLayout& layout) const {
    const ReadOptions& options = *source_.options;
    if (!options.frame_column.empty()) {
      if (options.frame_column != "none") layout.frame_column = column_called(options.frame_column);
      return;
    }
    const auto first_that = [&](const auto& matches) {
      for (std::size_t c = 0; c < std::min(table_.header.size(), table_.width); ++c) {
        const Columns& columns = layout.columns;
        const bool is_taken = columns.axis_in(c) < 3 || c == columns.id || c == columns.type;
        if (!is_taken && matches(table_.header[c])) return c;
      }
      return kNoColumn;
    };
    layout.frame_column = first_that(names_frames);
    if (layout.frame_column != kNoColumn || table_.rows.empty()) return;
    layout.time_column = first_that(may_name_frames);
    if (layout.time_column == kNoColumn) return;
    const std::string option = options.flag_prefix + "frame-column ";
    layout.may_have_frames = error(message(excerpt(table_.header[layout.time_column]),
                                           " may divide the rows into frames; give ", option,
                                           layout.time_column + 1, " or ", option, "none"));
  }

 private:
  [[nodiscard]] FileError error(std::string_view cause) const {
    return {source_.input.name(), table_.header.empty() ? table_.first_line : table_.header_line,
            cause};
  }

  [[nodiscard]] FileError doubt_error(std::string_view cause, const std::string& example) const {
    return error(message(cause, "; name the coordinates with ", source_.options->flag_prefix,
                         "columns", example.empty() ? "" : ", such as ", example));
  }

  [[noreturn]] void doubt(std::string_view cause, const std::string& example = "") const {
    throw doubt_error(cause, example);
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
    AxisMatch match_of_x = AxisMatch::kNone;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      std::vector<AxisMatch> matches;
      for (const std::string_view name : table_.header) matches.push_back(axis_match(name, axis));
      const auto best = std::ranges::max_element(matches);
      if (best == matches.end() || *best == AxisMatch::kNone) break;
      if (axis == 0) match_of_x = *best;
      // A longer name than that of x may belong to something else.
      if (*best < std::min(match_of_x, AxisMatch::kWithWord)) break;
      if (std::ranges::count(matches, *best) > 1)
        doubt(message("several columns could be ", kAxisNames[axis]));
      places.push_back(best - matches.begin());
    }
    if (places.size() < 2) return {};
    const auto is_unnamed = [&](const Fields& row) {
      return !row[table_.header.size()].starts_with('#');
    };
    if (table_.header.size() + 1 == table_.width && std::ranges::any_of(table_.rows, is_unnamed))
      doubt("the rows have one more column than the header names", "2,3,4");
    for (std::size_t c = 0; c < table_.header.size() && places.size() == 2; ++c) {
      if (c == places[0] || c == places[1] || !may_name_z(table_.header[c], table_.header))
        continue;
      const std::string plane = message(places[0] + 1, ",", places[1] + 1);
      doubt(message(excerpt(table_.header[c]), " may or may not be z"),
            message(plane, ",", c + 1, " or ", plane));
    }
    return places;
  }

  [[nodiscard]] Places by_position(TableLayout& layout) const {
    if (numeric_.size() < 2) source_.input.fail("found no rows of at least two numbers");
    Places places(numeric_.begin(), numeric_.begin() + std::min<std::size_t>(numeric_.size(), 3));
    for (std::size_t c = 0; c < (places.size() == 3 ? places[2] : table_.width); ++c) {
      if (table_.numeric[c]) continue;
      const auto hides = [&](const Fields& row) { return hides_number(row[c]); };
      if (2 * std::ranges::count_if(table_.rows, hides) <= std::ssize(table_.rows)) continue;
      doubt(message(excerpt((*std::ranges::find_if(table_.rows, hides))[c]),
                    " is not a plain number, but may be a coordinate"));
    }
    if (may_be_transposed()) {
      throw error(message("there are ", numeric_.size(), " numbers in a row; give ",
                          source_.options->flag_prefix,
                          "transpose if each column is a point, or else ",
                          source_.options->flag_prefix, "columns, such as 1,2,3"));
    }
    const std::string first = message("no header names x and y, and column ", numeric_[0] + 1);
    if (starts_with_ids()) {
      layout.x_may_be_ids =
          doubt_error(first + " looks like ids", columns_after(leading_whole_columns()));
    } else if (starts_with_times()) {
      doubt(first + " looks like times", columns_after(1));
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
      return std::ranges::any_of(
          words, [&](auto word) { return axis_match(word, axis) != AxisMatch::kNone; });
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

  /// Of the k-th column of numbers.
  [[nodiscard]] ColumnValues values(std::size_t k) const { return {table_.rows, numeric_[k]}; }

  /// Few rows, of more numbers than a point with a normal or a colour has.
  [[nodiscard]] bool may_be_transposed() const {
    const std::size_t rows = table_.rows.size();
    return numeric_.size() >= 8 && (rows <= 3 || numeric_.size() >= 10 * rows);
  }

  /// How many of the columns of numbers, from the first on, hold only whole ones.
  [[nodiscard]] std::size_t leading_whole_columns() const {
    std::size_t whole = 0;
    while (whole < numeric_.size() && values(whole).are_whole()) ++whole;
    return whole;
  }

  /// For --columns: those after the first `skipped` columns of numbers, or after one if too few
  /// are.
  [[nodiscard]] std::string columns_after(std::size_t skipped) const {
    Places rest;
    for (std::size_t k = skipped + 3 <= numeric_.size() ? skipped : 1;
         k < numeric_.size() && rest.size() < 3; ++k)
      rest.push_back(numeric_[k] + 1);
    return joined(rest, ",");
  }

  /// Whole numbers that count up, or that stand before fractions.
  [[nodiscard]] bool starts_with_ids() const {
    const std::size_t whole = leading_whole_columns();
    if (whole == 0 || numeric_.size() < 3) return false;
    if (values(0).count_up()) return true;
    // With no column to spare, x may well be 0.0 throughout.
    if (numeric_.size() == 3) {
      const auto is_count = [&](const Fields& row) {
        return parse_count(row[numeric_[0]]).has_value();
      };
      return whole == 1 && !values(2).are_whole() && std::ranges::all_of(table_.rows, is_count);
    }
    // A raster on a map has whole eastings and northings, but no type is as large.
    constexpr double kMaxType = 1000;
    if (whole == 2 && values(0).min() > kMaxType && values(1).min() > kMaxType) return false;
    if (whole < 3 || values(0).ascend()) return true;
    // Three columns of whole numbers are voxels, unless one counts the rows of a later position.
    for (std::size_t k = 1; k < whole && whole + 3 <= numeric_.size(); ++k) {
      if (values(k).count_up()) return true;
    }
    return false;
  }

  /// Equal steps, as a row of a grid has too, but there y stays the same.
  [[nodiscard]] bool starts_with_times() const {
    constexpr std::size_t kMinRows = 5;
    return numeric_.size() > 3 && table_.rows.size() >= kMinRows && values(0).ascend_evenly() &&
           values(1).spread() > 0;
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

TableLayout choose_layout(const TableSample& table, const Source& source) {
  const ReadOptions& options = *source.options;
  const Chooser chooser(table, source);
  TableLayout layout;
  Columns& columns = layout.columns;
  std::ranges::copy(chooser.coordinates(layout), columns.axes.begin());
  if (options.ids) columns.id = chooser.label(options.id_column, "id", "id");
  if (!options.types.empty())
    columns.type = chooser.label(options.type_column, "type element species", "type");
  chooser.choose_frames(layout);

  // A row may leave out text at its end. One that lacks a number may have lost another cell.
  const bool by_numbers = !options.columns.empty() && parse_count(options.columns[0]);
  columns.most = table.header.empty() ? table.width : table.header.size();
  if (by_numbers) columns.most = std::max(columns.most, table.width);
  for (std::size_t c = 0; c < columns.most; ++c) {
    const bool always_number =
        c < table.width &&
        std::ranges::all_of(
            table.rows, [&](const Fields& row) { return looks_like_number(row[c]); });
    if (columns.axis_in(c) < 3 || always_number) columns.least = c + 1;
  }
  return layout;
}

char choose_decimal_mark(const TableSample& table, const Columns& columns, const Source& source) {
  if (source.options->decimal_mark != 0) return source.options->decimal_mark;
  char mark = 0;
  std::string_view doubtful;
  for (const Fields& row : table.rows) {
    for (const std::size_t column : columns.axes) {
      const std::string_view cell = column < row.size() ? row[column] : "";
      if (!cell.contains(',') || !cell_number(cell)) {
        if (cell.contains('.')) mark = '.';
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
