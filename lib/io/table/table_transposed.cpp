#include "io/table/table_transposed.hpp"

#include "io/table/table_cells.hpp"
#include "io/table/table_sample.hpp"
#include "io/text/columns.hpp"

namespace nearcell::io {

namespace {

using Row = std::vector<double>;

Row parse_row(std::string_view line, char delimiter, const ReadOptions& options) {
  const Fields cells = cells_of(line, delimiter);
  Row values;
  for (const std::string_view& cell : cells) {
    if (&cell == cells.data() && !looks_like_number(cell) && !is_missing_value(cell)) continue;
    const char mark = options.decimal_mark != 0 || delimiter == ';' ? options.decimal_mark : '.';
    values.push_back(cell_coordinate(cell, mark, "a coordinate", options));
  }
  return values;
}

}  // namespace

PendingFrame read_transposed_table(Scanner& scanner, const Source& source) {
  source.require_labels(false, false);
  const ReadOptions& options = *source.options;
  const TableSample table = sample_table(scanner.upcoming(), {});
  std::vector<Row> rows;
  while (scanner.advance()) {
    if (scanner.number() < table.first_line || !has_content(scanner.line(), table.delimiter))
      continue;
    rows.push_back(parse_row(scanner.line(), table.delimiter, options));
    if (rows.back().size() != rows[0].size())
      throw BadLine("expected ", rows[0].size(), " numbers, but found ", rows.back().size());
  }
  std::vector<Row> axes;
  for (const std::string& word : options.columns) {
    const std::size_t row = numbered_column(word, source);
    if (row >= rows.size()) source.input.fail(message("there is no row ", word));
    axes.push_back(rows[row]);
  }
  if (axes.empty()) axes = std::move(rows);
  if (axes.size() != 2 && axes.size() != 3) {
    source.input.fail(message("there are ", axes.size(), " rows; choose the coordinates with ",
                              options.flag_prefix, "columns, such as 1,2,3"));
  }
  const std::size_t size = axes[0].size();
  return {size, [size, axes = std::move(axes)](Frame& frame, Team&) {
            make_room(frame, size, axes.size(), {});
            for (std::size_t c = 0; c < axes.size(); ++c) {
              for (std::size_t i = 0; i < size; ++i) frame.coordinates[3 * i + c] = axes[c][i];
            }
          }};
}

}  // namespace nearcell::io
