// XYZ and extended XYZ: for each frame a count, a comment, and a line for each atom.
#include "io/xyz.hpp"

#include "io/text_reader.hpp"
#include "io/xyz_header.hpp"

namespace nearcell::io {

namespace {

class XyzReader final : public TextReader {
 public:
  using TextReader::TextReader;

 private:
  std::optional<PendingFrame> cut_frame() override {
    if (!scanner.advance_to_text()) return std::nullopt;
    const std::size_t count =
        point_count(scanner.line(), is_first_frame ? "atoms" : "atoms of another frame");
    if (!scanner.advance() && count > 0) throw BadLine("the file ends before the comment line");
    const XyzHeader header = parse_xyz_header(scanner.line());
    source.require_labels(header.columns.id != kNoColumn, header.columns.type != kNoColumn);
    if (count > 0 && header.columns.most == kNoColumn) require_label();
    return pending_frame(take_records(scanner, count, "atoms"), 3, header.cell, source.options,
                         header.columns);
  }

  /// Lines of x y z and more, with no label, would otherwise be read one column late, and those
  /// with two labels one early.
  void require_label() {
    if (!scanner.advance_to_text()) return;
    const Fields fields = split(scanner.line());
    const std::string_view label = fields[0];
    if (label.find('.') != std::string_view::npos && parse_real(label)) {
      throw BadLine("expected an atom's label, but found ", excerpt(label),
                    "; for points without labels, give ", source.options->flag_prefix,
                    "format table");
    }
    if (fields.size() > 4 && parse_count(label) && parse_count(fields[1]) &&
        fields[2].find('.') != std::string_view::npos) {
      throw BadLine(
          "this may be an id and a type before x, y and z; name the columns with Properties in the "
          "comment line");
    }
    scanner.put_back();
  }
};

}  // namespace

std::unique_ptr<FrameReader> read_xyz(Source source) {
  return std::make_unique<XyzReader>(std::move(source));
}

void write_xyz(OutputFile& file, std::span<const std::array<double, 3>> points,
               const std::optional<Cell>& cell) {
  file.write(message(points.size(), "\n"));
  if (cell) {
    const auto& [a, b, c] = cell->vectors();
    file.write(
        message("Lattice=\"", joined(a, " "), " ", joined(b, " "), " ", joined(c, " "), "\" "));
  }
  file.write(message("Properties=species:S:1:pos:R:3 pbc=\"", cell ? "T T T" : "F F F", "\"\n"));
  for (const auto& [x, y, z] : points) file.write(message("X ", x, " ", y, " ", z, "\n"));
}

}  // namespace nearcell::io
