#include "io/text.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "io/file_error.hpp"
#include "io/frames.hpp"

namespace nearcell::io {

namespace {

template <class T>
std::optional<T> parse_whole_field(std::string_view field) {
  if (field.starts_with('+') && !field.starts_with("+-")) field.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), value);
  if (error != std::errc() || end != field.data() + field.size()) return std::nullopt;
  return value;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

void split(std::string_view text, std::string_view separators,
           std::vector<std::string_view>& fields) {
  // A table, because find_first_of makes a library call for each character.
  std::array<bool, 256> table{};
  for (const char c : separators) table[static_cast<unsigned char>(c)] = true;
  const auto separates = [&](char c) { return table[static_cast<unsigned char>(c)]; };
  fields.clear();
  for (const auto* end = text.begin();;) {
    const auto* start = std::find_if_not(end, text.end(), separates);
    if (start == text.end()) return;
    end = std::find_if(start, text.end(), separates);
    fields.emplace_back(start, end);
  }
}

std::optional<double> parse_real(std::string_view field) {
  if (const auto value = parse_whole_field<double>(field)) return value;
  std::string respelled = lower_case(field);
  std::ranges::replace(respelled, 'd', 'e');
  return parse_whole_field<double>(respelled);
}

std::optional<std::size_t> parse_count(std::string_view field) {
  return parse_whole_field<std::size_t>(field);
}

LineReader::LineReader(const std::filesystem::path& path)
    : path_(path), stream_(open_input(path)) {}

bool LineReader::advance() {
  if (rest_.empty()) {
    if (!std::getline(stream_, text_)) {
      if (stream_.bad()) fail(system_cause());
      return false;
    }
    while (text_.ends_with('\r')) text_.pop_back();
    rest_ = text_;
  }
  ++number_;
  line_ = rest_.substr(0, rest_.find('\r'));  // A carriage return alone ends a line too.
  rest_.remove_prefix(std::min(line_.size() + 1, rest_.size()));
  // Files that were joined end to end have a mark at the start of each.
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (line_.starts_with(kByteOrderMark)) line_.remove_prefix(kByteOrderMark.size());
  if (number_ == 1 && line_.find('\0') != std::string::npos) {
    fail("this is not UTF-8 text; if it is UTF-16, save it as UTF-8");
  }
  return true;
}

const std::vector<std::string_view>& LineReader::fields() {
  split(line_, kBlanks, fields_);
  return fields_;
}

double LineReader::real(std::string_view field, std::string_view role) const {
  const std::optional<double> value = parse_real(field);
  if (!value || !std::isfinite(*value)) {
    fail(message(role, " is ", excerpt(field), ", which is not a finite number"));
  }
  return *value;
}

void LineReader::fail(std::string_view cause) const {
  throw FileError(message(path_.string(), ":", number_), cause);
}

}  // namespace nearcell::io
