// Tables with a point in each row: CSV, and columns between tabs, semicolons or blanks.
#include "base/limits.hpp"
#include "io/table_cells.hpp"
#include "io/table_columns.hpp"
#include "io/text_reader.hpp"

namespace nearcell::io {

namespace {

struct RowParser {
  Columns columns;
  char delimiter;
  char decimal_mark;

  Record operator()(std::string_view line) const {
    Record record{.doubled_quotes = true};
    std::size_t cells = 0;
    std::size_t filled = 0;
    for (CellCursor cursor(line, delimiter); !cursor.done(); ++cells) {
      const std::size_t axis = columns.axis_in(cells);
      if (axis < 3 && decimal_mark != ',' && cursor.take_number(record.position[axis])) {
        filled = cells + 1;
        continue;
      }
      const std::string_view cell = cursor.take();
      if (axis < 3) record.position[axis] = cell_coordinate(cell, decimal_mark, kAxisNames[axis]);
      if (cells >= columns.least && cell.starts_with('#') &&
          (delimiter == kBlankDelimiter || cells >= columns.most))
        break;
      if (cells == columns.id) record.id = cell;
      if (cells == columns.type) record.type = cell;
      if (!cell.empty()) filled = cells + 1;
    }
    // Empty cells count towards the least, but not towards the most.
    columns.check_count(std::max(filled, std::min(cells, columns.most)), line);
    return record;
  }
};

class TableReader final : public TextReader {
 public:
  using TextReader::TextReader;

 private:
  std::optional<PendingFrame> cut_frame() override {
    if (!is_first_frame) return std::nullopt;
    std::vector<std::string> names = source.options->columns;
    std::erase_if(names, [](const std::string& name) { return parse_count(name).has_value(); });
    const TableSample table = sample_table(scanner.upcoming(), names);
    const Columns columns = choose_columns(table, source);
    const RowParser parser = {columns, table.delimiter,
                              choose_decimal_mark(table, columns, source)};

    while (scanner.number() + 1 < table.first_line && scanner.advance()) continue;
    Records rows = take_rows(table.delimiter);
    if (table.stated_count && *table.stated_count != rows.size()) {
      throw FileError(
          source.input.name(), table.first_line - 1,
          message("this announces ", *table.stated_count, " points, but ", rows.size(), " follow"));
    }
    return pending_frame(std::move(rows), columns.dimension(), {}, source.options, parser);
  }

  Records take_rows(char delimiter) {
    Records rows(source.input.name());
    std::array<std::pair<std::string_view, std::size_t>, 16> last_rows{};  // With their numbers.
    std::size_t line_with_hash = 0;
    bool any_without_hash = false;
    while (scanner.advance()) {
      if (!has_content(scanner.line(), delimiter)) continue;
      any_without_hash |= scanner.line()[0] != '#';
      if (scanner.line()[0] == '#' && !starts_with_error_value(scanner.line()))
        line_with_hash = scanner.number();
      if (line_with_hash != 0 && any_without_hash) {
        throw FileError(
            source.input.name(), line_with_hash,
            "this may be a row or a comment; quote its first cell, or put a blank after the #");
      }
      if (rows.size() == kMostPoints) throw BadLine("a table may have ", kMostPoints, " rows");
      if (ends_in_quotes(scanner.line(), delimiter)) {
        add_row_of_several_lines(rows, delimiter);
      } else {
        rows.add(scanner);
        last_rows[rows.size() % last_rows.size()] = {scanner.line(), scanner.number()};
      }
    }
    // With a word in a column of labels, such a row would pass for a point.
    for (const auto& [line, number] : last_rows) {
      const Fields cells = cells_of(line, delimiter);
      for (std::size_t c = 0; c < cells.size(); ++c) {
        // In a later column, most of these may well be a point's class.
        const std::string name = bare_name(cells[c]);
        if (is_one_of(name, "total totals grandtotal") ||
            (c == 0 &&
             is_one_of(name, "sum mean average median std stdev stddev min minimum maximum"))) {
          throw FileError(source.input.name(), number,
                          message("the row ", excerpt(cells[c]), " is not a point; remove it"));
        }
      }
    }
    return rows;
  }

  static bool ends_in_quotes(std::string_view line, char delimiter) {
    if (line.find('"') == std::string_view::npos) return false;
    CellCursor cursor(line, delimiter);
    while (!cursor.done()) cursor.take();
    return cursor.is_open();
  }

  void add_row_of_several_lines(Records& rows, char delimiter) {
    constexpr std::size_t kMostLines = 1000;
    const std::size_t number = scanner.number();
    std::string row(scanner.line());
    for (bool open = true; open;) {
      if (scanner.number() - number > kMostLines || !scanner.advance())
        throw FileError(source.input.name(), number, "a quote is never closed");
      open = ends_in_quotes(message("\"", scanner.line()), delimiter);
      row += message(" ", scanner.line());
    }
    rows.add(row, number);
  }
};

}  // namespace

std::unique_ptr<FrameReader> read_table(Source source) {
  return std::make_unique<TableReader>(std::move(source));
}

}  // namespace nearcell::io
