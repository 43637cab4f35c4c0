// Which field of a line holds what.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "io/readers.hpp"
#include "io/text/coordinate.hpp"
#include "io/text/records.hpp"
#include "io/text/text.hpp"

namespace nearcell::io {

inline constexpr std::array<std::string_view, 3> kAxisNames = {"x", "y", "z"};
inline constexpr std::size_t kNoColumn = SIZE_MAX;

/// Columns count from 0.
struct Columns {
  std::array<std::size_t, 3> axes = {kNoColumn, kNoColumn, kNoColumn};
  std::size_t id = kNoColumn;
  std::size_t type = kNoColumn;
  // How many fields a line may have. With no most, those after the least are not looked at.
  std::size_t least = 0;
  std::size_t most = kNoColumn;

  [[nodiscard]] std::size_t dimension() const { return axes[2] == kNoColumn ? 2 : 3; }

  /// Which axis is in `column`, or 3 for none.
  [[nodiscard]] std::size_t axis_in(std::size_t column) const {
    return column == axes[0] ? 0 : column == axes[1] ? 1 : column == axes[2] ? 2 : 3;
  }

  /// Throws BadLine unless a line may have this many fields.
  void check_count(std::size_t fields, std::string_view line) const {
    if (fields < least || fields > most) refuse_count(fields, line);
  }

  /// Parses a line whose fields lie between blanks. Throws BadLine.
  Record operator()(std::string_view line, const ReadOptions& options) const;

 private:
  [[noreturn]] void refuse_count(std::size_t fields, std::string_view line) const;
};

/// The column that an option gives by its number from 1, in a file that has no names for columns.
std::size_t numbered_column(const std::string& word, const Source& source);

/// `columns`, but with those that the options choose by number.
Columns with_chosen_columns(Columns columns, const Source& source);

/// The place in `names` of the first of the blank-separated `wanted` that is there, or kNoColumn.
template <class Names>
std::size_t find_column(const Names& names, std::string_view wanted) {
  for (const std::string_view name : split(wanted)) {
    const auto found = std::ranges::find(names, name);
    if (found != names.end()) return found - names.begin();
  }
  return kNoColumn;
}

}  // namespace nearcell::io
