#include "io/md/ipi.hpp"

#include "io/file_cell.hpp"
#include "io/text/text.hpp"

namespace nearcell::io {

namespace {

double in_bohr(std::string_view unit) {
  constexpr double kAngstrom = 1.8897261;  // As i-PI rounds it.
  if (unit.empty() || is_one_of(unit, "atomic_unit automatic")) return 1;
  if (is_one_of(unit, "angstrom ase")) return kAngstrom;
  if (unit == "nanometer") return 10 * kAngstrom;
  if (unit == "picometer") return kAngstrom / 100;
  throw BadLine("the unit ", excerpt(unit), " is not known");
}

}  // namespace

double ipi_cell_scale(std::string_view comment, std::string_view default_unit) {
  std::string_view cell_unit = default_unit;
  std::string_view position_unit = default_unit;
  for (const std::string_view word : split(comment)) {
    const std::size_t brace = word.find('{');
    if (brace == std::string_view::npos || !word.ends_with('}')) continue;
    const std::string_view name = word.substr(0, brace);
    const std::string_view unit = word.substr(brace + 1, word.size() - brace - 2);
    if (name == "cell") {
      cell_unit = unit;
    } else if (name.empty() || name.ends_with("positions") || name.ends_with("x_centroid")) {
      position_unit = unit;
    } else {
      throw BadLine(excerpt(word), " is the unit of neither the cell nor positions");
    }
  }
  return cell_unit == position_unit ? 1 : in_bohr(cell_unit) / in_bohr(position_unit);
}

std::optional<FrameCell> ipi_cell(std::string_view comment) {
  const std::size_t start = comment.find("CELL");
  if (start == std::string_view::npos) return std::nullopt;
  const Fields words = split(comment.substr(start), " \t()[]{}:");
  if (words.size() < 2 || !is_one_of(words[1], "abcABC H GENH")) return std::nullopt;
  const std::string_view form = words[1];
  const std::size_t count = form == "abcABC" ? 6 : 9;
  if (words.size() < 2 + count) throw BadLine("CELL(", form, ") needs ", count, " numbers");
  std::vector<double> numbers =
      cell_numbers(std::span(words).subspan(2, count), "a number of CELL");
  if (form == "H") {  // It has the vectors as columns, where GENH has them as rows.
    for (const auto& [upper, lower] : {std::pair{1, 3}, {2, 6}, {5, 7}})
      std::swap(numbers[upper], numbers[lower]);
  }
  return scaled(count == 6 ? cell_from_lengths_and_angles(numbers) : cell_from_numbers(numbers),
                ipi_cell_scale(comment, "atomic_unit"));
}

}  // namespace nearcell::io
