#include "io/xyz/xyz_header.hpp"

#include <algorithm>

#include "io/file_cell.hpp"
#include "io/xyz/xyz_cell.hpp"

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
  std::size_t length = kOpeners.contains(text[0]) ? enclosed_length(text) : 0;
  if (length == 0) length = std::min(text.find_first_of(" \t=", 1), text.size());
  const std::string_view word = text.substr(0, length);
  text.remove_prefix(length);
  skip_blanks(text);
  return word;
}

struct Entry {
  std::string_view value;
  bool has_exact_key = false;

  [[nodiscard]] bool is_enclosed() const { return !value.empty() && kOpeners.contains(value[0]); }
};

/// The values of the three keys that matter. Other programs spell them in other cases, but ASE
/// leaves those to its users, so the exact spelling wins.
struct Entries {
  Entry properties;
  Entry lattice;
  Entry pbc;
};

/// Takes a value, and if its quotes were left out, the other numbers or flags of its list.
std::string_view take_list(std::string_view& text) {
  std::string_view list = take_word(text);
  if (Entry{list}.is_enclosed()) return list;
  for (std::string_view rest = text; !rest.empty(); text = rest) {
    const std::string_view word = take_word(rest);
    if (rest.starts_with('=') || !(is_real(word) || is_one_of(word, "T F True False true false")))
      break;
    list = {list.begin(), word.end()};
  }
  return list;
}

Entries parse_entries(std::string_view text) {
  Entries entries;
  if (!text.contains('=')) return entries;
  for (skip_blanks(text); !text.empty();) {
    std::string_view key = take_word(text);
    if (!text.starts_with('=')) continue;
    text.remove_prefix(1);
    skip_blanks(text);
    if (text.empty()) break;
    if (key.size() > 2 && key.starts_with('"')) key = key.substr(1, key.size() - 2);
    const auto take_as = [&](std::string_view name, Entry& entry) {
      if (!equal_ignoring_case(key, name) || (entry.has_exact_key && key != name)) return false;
      entry = {name == "Properties" ? take_word(text) : take_list(text), key == name};
      return true;
    };
    if (!take_as("Properties", entries.properties) && !take_as("Lattice", entries.lattice) &&
        !take_as("pbc", entries.pbc))
      take_word(text);
  }
  return entries;
}

/// Free text may say "lattice=fcc" and mean no cell by it.
bool is_cell(const Entry& lattice, std::size_t items, bool has_properties) {
  if (items == 9) return true;
  if (lattice.has_exact_key) return has_properties || lattice.is_enclosed();
  return items == 3 && lattice.is_enclosed() && !has_properties;
}

FrameCell parse_lattice(std::string_view value, const Fields& items) {
  if (items.size() != 9 && items.size() != 3)
    throw BadLine("Lattice must be 9 numbers in quotes, but is ", excerpt(value));
  return cell_from_numbers(cell_numbers(items, "a number of Lattice"));
}

std::array<bool, 3> parse_pbc(std::string_view value) {
  const auto items = split(value, kListPunctuation);
  std::array<bool, 3> flags{};
  for (std::size_t k = 0; k < 3; ++k) {
    const std::string word =
        items.size() == 3 || items.size() == 1 ? lower_case(items[k % items.size()]) : "";
    flags[k] = word == "t" || word == "true" || word == "1";
    if (!flags[k] && word != "f" && word != "false" && word != "0")
      throw BadLine("pbc must be three of T and F, but is ", excerpt(value));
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

XyzHeader parse_xyz_header(std::string_view line, std::size_t line_number) {
  const Entries entries = parse_entries(line);
  // Free text may say "properties = none" and mean nothing by it.
  const bool has_properties = entries.properties.value.contains(':');
  XyzHeader header;
  if (has_properties) header.columns = parse_properties(entries.properties.value);

  const Entry& lattice = entries.lattice;
  const Fields items = split(lattice.value, kListPunctuation);
  header.cell =
      is_cell(lattice, items.size(), has_properties)
          ? cell_or_doubt(line_number, [&] { return parse_lattice(lattice.value, items); })
          : cell_in_comment(line, line_number);
  const Entry& pbc = entries.pbc;
  if (!pbc.value.empty() && (header.cell.periodic[0] || has_properties || pbc.is_enclosed())) {
    header.cell = cell_or_doubt(line_number, [&] {
      header.cell.periodic = parse_pbc(pbc.value);
      return header.cell;
    });
  }
  return header;
}

}  // namespace nearcell::io
