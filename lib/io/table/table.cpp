// Tables with a point in each row: CSV, and columns between tabs, semicolons or blanks.
#include <deque>
#include <map>

#include "base/limits.hpp"
#include "io/table/table_cells.hpp"
#include "io/table/table_columns.hpp"
#include "io/table/table_names.hpp"
#include "io/table/table_row.hpp"
#include "io/table/table_transposed.hpp"
#include "io/text/text_reader.hpp"

namespace nearcell::io {

namespace {

/// Sorts rows into frames by the cell that each has in one column, or keeps them as one frame.
class RowsByFrame {
 public:
  RowsByFrame(std::string file, std::size_t column, char delimiter)
      : file_(std::move(file)), column_(column), delimiter_(delimiter) {}

  /// Those of the frame to which `row` belongs.
  Records& rows_like(std::string_view row) {
    if (column_ != kNoColumn || current_ == nullptr) choose_frame(row);
    return *current_;
  }

  /// In ascending order. A table without rows has one empty frame.
  std::deque<Records> take_frames() {
    std::deque<Records> frames;
    for (auto& [key, rows] : frames_) frames.push_back(std::move(rows));
    if (frames.empty()) frames.emplace_back(file_);
    return frames;
  }

 private:
  using Key = std::pair<std::size_t, double>;

  void choose_frame(std::string_view row) {
    CellCursor cursor(row, delimiter_);
    std::string_view cell;
    for (std::size_t c = 0; column_ != kNoColumn && c <= column_; ++c)
      cell = cursor.done() ? "" : cursor.take();
    if (current_ != nullptr && cell == current_cell_) return;
    current_cell_ = cell;
    // Frames that have names rather than numbers stay in file order.
    const double number = cell_number(cell).value_or(NAN);
    const Key key = std::isnan(number)
                        ? Key(name_order_.emplace(cell, name_order_.size() + 1).first->second, 0)
                        : Key(0, number);
    current_ = &frames_.try_emplace(key, file_).first->second;
  }

  std::string file_;
  std::size_t column_;
  char delimiter_;
  std::map<Key, Records> frames_;
  std::map<std::string, std::size_t> name_order_;
  Records* current_ = nullptr;
  std::string current_cell_;
};

class TableReader final : public TextReader {
 public:
  using TextReader::TextReader;

 private:
  std::optional<PendingFrame> cut_frame() override {
    if (is_first_frame && source.options->transpose) return read_transposed_table(scanner, source);
    if (is_first_frame) read_table();
    if (frames_.empty()) return std::nullopt;
    PendingFrame frame = table_frame(std::move(frames_.front()), parser_, source.options);
    frames_.pop_front();
    return frame;
  }

  void read_table() {
    std::vector<std::string> names = source.options->columns;
    std::erase_if(names, [](const std::string& name) { return parse_count(name).has_value(); });
    const TableSample table = sample_table(scanner.upcoming(), names);
    const TableLayout layout = choose_layout(table, source);
    parser_ = std::make_shared<RowParser>(table, layout,
                                          choose_decimal_mark(table, layout.columns, source));

    // Without a header, empty rows straight above the data may be invalid points too.
    const std::size_t first_line =
        table.first_line - (source.options->skip_invalid ? table.empty_rows_above : 0);
    while (scanner.number() + 1 < first_line && scanner.advance()) continue;
    RowsByFrame rows(source.input.name(), layout.frame_column, table.delimiter);
    const std::size_t count = take_rows(rows, table.delimiter);
    if (table.stated_count && *table.stated_count != count) {
      throw FileError(
          source.input.name(), table.first_line - 1,
          message("this announces ", *table.stated_count, " points, but ", count, " follow"));
    }
    frames_ = rows.take_frames();
  }

  /// Returns their number.
  std::size_t take_rows(RowsByFrame& rows, char delimiter) {
    std::size_t count = 0;
    std::array<std::pair<std::string_view, std::size_t>, 16> last_rows{};  // With their numbers.
    std::size_t line_with_hash = 0;
    bool any_without_hash = false;
    while (scanner.advance()) {
      if (!has_content(scanner.line(), delimiter) &&
          !(source.options->skip_invalid && is_row_of_empty_cells(scanner.line(), delimiter)))
        continue;
      any_without_hash |= scanner.line()[0] != '#';
      if (scanner.line()[0] == '#' && !starts_with_error_value(scanner.line()))
        line_with_hash = scanner.number();
      if (line_with_hash != 0 && any_without_hash) {
        throw FileError(
            source.input.name(), line_with_hash,
            "this may be a row or a comment; quote its first cell, or put a blank after the #");
      }
      if (count++ == kMaxPoints) throw BadLine("a table may have ", kMaxPoints, " rows");
      if (ends_in_quotes(scanner.line(), delimiter)) {
        add_row_of_several_lines(rows, delimiter);
      } else {
        rows.rows_like(scanner.line()).add(scanner);
        last_rows[count % last_rows.size()] = {scanner.line(), scanner.number()};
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
    return count;
  }

  static bool ends_in_quotes(std::string_view line, char delimiter) {
    if (!line.contains('"')) return false;
    CellCursor cursor(line, delimiter);
    while (!cursor.done()) cursor.take();
    return cursor.is_open();
  }

  void add_row_of_several_lines(RowsByFrame& rows, char delimiter) {
    constexpr std::size_t kMaxLines = 1000;
    const std::size_t number = scanner.number();
    std::string row(scanner.line());
    for (bool open = true; open;) {
      if (scanner.number() - number > kMaxLines || !scanner.advance())
        throw FileError(source.input.name(), number, "a quote is never closed");
      open = ends_in_quotes(message("\"", scanner.line()), delimiter);
      row += message(" ", scanner.line());
    }
    rows.rows_like(row).add(row, number);
  }

  std::shared_ptr<RowParser> parser_;
  std::deque<Records> frames_;
};

}  // namespace

std::unique_ptr<FrameReader> read_table(Source source) {
  return std::make_unique<TableReader>(std::move(source));
}

}  // namespace nearcell::io
