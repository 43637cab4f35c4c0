#include "io/xyz/xyz_cell.hpp"

#include <algorithm>

#include "io/file_cell.hpp"
#include "io/md/ipi.hpp"

namespace nearcell::io {

namespace {

FrameCell may_be_cell(std::string_view text, std::size_t line_number) {
  return FrameCell::in_doubt(line_number, message(excerpt(trimmed(text)), " may give a cell"));
}

/// `word` is in lower case. The numbers of a supercell count repeats, so it is not one.
bool is_word_for_cell(std::string_view word) {
  for (const std::string_view stem : {"cell", "box", "lattice", "unitcell", "pbc", "abc"}) {
    if (word.starts_with(stem)) return true;
  }
  return word == "alat" || word == "dimensions" || word.ends_with("box");
}

/// A time such as 12:30:45 stays one word.
Fields words_of(std::string& text) {
  for (std::size_t k = text.find(':', 1); k != std::string::npos; k = text.find(':', k + 1)) {
    if (is_digit(text[k - 1]) && is_digit(text[k + 1])) text[k] = 'h';
  }
  return split(text, " \t,;:=_#*\"'()[]{}");
}

/// How many numbers the word holds: three for 10x10x12.
std::size_t numbers_in(std::string_view word) {
  const auto belongs = [](char c) {
    return is_digit(c) || c == '.' || c == '-' || c == '+' || c == 'e' || c == 'x';
  };
  const bool is_numeric = std::ranges::all_of(word, belongs) && std::ranges::any_of(word, is_digit);
  return is_numeric ? 1 + std::ranges::count(word, 'x') : 0;
}

/// Whether free text has three numbers in a row after a word for a cell, with the names of edges as
/// in "a=5 b=5 c=8", or before right angles. One length is enough straight after "box" or "cell".
bool describes_cell(std::string_view comment) {
  std::string text = lower_case(comment);
  bool has_word_for_cell = false;
  const char* box_word = nullptr;
  std::size_t numbers = 0;
  std::size_t edge_names = 0;
  std::size_t right_angles = 0;
  for (const std::string_view word : words_of(text)) {
    if (const std::size_t count = numbers_in(word); count > 0) {
      // In "box 3", the number may count boxes.
      if (box_word != nullptr &&
          std::string_view(box_word, word.end()).find_first_of("=:.") != std::string_view::npos)
        return true;
      box_word = nullptr;
      numbers += count;
      if (numbers > 3 && word.starts_with("90") && parse_real(word) == 90) ++right_angles;
      if (numbers >= 3 && (has_word_for_cell || edge_names >= 3 || right_angles >= 2)) return true;
    } else if (is_word_for_cell(word)) {
      has_word_for_cell = true;
      box_word = word.starts_with("box") || word.starts_with("cell") ? word.data() : nullptr;
    } else if (is_one_of(word, "a b c lx ly lz")) {
      ++edge_names;
    } else if (!has_word_for_cell || !is_one_of(word, "x y z l size length side edge")) {
      numbers = edge_names = right_angles = 0;
      box_word = nullptr;
    }
  }
  return false;
}

/// PLUMED writes 3 edges or 9 components, all with the same number of decimals. Other lines of bare
/// numbers may be a cell too, or such things as a step, a time and an energy.
FrameCell cell_in_numbers(std::string_view comment, const Fields& fields, std::size_t line_number) {
  const std::vector<double> numbers = cell_numbers(fields, "a number of the box");
  if (std::ranges::count(numbers, 0) == std::ssize(numbers)) return {};
  const bool starts_with_edges = numbers[0] > 0 && numbers[1] > 0 && numbers[2] >= 0;
  const bool are_spelled_alike = std::ranges::all_of(fields, [&](std::string_view field) {
    return decimals_of(field) > 0 && decimals_of(field) == decimals_of(fields[0]);
  });
  const bool is_cube = numbers.size() == 3 && std::ranges::count(numbers, numbers[0]) == 3;
  const bool is_box = numbers.size() == 9 || (numbers.size() == 3 && starts_with_edges);
  if (is_box && (are_spelled_alike || is_cube)) return cell_from_numbers(numbers);
  // Only a tilt would make a negative number part of a cell.
  if (is_box || (starts_with_edges && (numbers.size() >= 6 || std::ranges::min(numbers) >= 0)))
    return may_be_cell(comment, line_number);
  return {};
}

}  // namespace

FrameCell cell_in_comment(std::string_view comment, std::size_t line_number) {
  return cell_or_doubt(line_number, [&] {
    if (const std::optional<FrameCell> cell = ipi_cell(comment)) return *cell;
    if (is_bare_numbers(comment))
      return cell_in_numbers(comment, split(comment, " \t,#"), line_number);
    return describes_cell(comment) ? may_be_cell(comment, line_number) : FrameCell();
  });
}

bool is_bare_numbers(std::string_view comment) {
  if (comment.find_first_not_of("0123456789.+-eEdD \t,#") != std::string_view::npos) return false;
  const Fields fields = split(comment, " \t,#");
  return fields.size() >= 3 && std::ranges::all_of(fields, is_real);
}

bool is_vector_row(std::string_view line) {
  const std::string_view label = first_word(line);
  return label.size() > 1 && is_one_of(label, "VEC1 VEC2 VEC3 Vector1 Vector2 Vector3 Tv TV");
}

void TrailingCell::add_vector(std::string_view line, std::size_t line_number) {
  if (cell_ && cell_->is_in_doubt()) return;
  cell_ = cell_or_doubt(line_number, [&] {
    const Fields fields = split(line);
    const std::size_t axis = vector_count_++;
    const char number = fields[0].back();
    if (axis >= 3 || fields.size() != 4 || (number <= '9' && number - '1' != std::int64_t(axis)))
      throw BadLine("expected cell vector ", axis + 1, ", but found ", excerpt(line));
    std::ranges::copy(cell_numbers(std::span(fields).subspan(1), "a number of the cell"),
                      vectors_[axis].begin());
    return FrameCell{Cell::from_vectors(vectors_[0], vectors_[1], vectors_[2]),
                     {true, axis >= 1, axis >= 2}};
  });
}

void TrailingCell::read_rows(Scanner& scanner, std::size_t atom_width) {
  while (scanner.advance_to_text()) {
    const std::string_view line = trimmed(scanner.line());
    if (parse_count(line)) return scanner.put_back();
    // ORCA parts frames with >, and Open Babel gives the cell's origin after its vectors.
    if (line == ">" || (cell_ && (cell_->is_in_doubt() || line.starts_with("Offset")))) continue;
    if (is_vector_row(line)) {
      add_vector(line, scanner.number());
      continue;
    }
    const Fields fields = split(line);
    const bool is_named = is_word_for_cell(lower_case(fields[0])) || describes_cell(line);
    if (!is_named && fields.size() == atom_width && std::ranges::count_if(fields, is_real) >= 3)
      throw BadLine("there are more atoms than the frame's first line gives");
    // Anything else is reported as the broken start of the next frame.
    if (!is_named && !is_bare_numbers(line)) return scanner.put_back();
    cell_ = may_be_cell(line, scanner.number());
  }
}

}  // namespace nearcell::io
