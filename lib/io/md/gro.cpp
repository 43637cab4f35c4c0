// GROMACS .gro: for each frame a title, a count, atoms in fixed columns, and the box.
#include "io/file_cell.hpp"
#include "io/text/columns.hpp"
#include "io/text/text_reader.hpp"

namespace nearcell::io {

namespace {

// A line starts with four fields: the residue's number and name, and the atom's name and number.
constexpr std::size_t kLabelWidth = 5;
constexpr std::size_t kPositionStart = 4 * kLabelWidth;
constexpr std::size_t kWidthBeforeDecimals = 5;  // At any precision.

/// Tells an atom from a box, which has no name before its numbers.
bool is_atom(std::string_view line) {
  const std::string_view name = fixed_field(line, 2 * kLabelWidth, kLabelWidth);
  return line.size() >= kPositionStart + 3 * kLabelWidth && !is_real(name) &&
         name.find_first_not_of("0123456789.*- ") != std::string_view::npos &&
         parse_count(fixed_field(line, 3 * kLabelWidth, kLabelWidth));
}

/// As in GROMACS, the distance between two decimal points gives the width of the numbers.
std::optional<std::size_t> number_width(std::string_view line) {
  const std::size_t x = line.find('.', kPositionStart);
  const std::size_t y = x == std::string_view::npos ? x : line.find('.', x + 1);
  const std::size_t z = y == std::string_view::npos ? y : line.find('.', y + 1);
  if (z == std::string_view::npos || z - y != y - x) return std::nullopt;
  return y - x;
}

/// At a frame's first atom. If that is invalid, it lacks decimal points, and a later one decides.
std::size_t number_width(const Scanner& scanner) {
  constexpr std::size_t kUsualWidth = 8;
  std::optional<std::size_t> width = number_width(scanner.line());
  if (width) return *width;
  const std::string_view numbers =
      scanner.line().substr(std::min(kPositionStart, scanner.line().size()));
  if (numbers.find_first_of("nN*") == std::string_view::npos) {
    throw BadLine("expected x, y and z in columns of one width from column 21, but found ",
                  excerpt(numbers));
  }
  for (std::string_view text = scanner.upcoming(); !width && !text.empty();) {
    if (const std::string_view line = take_line(text); is_atom(line)) width = number_width(line);
  }
  return width.value_or(kUsualWidth);
}

Record parse_atom(std::string_view line, std::size_t width, const ReadOptions& options) {
  if (line.size() < kPositionStart + 3 * width)
    throw BadLine("expected an atom, but the line ends before z does: ", excerpt(line));
  // A number too wide for its columns pushes the decimals of z out of theirs.
  const std::size_t end = kPositionStart + 3 * width;
  if (line.size() > end && is_digit(line[end]) && is_digit(line[end - 1]) &&
      decimals_of(line.substr(end - width, width)) + kWidthBeforeDecimals < width)
    throw BadLine("a coordinate is too wide for its ", width, " columns");
  Record atom{.id = fixed_field(line, 3 * kLabelWidth, kLabelWidth),
              .type = fixed_field(line, 2 * kLabelWidth, kLabelWidth)};
  for (std::size_t c = 0; c < 3; ++c)
    atom.position[c] = parse_coordinate(fixed_field(line, kPositionStart + c * width, width),
                                        kAxisNames[c], options);
  return atom;
}

/// Numbers that fill their columns touch, and are then cut after the five decimals of GROMACS.
Fields box_fields(std::string_view line) {
  constexpr std::size_t kDecimals = 5;
  Fields fields;
  for (std::string_view word : split(line)) {
    while (word.find('.') != word.rfind('.')) {
      const std::size_t length = std::min(word.find('.') + 1 + kDecimals, word.rfind('.'));
      fields.push_back(word.substr(0, length));
      word.remove_prefix(length);
    }
    fields.push_back(word);
  }
  return fields;
}

FrameCell parse_box(std::string_view line, bool is_unended) {
  const Fields fields = box_fields(line);
  if (fields.size() != 3 && fields.size() != 9)
    throw BadLine("expected the 3 or 9 numbers of the box, but found ", excerpt(line));
  // People who type a box seldom give as many decimals as programs do.
  constexpr std::size_t kMinWrittenDecimals = 3;
  const std::size_t decimals = std::min(decimals_of(fields[0]), decimals_of(fields[1]));
  if (is_unended && decimals >= kMinWrittenDecimals && decimals_of(fields.back()) < decimals)
    throw BadLine("the file ends within the box, at ", excerpt(fields.back()));
  std::vector<double> v = cell_numbers(fields, "a box number");
  v.resize(9);
  return cell_from_numbers(std::array{v[0], v[3], v[4], v[5], v[1], v[6], v[7], v[8], v[2]});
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
      line_of("the atoms");
      width = number_width(scanner);
      scanner.put_back();
    }
    Records atoms = take_records(scanner, *count, "atoms");
    return pending_frame(std::move(atoms), 3, read_box(), source.options,
                         [width](std::string_view line, const ReadOptions& options) {
                           return parse_atom(line, width, options);
                         });
  }

  FrameCell read_box() {
    // ASE writes no box for a molecule, which looks just like a file that was cut off.
    if (!scanner.advance() || is_blank(scanner.line()))
      return FrameCell::in_doubt(scanner.number(), "the box is missing");
    if (is_atom(scanner.line())) throw BadLine("there are more atoms than the frame announces");
    return cell_or_doubt(scanner.number(),
                         [&] { return parse_box(scanner.line(), scanner.line_is_unended()); });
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
