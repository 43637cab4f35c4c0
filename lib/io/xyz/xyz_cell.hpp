// The cells that XYZ files hold outside the Lattice of extended XYZ.
#pragma once

#include <string_view>

#include "io/frames.hpp"
#include "io/text/scanner.hpp"

namespace nearcell::io {

/// i-PI's or PLUMED's cell, a doubt if the comment seems to hold one in another form, or none.
FrameCell cell_in_comment(std::string_view comment, std::size_t line_number);

/// Whether it holds three or more numbers, and nothing else.
bool is_bare_numbers(std::string_view comment);

/// Whether the line's label is one such as VEC1 or Tv, which marks a cell vector among the atoms.
bool is_vector_row(std::string_view line);

/// Collects the cell that the rows at the end of a frame give.
class TrailingCell {
 public:
  /// For a line of which is_vector_row() is true.
  void add_vector(std::string_view line, std::size_t line_number);

  /// Takes the lines that follow the atoms, up to the next frame. An atom has `atom_width` fields.
  /// Throws BadLine at a surplus atom.
  void read_rows(Scanner& scanner, std::size_t atom_width);

  [[nodiscard]] const std::optional<FrameCell>& cell() const { return cell_; }

 private:
  std::optional<FrameCell> cell_;
  std::array<Cell::Vector, 3> vectors_{};
  std::size_t vector_count_ = 0;
};

}  // namespace nearcell::io
