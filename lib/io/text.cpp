#include "io/text.hpp"

#include <cctype>
#include <charconv>
#include <cmath>

#include "base/limits.hpp"
#include "io/file_error.hpp"

namespace nearcell::io {

namespace {

template <class T>
bool parse_whole_field(std::string_view field, T& value) {
  if (field.starts_with('+') && !field.starts_with("+-")) field.remove_prefix(1);
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), value);
  return error == std::errc() && end == field.data() + field.size();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

Fields split(std::string_view text, std::string_view separators) {
  Fields fields;
  for (std::size_t end = 0;;) {
    const std::size_t start = text.find_first_not_of(separators, end);
    if (start == std::string_view::npos) return fields;
    end = text.find_first_of(separators, start);
    fields.push_back(text.substr(start, end - start));
  }
}

bool is_one_of(std::string_view word, std::string_view words) {
  return std::ranges::count(split(words), word) > 0;
}

std::optional<double> parse_real(std::string_view field) {
  double value = 0;
  if (parse_whole_field(field, value)) return value;
  std::string respelled = lower_case(field);
  std::ranges::replace(respelled, 'd', 'e');
  return parse_whole_field(respelled, value) ? std::optional(value) : std::nullopt;
}

std::optional<std::size_t> parse_count(std::string_view field) {
  std::size_t value = 0;
  return parse_whole_field(field, value) ? std::optional(value) : std::nullopt;
}

double finite_real(std::string_view field, std::string_view role) {
  double value = 0;
  if (!parse_whole_field(field, value)) value = parse_real(field).value_or(NAN);
  if (std::isfinite(value)) return value;
  if (field.empty()) throw BadLine(role, " is missing");
  throw BadLine(role, " is ", excerpt(field), ", which is not a finite number");
}

std::size_t point_count(std::string_view field, std::string_view things) {
  const std::optional<std::size_t> count = parse_count(trimmed(field));
  if (!count) throw BadLine("expected the number of ", things, ", but found ", excerpt(field));
  if (*count > kMostPoints)
    throw BadLine("the frame has ", *count, " ", things, ", but the limit is ", kMostPoints);
  return *count;
}

}  // namespace nearcell::io
