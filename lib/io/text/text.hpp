// Words and numbers within a line.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nearcell::io {

using Fields = std::vector<std::string_view>;

inline constexpr std::string_view kBlanks = " \t";
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  return text;
}

/// Looks from the end, where a line of data is seldom padded.
inline bool is_blank(std::string_view line) {
  return std::all_of(line.rbegin(), line.rend(), [](char c) { return is_blank(c); });
}

/// A field of a format with fixed columns, trimmed. Empty if the line ends before it.
inline std::string_view fixed_field(std::string_view line, std::size_t first, std::size_t width) {
  return trimmed(line.substr(std::min(first, line.size()), width));
}

inline std::string_view first_word(std::string_view line) {
  line = trimmed(line);
  return {line.begin(), std::ranges::find_if(line, [](char c) { return is_blank(c); })};
}

std::string lower_case(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);

/// The runs of characters between `separators`.
Fields split(std::string_view text, std::string_view separators = kBlanks);

/// Whether `word` is one of the blank-separated `words`.
bool is_one_of(std::string_view word, std::string_view words);

/// Nothing unless all of `field` is a number. Takes a plus sign, and for the exponent also
/// Fortran's D and Mathematica's *^.
std::optional<double> parse_real(std::string_view field);
std::optional<std::size_t> parse_count(std::string_view field);
inline bool is_real(std::string_view field) { return parse_real(field).has_value(); }

/// Says that `field`, which should have been `role`, is not a finite number.
std::string not_finite_cause(std::string_view field, std::string_view role);

/// Throws BadLine unless `field` is a finite number. `role` says what it should have been.
double finite_real(std::string_view field, std::string_view role);

/// Throws BadLine unless `field` is a number of `things` that one frame may have.
std::size_t point_count(std::string_view field, std::string_view things);

}  // namespace nearcell::io
