#include "io/text/text.hpp"

#include <array>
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

constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = to_lower(c);
  return lower;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, to_lower, to_lower);
}

Fields split(std::string_view text, std::string_view separators) {
  constexpr std::size_t kUsualFields = 16;
  std::array<bool, 256> table{};
  for (const unsigned char c : separators) table[c] = true;
  const auto separates = [&](unsigned char c) { return table[c]; };
  Fields fields;
  for (const auto* end = text.begin();;) {
    const auto* start = std::find_if_not(end, text.end(), separates);
    if (start == text.end()) return fields;
    end = std::find_if(start, text.end(), separates);
    fields.reserve(kUsualFields);
    fields.emplace_back(start, end);
  }
}

bool is_one_of(std::string_view word, std::string_view words) {
  if (word.empty() || word.contains(' ')) return false;
  for (std::size_t at = words.find(word); at != std::string_view::npos;
       at = words.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' '))
      return true;
  }
  return false;
}

std::optional<double> parse_real(std::string_view field) {
  double value = 0;
  if (parse_whole_field(field, value)) return value;
  const std::size_t mark = field.find_first_of("dD*");
  if (mark == std::string_view::npos) return std::nullopt;
  const std::size_t length = field.substr(mark).starts_with("*^") ? 2 : 1;
  if (field[mark] == '*' && length == 1) return std::nullopt;
  const std::string respelled = message(field.substr(0, mark), "e", field.substr(mark + length));
  return parse_whole_field(respelled, value) ? std::optional(value) : std::nullopt;
}

std::optional<std::size_t> parse_count(std::string_view field) {
  std::size_t value = 0;
  return parse_whole_field(field, value) ? std::optional(value) : std::nullopt;
}

std::string not_finite_cause(std::string_view field, std::string_view role) {
  if (field.empty()) return message(role, " is missing");
  return message(role, " is ", excerpt(field), ", which is not a finite number");
}

double finite_real(std::string_view field, std::string_view role) {
  const double value = parse_real(field).value_or(NAN);
  if (!std::isfinite(value)) throw BadLine(not_finite_cause(field, role));
  return value;
}

std::size_t point_count(std::string_view field, std::string_view things) {
  const std::optional<std::size_t> count = parse_count(trimmed(field));
  if (!count) throw BadLine("expected the number of ", things, ", but found ", excerpt(field));
  if (*count > kMaxPoints)
    throw BadLine("the frame has ", *count, " ", things, ", but the limit is ", kMaxPoints);
  return *count;
}

}  // namespace nearcell::io
