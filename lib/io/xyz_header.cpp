#include "io/xyz_header.hpp"

#include <algorithm>
#include <map>

#include "io/file_error.hpp"

namespace nearcell::io {

namespace {

constexpr std::string_view kOpeners = "\"'[{";
constexpr std::string_view kListPunctuation = " \t,\"'[]{}";

void skip_blanks(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
}

/// The length of the quoted or bracketed piece that starts `text`, or 0 if it never closes.
std::size_t enclosed_length(std::string_view text) {
  constexpr std::size_t kDeepest =
      16;  // Or each of many open brackets would search the whole line.
  const char open = text[0];
  const char close = open == '[' ? ']' : open == '{' ? '}' : open;
  std::size_t depth = 1;
  for (std::size_t k = 1; k < text.size() && depth <= kDeepest; ++k) {
    if (text[k] == '\\') {
      ++k;
    } else if (text[k] == close) {
      if (--depth == 0) return k + 1;
    } else if (text[k] == open) {
      ++depth;
    }
  }
  return 0;
}

/// Takes a key or a value, with its quotes or brackets, off the front of `text`.
std::string_view take_word(std::string_view& text) {
  std::size_t length = kOpeners.find(text[0]) != std::string_view::npos ? enclosed_length(text) : 0;
  if (length == 0) length = std::min(text.find_first_of(" \t=", 1), text.size());
  const std::string_view word = text.substr(0, length);
  text.remove_prefix(length);
  skip_blanks(text);
  return word;
}

/// The key=value pairs of a line, by key in lower case.
std::map<std::string, std::string_view> parse_pairs(std::string_view text) {
  std::map<std::string, std::string_view> pairs;
  for (skip_blanks(text); !text.empty();) {
    std::string key = lower_case(take_word(text));
    if (!text.starts_with('=')) continue;
    text.remove_prefix(1);
    skip_blanks(text);
    std::erase(key, '"');
    if (!text.empty()) pairs[key] = take_word(text);
  }
  return pairs;
}

Cell parse_lattice(std::string_view value) {
  std::vector<double> numbers;
  for (const std::string_view item : split(value, kListPunctuation)) {
    numbers.push_back(finite_real(item, "a number of Lattice"));
  }
  if (numbers.size() != 9 && numbers.size() != 3) {
    throw BadLine("Lattice must be 9 numbers in quotes, but is ", excerpt(value));
  }
  return Cell(numbers);
}

std::array<bool, 3> parse_pbc(std::string_view value) {
  const auto items = split(value, kListPunctuation);
  const std::string rule = message("pbc must be three of T and F, but is ", excerpt(value));
  if (items.size() != 3 && items.size() != 1) throw BadLine(rule);
  std::array<bool, 3> flags{};
  for (std::size_t k = 0; k < 3; ++k) {
    const std::string word = lower_case(items[k % items.size()]);
    flags[k] = word == "t" || word == "true" || word == "1";
    if (!flags[k] && word != "f" && word != "false" && word != "0") throw BadLine(rule);
  }
  return flags;
}

Columns parse_properties(std::string_view value) {
  const Fields items = split(value, ":\"'");
  Columns columns;
  for (std::size_t k = 0; k < items.size(); k += 3) {
    const auto count = k + 2 < items.size() ? parse_count(items[k + 2]) : std::nullopt;
    if (!count || *count > 1'000'000)
      throw BadLine("Properties must be triples of name:type:count, but is ", excerpt(value));
    const std::string name = lower_case(items[k]);
    const std::size_t first = columns.least;
    if ((name == "pos" || name == "positions") && *count == 3 && columns.axes[0] == kNoColumn)
      columns.axes = {first, first + 1, first + 2};
    if (name == "id") columns.id = first;
    if (name == "species" || (columns.type == kNoColumn && is_one_of(name, "element type z")))
      columns.type = first;
    columns.least += *count;
  }
  if (columns.axes[0] == kNoColumn) throw BadLine("Properties has no pos:R:3 in ", excerpt(value));
  columns.most = columns.least;
  return columns;
}

}  // namespace

XyzHeader parse_xyz_header(std::string_view line) {
  const auto pairs = parse_pairs(line);
  const auto properties = pairs.find("properties");
  const auto lattice = pairs.find("lattice");
  const auto pbc = pairs.find("pbc");
  // Free text may say "lattice=fcc" or "properties = none" and mean nothing by it.
  const bool has_properties =
      properties != pairs.end() && properties->second.find(':') != std::string_view::npos;
  const auto is_meant = [&](std::string_view value) {
    return has_properties || kOpeners.find(value[0]) != std::string_view::npos;
  };

  XyzHeader header;
  if (has_properties) header.columns = parse_properties(properties->second);
  if (lattice != pairs.end() && is_meant(lattice->second)) {
    header.cell = FrameCell::fully_periodic(parse_lattice(lattice->second));
  }
  if (pbc != pairs.end() && (header.cell.vectors || is_meant(pbc->second))) {
    header.cell.periodic = parse_pbc(pbc->second);
  }
  return header;
}

}  // namespace nearcell::io
