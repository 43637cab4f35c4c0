// The header of a PLY file, which lists its elements and their properties.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "io/input.hpp"

namespace nearcell::io {

struct PlyType {
  std::size_t bytes;
  /// Reads a value that is stored in this machine's byte order, or in the other.
  double (*load)(const std::byte* value, bool swapped);
};

struct PlyProperty {
  std::string name;  ///< In lower case.
  PlyType type;
  std::optional<PlyType> length_type;  ///< Only a list has one.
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
  bool ends_with_vertices = false;
  std::size_t lines = 0;
};

/// Leaves `input` at the first byte of the data.
PlyHeader read_ply_header(Input& input);

}  // namespace nearcell::io
