// What the name of a table's column says about it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "io/text/text.hpp"

namespace nearcell::io {

/// In lower case, without a unit in brackets, and with only its letters and digits.
std::string bare_name(std::string_view name);

/// `word` is in lower case.
bool is_length_unit(std::string_view word);

/// How surely a name stands for an axis.
enum class AxisMatch {
  kNone,
  kLongName,  ///< "AreaShape_Center_X"
  kNumbered,  ///< "Points:0"
  kWithWord,  ///< "pos_x", "x_m" or "Centroid X µm"
  kExact,     ///< "x" or "X (mm)"
};

AxisMatch axis_match(std::string_view name, std::size_t axis);

/// Whether a column beside x and y may be the third coordinate, as "height_m" may.
bool may_name_z(std::string_view name, const Fields& header);

/// As "frame" and "frame_id" do.
bool names_frames(std::string_view name);

/// As "time" and "ImageNumber" may, though they may also be a value of each point.
bool may_name_frames(std::string_view name);

}  // namespace nearcell::io
