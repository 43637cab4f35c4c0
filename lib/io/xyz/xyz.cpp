// XYZ and extended XYZ: for each frame a count, a comment, and a line for each atom.
#include "io/xyz/xyz.hpp"

#include <cmath>

#include "io/text/column_values.hpp"
#include "io/text/text_reader.hpp"
#include "io/xyz/xyz_cell.hpp"
#include "io/xyz/xyz_columns.hpp"
#include "io/xyz/xyz_header.hpp"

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
    const std::string comment(scanner.line());
    const std::size_t comment_line = scanner.number();
    XyzHeader header = parse_xyz_header(comment, comment_line);
    Columns columns;
    if (header.columns) {
      columns = with_chosen_columns(*header.columns, source);
      atom_width_ = header.columns->most;
      plain_columns_.reset();
    } else if (count > 0 && scanner.advance_to_text()) {
      columns = plain_columns(count);
      if (header.cell.vectors && is_bare_numbers(comment) && !is_plausible_box(header.cell, count))
        header.cell = FrameCell::in_doubt(
            comment_line, "these numbers may be a box, but the atoms lie far outside it");
      scanner.put_back();
    }
    if (count > 0) source.require_labels(columns.id != kNoColumn, columns.type != kNoColumn);

    TrailingCell trailing;
    Records atoms = take_atoms(count, trailing);
    if (comment.starts_with("gdb ")) skip_qm9_properties();
    trailing.read_rows(scanner, atom_width_);
    return pending_frame(std::move(atoms), 3, trailing.cell().value_or(header.cell), source.options,
                         columns);
  }

  /// At a frame's first atom. The columns are judged again only if their number changes.
  Columns plain_columns(std::size_t count) {
    const std::size_t width = split(scanner.line()).size();
    if (!plain_columns_ || width != atom_width_)
      plain_columns_ = plain_xyz_columns(scanner.sample(count), source);
    atom_width_ = width;
    return *plain_columns_;
  }

  /// Bare numbers may be something other than PLUMED's box. Atoms may drift far out of a box in the
  /// course of a run, so only the first frame is judged.
  bool is_plausible_box(const FrameCell& cell, std::size_t count) {
    constexpr double kMaxBoxWidths = 3;
    if (!bare_box_is_plausible_) {
      const std::vector<Fields> atoms = scanner.sample(count);
      bare_box_is_plausible_ = true;
      for (std::size_t c = 0; c < 3; ++c) {
        double width = 0;
        for (const Cell::Vector& vector : cell.vectors.value().vectors())
          width += std::abs(vector[c]);
        if (ColumnValues(atoms, plain_columns_.value().axes[c]).spread() > kMaxBoxWidths * width)
          bare_box_is_plausible_ = false;
      }
    }
    return *bare_box_is_plausible_;
  }

  /// Some programs count the cell's vectors among the atoms, as the last.
  Records take_atoms(std::size_t count, TrailingCell& trailing) {
    return take_records(scanner, count, "atoms", [&](std::size_t lines_left) {
      if (lines_left > 3 || !is_vector_row(scanner.line())) return true;
      trailing.add_vector(scanner.line(), scanner.number());
      return false;
    });
  }

  /// QM9 follows the atoms with a line each of frequencies, SMILES and InChI.
  void skip_qm9_properties() {
    for (int line = 0; line < 3 && scanner.advance_to_text(); ++line) {
      if (parse_count(trimmed(scanner.line()))) return scanner.put_back();
    }
  }

  std::optional<Columns> plain_columns_;
  std::size_t atom_width_ = 0;
  std::optional<bool> bare_box_is_plausible_;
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
