// Tinker's XYZ and ARC: for each frame a count with a title, perhaps a box, and a line for each
// atom with its number, name, position, type and bonds.
#include "io/file_cell.hpp"
#include "io/text/columns.hpp"
#include "io/text/text_reader.hpp"

namespace nearcell::io {

namespace {

bool is_tinker_box(const Fields& fields) {
  return fields.size() > 1 && is_real(fields[0]) && is_real(fields[1]);
}

bool is_tinker_atom(const Fields& fields) {
  return fields.size() >= 6 && parse_count(fields[0]) && !is_real(fields[1]) &&
         std::all_of(&fields[2], &fields[5], is_real) && parse_count(fields[5]);
}

FrameCell parse_tinker_box(const Fields& fields) {
  if (fields.size() != 6) throw BadLine("the box must have three edges and three angles");
  return cell_from_lengths_and_angles(cell_numbers(fields, "a number of the box"));
}

class TinkerReader final : public TextReader {
 public:
  using TextReader::TextReader;

 private:
  std::optional<PendingFrame> cut_frame() override {
    if (!scanner.advance_to_text()) return std::nullopt;
    const std::size_t count = point_count(first_word(scanner.line()), "atoms");
    FrameCell cell;
    if (count > 0) {
      const Fields fields = split(line_of("the atoms"));
      if (is_tinker_box(fields)) {
        cell = cell_or_doubt(scanner.number(), [&] { return parse_tinker_box(fields); });
      } else {
        scanner.put_back();
      }
    }
    return pending_frame(take_records(scanner, count, "atoms"), 3, cell, source.options,
                         Columns{.axes = {2, 3, 4}, .id = 0, .type = 1, .least = 5});
  }
};

}  // namespace

bool is_tinker(std::string_view opening) {
  const Fields lines = split(opening, "\r\n");
  if (lines.size() < 2 || !parse_count(first_word(lines[0])) || is_tinker_atom(split(lines[0])))
    return false;
  const Fields second = split(lines[1]);
  const bool has_box = second.size() == 6 && is_tinker_box(second) && lines.size() > 2;
  return is_tinker_atom(has_box ? split(lines[2]) : second);
}

std::unique_ptr<FrameReader> read_tinker(Source source) {
  return std::make_unique<TinkerReader>(std::move(source));
}

}  // namespace nearcell::io
