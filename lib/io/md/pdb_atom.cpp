#include "io/md/pdb_atom.hpp"

#include <cctype>

#include "io/text/columns.hpp"

namespace nearcell::io {

namespace {

// These count from 0.
constexpr std::size_t kStartOfX = 30;
constexpr std::size_t kEndOfZ = 54;
constexpr std::size_t kNumberWidth = 8;

bool is_letter(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; }

/// A number too wide for its columns pushes the rest of the line along, so that the digits of z
/// run on past its last column. Programs that write fewer decimals instead keep to the columns.
bool has_overflowed(std::string_view line) {
  constexpr std::size_t kDecimalPointOfZ = 50;
  return line[kDecimalPointOfZ] != '.' && line.size() > kEndOfZ && is_digit(line[kEndOfZ]) &&
         is_digit(line[kEndOfZ - 1]) &&
         line.find('.', kEndOfZ - kNumberWidth + 3) > kDecimalPointOfZ;
}

/// Each number then ends three digits after its decimal point. Returns where z ends.
std::size_t parse_overflowed_position(std::string_view line, Record& atom) {
  std::size_t start = kStartOfX;
  for (std::size_t c = 0; c < 3; ++c) {
    const std::size_t end = std::min(line.find('.', start), line.size()) + 4;
    const std::string_view field = line.substr(start, end - start);
    const bool fits =
        field.size() == kNumberWidth || (field.size() > kNumberWidth && field[0] != ' ');
    if (end > line.size() || !fits || !is_digit(field.back()))
      throw BadLine("x, y and z are not in columns 31 to 54, where PDB has them");
    atom.position[c] = finite_real(trimmed(field), kAxisNames[c]);
    start = end;
  }
  return start;
}

/// The format puts the element in the first two columns of the name, unless that fills all four. A
/// lone ion is often named after its residue instead.
std::string_view element_in_name(std::string_view line) {
  const std::string_view name = pdb_columns(line, 13, 16);
  const std::string_view letters(std::ranges::find_if(name, is_letter), name.end());
  const bool is_ion = name == pdb_columns(line, 18, 20);
  const bool has_two_letters = is_letter(line[12]) && is_letter(line[13]) && name.size() < 4;
  return is_ion ? name : letters.substr(0, has_two_letters ? 2 : 1);
}

void set_type(Record& atom, std::string_view line, std::string_view element,
              const ReadOptions& options) {
  const std::string_view name = pdb_columns(line, 13, 16);
  // Old entries number their lines in the element's columns.
  const bool has_element = !element.empty() && is_letter(element[0]);
  atom.type_is_element = options.type_column.empty() ? has_element : options.type_column != "name";
  atom.type = !atom.type_is_element ? name : has_element ? element : element_in_name(line);
  if (has_element || name.empty()) return;

  const auto is_wanted = [&](std::string_view type) {
    return std::ranges::contains(options.types, type);
  };
  if (options.type_column.empty() && !is_wanted(name) &&
      (is_wanted(element_in_name(line)) || is_wanted(name.substr(0, 1)))) {
    throw BadLine("the atom ", excerpt(name), " has no element, and --cutoff may mean elements or ",
                  "names; give ", options.flag_prefix, "type-column element or ",
                  options.flag_prefix, "type-column name");
  }
}

}  // namespace

Record parse_pdb_atom(std::string_view line, const ReadOptions& options) {
  if (line.size() < kEndOfZ) throw BadLine("the atom's line ends before column 54, where z ends");
  Record atom;
  std::size_t shift = 0;
  if (has_overflowed(line)) {
    shift = parse_overflowed_position(line, atom) - kEndOfZ;
  } else {
    atom.position = {
        parse_coordinate(pdb_columns(line, 31, 38), "x, in columns 31 to 38,", options),
        parse_coordinate(pdb_columns(line, 39, 46), "y, in columns 39 to 46,", options),
        parse_coordinate(pdb_columns(line, 47, 54), "z, in columns 47 to 54,", options)};
  }
  // A serial number of six digits takes the blank after ATOM.
  if (options.ids) atom.id = pdb_columns(line, line[0] == 'A' ? 5 : 7, 11);
  if (!options.types.empty())
    set_type(atom, line, pdb_columns(line, 77 + shift, 78 + shift), options);
  return atom;
}

}  // namespace nearcell::io
