// GROMACS .gro: for each frame a title, a count, atoms in fixed columns, and the box.
#include "io/columns.hpp"
#include "io/text_reader.hpp"

namespace nearcell::io {

namespace {

// A line starts with four fields: the residue's number and name, and the atom's name and number.
constexpr std::size_t kLabelWidth = 5;
constexpr std::size_t kPositionStart = 4 * kLabelWidth;

/// As in GROMACS, the distance between two decimal points gives the width of the numbers.
std::size_t number_width(std::string_view line) {
  const std::size_t x = line.find('.', kPositionStart);
  const std::size_t y = x == std::string_view::npos ? x : line.find('.', x + 1);
  const std::size_t z = y == std::string_view::npos ? y : line.find('.', y + 1);
  if (z == std::string_view::npos || z - y != y - x) {
    throw BadLine("expected x, y and z in columns of one width from column 21, but found ",
                  excerpt(line.substr(std::min(kPositionStart, line.size()))));
  }
  return y - x;
}

Record parse_atom(std::string_view line, std::size_t width) {
  if (line.size() < kPositionStart + 3 * width)
    throw BadLine("expected an atom, but the line ends before z does: ", excerpt(line));
  Record atom{.id = fixed_field(line, 3 * kLabelWidth, kLabelWidth),
              .type = fixed_field(line, 2 * kLabelWidth, kLabelWidth)};
  for (std::size_t c = 0; c < 3; ++c)
    atom.position[c] =
        finite_real(fixed_field(line, kPositionStart + c * width, width), kAxisNames[c]);
  return atom;
}

FrameCell parse_box(std::string_view line) {
  constexpr std::size_t kWidth = 10;
  Fields fields = split(line);
  // Numbers that fill their usual columns touch.
  if (std::ranges::any_of(fields, [](auto field) { return std::ranges::count(field, '.') > 1; })) {
    fields.clear();
    for (std::size_t first = 0, last = line.find_last_not_of(kBlanks); first <= last;
         first += kWidth)
      fields.push_back(fixed_field(line, first, kWidth));
  }
  if (fields.size() != 3 && fields.size() != 9)
    throw BadLine("expected the 3 or 9 numbers of the box, but found ", excerpt(line));
  std::array<double, 9> v{};
  for (std::size_t k = 0; k < fields.size(); ++k) v[k] = finite_real(fields[k], "a box number");
  if (v == std::array<double, 9>{}) return {};
  return FrameCell::fully_periodic({v[0], v[3], v[4], v[5], v[1], v[6], v[7], v[8], v[2]});
}

class GroReader final : public TextReader {
 public:
  using TextReader::TextReader;

 private:
  std::optional<PendingFrame> cut_frame() override {
    const std::optional<std::size_t> count = read_count();
    if (!count) return std::nullopt;
    std::size_t width = 0;
    if (*count > 0) {
      width = number_width(line_of("the atoms"));
      scanner.put_back();
    }
    Records atoms = take_records(scanner, *count, "atoms");
    // ASE writes no box for a molecule, which looks just like a file that was cut off.
    FrameCell cell;
    if (scanner.advance() && !is_blank(scanner.line())) {
      cell = parse_box(scanner.line());
    } else if (!source.options->has_own_space) {
      throw BadLine("the box is missing; if there is none, give --periodic none or --cell");
    }
    return pending_frame(std::move(atoms), 3, cell, source.options,
                         [width](std::string_view line) { return parse_atom(line, width); });
  }

  /// The title before it may be blank, or a number itself.
  std::optional<std::size_t> read_count() {
    const std::size_t title_line = scanner.number() + 1;
    if (!scanner.advance_to_text()) return std::nullopt;
    const bool may_be_count = scanner.number() > title_line && parse_count(trimmed(scanner.line()));
    const std::string first(scanner.line());
    const std::string_view second = line_of("the number of atoms");
    if (!may_be_count || parse_count(trimmed(second))) return point_count(second, "atoms");
    scanner.put_back();
    return point_count(first, "atoms");
  }
};

}  // namespace

std::unique_ptr<FrameReader> read_gro(Source source) {
  return std::make_unique<GroReader>(std::move(source));
}

}  // namespace nearcell::io
