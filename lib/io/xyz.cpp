#include "io/xyz.hpp"

#include <vector>

#include "base/limits.hpp"
#include "io/file_error.hpp"
#include "io/text.hpp"
#include "io/xyz_header.hpp"

namespace nearcell::io {

namespace {

class XyzReader final : public FrameReader {
 public:
  explicit XyzReader(const std::filesystem::path& path) : lines_(path) {}

  std::optional<Frame> next() override {
    do {
      if (!lines_.advance()) return std::nullopt;
    } while (lines_.fields().empty());
    const std::size_t count = read_count();
    if (!lines_.advance() && count > 0) lines_.fail("the file ends before the comment line");
    const XyzHeader header = parse_xyz_header(lines_);

    // Grows with what is read, since the count may be wrong.
    points_.clear();
    while (points_.size() < count) {
      if (!lines_.advance()) {
        lines_.fail(message("the file ends after ", points_.size(), " of ", count, " atoms"));
      }
      read_atom(header);
    }
    first_ = false;
    return Frame{points_, header.cell, header.periodic};
  }

 private:
  std::size_t read_count() {
    const auto& fields = lines_.fields();
    const auto count = fields.size() == 1 ? parse_count(fields[0]) : std::nullopt;
    if (!count) {
      lines_.fail(message("expected the number of atoms", first_ ? "" : " of another frame",
                          ", but found ", excerpt(lines_.line())));
    }
    if (*count > kMostPoints) {
      lines_.fail(message("the frame has ", *count, " atoms, but the limit is ", kMostPoints));
    }
    return *count;
  }

  void read_atom(const XyzHeader& header) {
    const auto& fields = lines_.fields();
    if (header.columns ? fields.size() != *header.columns : fields.size() < 4) {
      const std::string wanted = header.columns
                                     ? message("the ", *header.columns, " columns of Properties")
                                     : "a label and three coordinates";
      lines_.fail(message("expected ", wanted, ", but found ", fields.size(), " in ",
                          excerpt(lines_.line())));
    }
    const std::size_t x = header.x_column;
    points_.push_back({lines_.real(fields[x], "x"), lines_.real(fields[x + 1], "y"),
                       lines_.real(fields[x + 2], "z")});
  }

  LineReader lines_;
  std::vector<std::array<double, 3>> points_;
  bool first_ = true;
};

}  // namespace

std::unique_ptr<FrameReader> read_xyz(const std::filesystem::path& path) {
  return std::make_unique<XyzReader>(path);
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
