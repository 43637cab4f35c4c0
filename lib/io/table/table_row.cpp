#include "io/table/table_row.hpp"

#include <cmath>

#include "io/table/table_cells.hpp"

namespace nearcell::io {

RowParser::RowParser(const TableSample& table, TableLayout layout, char decimal_mark)
    : layout_(std::move(layout)), delimiter_(table.delimiter), decimal_mark_(decimal_mark) {
  if (layout_.time_column == kNoColumn) return;
  const std::string_view cell = table.rows[0][layout_.time_column];
  first_time_ = cell;
  first_time_address_ = cell.data();
}

Record RowParser::parse(std::string_view line, const ReadOptions& options) {
  const Columns& columns = layout_.columns;
  Record record{.doubled_quotes = true};
  std::size_t cells = 0;
  std::size_t filled = 0;
  for (CellCursor cursor(line, delimiter_); !cursor.done(); ++cells) {
    const std::size_t axis = columns.axis_in(cells);
    if (axis < 3 && decimal_mark_ != ',' && cursor.take_number(record.position[axis])) {
      filled = cells + 1;
      continue;
    }
    const std::string_view cell = cursor.take();
    if (axis < 3)
      record.position[axis] = cell_coordinate(cell, decimal_mark_, kAxisNames[axis], options);
    if (cells >= columns.least && cell.starts_with('#') &&
        (delimiter_ == kBlankDelimiter || cells >= columns.most))
      break;
    if (cells == columns.id) record.id = cell;
    if (cells == columns.type) record.type = cell;
    if (cells == layout_.time_column) note_time(cell);
    if (!cell.empty()) filled = cells + 1;
  }
  // Empty cells count towards the least, but not towards the most.
  columns.check_count(std::max(filled, std::min(cells, columns.most)), line);
  return record;
}

void RowParser::note_time(std::string_view cell) {
  if (cell.empty() || cell.data() == first_time_address_) return;
  std::atomic<bool>& finding = cell == first_time_ ? first_time_recurs_ : time_varies_;
  if (!finding) finding = true;
}

void RowParser::check_doubts(const Frame& frame) const {
  if (layout_.may_have_frames && first_time_recurs_ && time_varies_)
    throw FileError(*layout_.may_have_frames);
  if (!layout_.x_may_be_ids) return;
  for (std::size_t i = 0; i < frame.points.size(); ++i) {
    if (const double x = frame.coordinates[3 * i]; x > std::floor(x)) return;
  }
  throw FileError(*layout_.x_may_be_ids);
}

PendingFrame table_frame(Records rows, const std::shared_ptr<RowParser>& parser,
                         std::shared_ptr<const ReadOptions> options) {
  PendingFrame pending = pending_frame(std::move(rows), parser->dimension(), {}, std::move(options),
                                       [parser](std::string_view line, const ReadOptions& read) {
                                         return parser->parse(line, read);
                                       });
  pending.parse = [parser, parse = std::move(pending.parse)](Frame& frame, Team& team) {
    parse(frame, team);
    parser->check_doubts(frame);
  };
  return pending;
}

}  // namespace nearcell::io
