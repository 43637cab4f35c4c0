// What the readers of several formats share in reading a cell.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "io/file_error.hpp"
#include "io/frames.hpp"

namespace nearcell::io {

/// The result of parse(), or else a doubt about this line that holds the cause of its BadLine.
template <class Parse>
FrameCell cell_or_doubt(std::size_t line_number, const Parse& parse) {
  try {
    return parse();
  } catch (const BadLine& error) {
    return FrameCell::in_doubt(line_number, error.what());
  }
}

/// Throws BadLine unless each field is a finite number.
std::vector<double> cell_numbers(std::span<const std::string_view> fields, std::string_view role);

/// A periodic cell from 3 edges or the 9 numbers of its rows. All zeros mean no cell.
FrameCell cell_from_numbers(std::span<const double> numbers);

/// A periodic cell from a, b, c and the angles in degrees, with a along x and b in the xy plane.
/// Edges of 0 mean no cell. Throws BadLine if no cell has those angles.
FrameCell cell_from_lengths_and_angles(std::span<const double> numbers);

FrameCell scaled(FrameCell cell, double factor);

/// How many characters follow the decimal point of a number.
std::size_t decimals_of(std::string_view number);

}  // namespace nearcell::io
