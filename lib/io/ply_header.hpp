// The header of a PLY file, which lists its elements and their properties.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "io/binary_number.hpp"
#include "io/input.hpp"

namespace nearcell::io {

struct PlyProperty {
  std::string name;  ///< In lower case.
  NumberType type;
  std::optional<NumberType> length_type;  ///< Only a list has one.
};

struct PlyElement {
  std::string name;
  std::size_t count;
  std::vector<PlyProperty> properties;
};

struct PlyHeader {
  bool is_text = false;
  bool swapped = false;
  std::vector<PlyElement> before;  ///< The elements that precede the vertices.
  PlyElement vertices;
  std::vector<PlyElement> after;
  std::size_t lines = 0;
};

/// Leaves `input` at the first byte of the data.
PlyHeader read_ply_header(InputFile& input);

}  // namespace nearcell::io
