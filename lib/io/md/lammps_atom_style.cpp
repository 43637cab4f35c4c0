#include "io/md/lammps_atom_style.hpp"

#include <algorithm>

#include "io/text/column_values.hpp"

namespace nearcell::io {

namespace {

/// Columns count from 0, and three image flags may follow the last.
struct AtomStyle {
  std::string_view names;
  std::size_t type;
  std::size_t x;
  std::size_t width;  ///< 0 where it varies.
};

// These follow fields_data_atom in LAMMPS's atom_vec_*.cpp, from which its manual differs.
constexpr std::size_t kCommonStyles = 5;  // The first ones, which are told apart without a hint.
constexpr auto kStyles = std::to_array<AtomStyle>({
    {"atomic apip oxdna", 1, 2, 5},
    {"charge dpd mdpd", 1, 3, 6},
    {"molecular bond angle", 2, 3, 6},
    {"full amoeba", 2, 4, 7},
    {"sphere ellipsoid body peri edpd granular rheo", 1, 4, 7},
    {"bpm/sphere line tri", 2, 5, 8},
    {"electron sph meso rheo/thermal", 1, 5, 8},
    {"template", 4, 5, 8},
    {"dipole", 1, 3, 9},
    {"spin", 1, 2, 9},
    {"wavepacket", 1, 8, 11},
    {"mesont", 2, 9, 12},
    {"smd", 1, 10, 13},
    {"dielectric", 2, 4, 15},
    {"hybrid tdpd", 1, 2, 0},
});

const AtomStyle* style_called(std::string_view word) {
  const std::string name = lower_case(word.substr(0, word.find("/kk")));  // Kokkos's suffix.
  const auto* style = std::ranges::find_if(
      kStyles, [&](const AtomStyle& candidate) { return is_one_of(name, candidate.names); });
  return style == kStyles.end() ? nullptr : style;
}

constexpr std::string_view kPunctuation = " \t#,;:=()'\"";

std::string_view word_after_atom_style(const Fields& words) {
  const std::size_t k = find_column(words, "atom_style");
  return k != kNoColumn && k + 1 < words.size() ? words[k + 1] : "";
}

/// One word is a style, known or not. Several may be a remark, such as the names of the columns.
std::string_view style_in_comment(std::string_view comment) {
  const Fields words = split(comment, kPunctuation);
  if (words.size() == 1 || (!words.empty() && style_called(words[0]) != nullptr)) return words[0];
  return word_after_atom_style(words);
}

bool is_integer(std::string_view field) {
  return parse_count(field.substr(field[0] == '-')).has_value();
}

bool has_width_of(const AtomStyle& style, const Fields& atom) {
  return style.width == 0 ? atom.size() >= style.x + 3
                          : atom.size() == style.width || atom.size() == style.width + 3;
}

bool could_be(const AtomStyle& style, const Fields& atom, std::size_t types) {
  if (!has_width_of(style, atom) ||
      !std::all_of(atom.begin() + style.width, atom.end(), is_integer))
    return false;
  const std::string_view type = atom[style.type];
  const std::size_t number = parse_count(type).value_or(0);
  const bool after_molecule = style.type == 2;
  return (!after_molecule || is_integer(atom[1])) &&
         ((number >= 1 && number <= types) || !is_real(type));
}

/// A hybrid style has x, y and z straight after the type, where charge and sphere have other
/// values. It shows in a third column that spreads as a coordinate does, and a last that does not.
bool may_be_hybrid(const AtomStyle& style, const std::vector<Fields>& atoms) {
  if (style.type != 1 || style.x == 2) return false;
  const std::size_t last = style.width - 1;
  const double spread = std::max(ColumnValues(atoms, 3).spread(), ColumnValues(atoms, 4).spread());
  return !follows_from(atoms, 2, 1) && 4 * ColumnValues(atoms, 2).spread() >= spread &&
         (ColumnValues(atoms, last).are_whole() || follows_from(atoms, last, 1));
}

/// Common styles of one width agree on the positions, so a tie matters only for the types.
const AtomStyle* infer_style(const std::vector<Fields>& atoms, const AtomStyleHints& hints,
                             bool needs_types) {
  const AtomStyle* found = nullptr;
  for (const AtomStyle& style : std::span(kStyles).first(kCommonStyles)) {
    // Bonds need a style with molecules. Some programs list them with the atomic style all the
    // same.
    if (hints.has_bonds && style.type == 1 && style.x > 2) continue;
    if (!std::ranges::all_of(
            atoms, [&](const Fields& atom) { return could_be(style, atom, hints.types); }))
      continue;
    if (found != nullptr && needs_types) return nullptr;
    found = &style;
  }
  return found != nullptr && may_be_hybrid(*found, atoms) ? nullptr : found;
}

/// The style that the options or the file name, or nothing.
std::string_view named_style(const Fields& atom, const AtomStyleHints& hints,
                             const ReadOptions& options) {
  if (!options.atom_style.empty()) return first_word(options.atom_style);
  if (const std::string_view name = style_in_comment(hints.comment); !name.empty()) return name;
  // A title may have outlived the columns that it described.
  const std::string_view name = word_after_atom_style(split(hints.title, kPunctuation));
  const AtomStyle* style = style_called(name);
  return style == nullptr || has_width_of(*style, atom) ? name : "";
}

}  // namespace

Columns atom_columns(const std::vector<Fields>& atoms, const AtomStyleHints& hints,
                     const Source& source) {
  const ReadOptions& options = *source.options;
  const std::size_t width = atoms[0].size();
  if (!options.columns.empty()) return with_chosen_columns({.id = 0}, source);

  const std::string_view name = named_style(atoms[0], hints, options);
  const bool needs_types = !options.types.empty() && options.type_column.empty();
  const AtomStyle* style =
      name.empty() ? infer_style(atoms, hints, needs_types) : style_called(name);
  if (style == nullptr || !has_width_of(*style, atoms[0])) {
    throw BadLine(name.empty() ? "the atom style cannot be told from the columns"
                  : style == nullptr
                      ? message("atom style ", excerpt(name), " is not known")
                      : message("atom style ", excerpt(name), " does not have ", width, " columns"),
                  "; give ", options.flag_prefix, "atom-style, or the numbers of x, y and z with ",
                  options.flag_prefix, "columns");
  }
  return with_chosen_columns({.axes = {style->x, style->x + 1, style->x + 2},
                              .id = 0,
                              .type = style->type,
                              .least = style->width == 0 ? style->x + 3 : style->width,
                              .most = width},
                             source);
}

}  // namespace nearcell::io
