#include "io/table/table_names.hpp"

#include <algorithm>
#include <cctype>
#include <vector>

#include "io/text/columns.hpp"

namespace nearcell::io {

namespace {

using Words = std::vector<std::string>;

/// In lower case, without a unit in brackets. A capital after a small letter starts a word too.
Words words_of(std::string_view name) {
  Words words;
  unsigned char before = ' ';
  const auto is_in_word = [](unsigned char c) { return c >= 128 || std::isalnum(c) != 0; };
  for (const unsigned char c : name.substr(0, name.find_first_of("([/", 1))) {
    if (is_in_word(c)) {
      if (!is_in_word(before) || (std::islower(before) != 0 && std::isupper(c) != 0))
        words.emplace_back();
      words.back() += static_cast<char>(std::tolower(c));
    }
    before = c;
  }
  return words;
}

Words words_without_unit(std::string_view name) {
  Words words = words_of(name);
  if (words.size() > 1 && is_length_unit(words.back())) words.pop_back();
  return words;
}

bool is_word_for_position(std::string_view word) {
  return is_one_of(word,
                   "pos position positions coord coords coordinate coordinates point points center "
                   "centre centroid loc location");
}

/// The bare name without a last word that says how frames are counted, as in "time_ps".
std::string frame_stem(std::string_view name) {
  Words words = words_of(name);
  if (words.size() > 1 &&
      is_one_of(words.back(), "id index idx number num no nr h min s sec ms us ns ps fs"))
    words.pop_back();
  return joined(words, "");
}

}  // namespace

std::string bare_name(std::string_view name) { return joined(words_of(name), ""); }

bool is_length_unit(std::string_view word) {
  return is_one_of(word,
                   "m km cm mm um µm μm Μm micron microns nm pm Å å angstrom ft px pixel pixels pc "
                   "kpc mpc");
}

AxisMatch axis_match(std::string_view name, std::size_t axis) {
  const std::string_view letter = kAxisNames[axis];
  if (bare_name(name) == letter) return AxisMatch::kExact;
  const Words words = words_without_unit(name);
  const std::string stem = joined(words, "");
  const auto is_qualifier = [](std::string_view rest) {
    return rest.empty() || is_word_for_position(rest) || is_length_unit(rest);
  };
  if ((stem.starts_with(letter) && is_qualifier(stem.substr(1))) ||
      (stem.ends_with(letter) && is_qualifier(stem.substr(0, stem.size() - 1))))
    return AxisMatch::kWithWord;
  if (words.size() < 2 || !is_word_for_position(words[words.size() - 2]) ||
      (words.back() != letter && words.back() != to_text(axis)))
    return AxisMatch::kNone;
  return words.size() == 2 ? AxisMatch::kNumbered : AxisMatch::kLongName;
}

bool may_name_z(std::string_view name, const Fields& header) {
  const Words words = words_without_unit(name);
  const auto has = [](const Words& in, std::string_view wanted) {
    return find_column(in, wanted) != kNoColumn;
  };
  // Beside a width, a height is the size of an object.
  const auto is_width = [&](std::string_view other) { return has(words_of(other), "width w"); };
  const std::string stem = joined(words, "");
  if (stem == "h" || has(words, "height")) return std::ranges::none_of(header, is_width);
  return stem.starts_with('z') || is_one_of(stem, "up level layer plane ele hgt") ||
         has(words, "z elev elevation alt altitude depth slice höhe hoehe hauteur altura");
}

bool names_frames(std::string_view name) { return frame_stem(name) == "frame"; }

bool may_name_frames(std::string_view name) {
  // A capital T is more often a temperature.
  if (name.starts_with('T') && bare_name(name) == "t") return false;
  return is_one_of(frame_stem(name),
                   "t time timestep timepoint step frames snapshot image iteration");
}

}  // namespace nearcell::io
