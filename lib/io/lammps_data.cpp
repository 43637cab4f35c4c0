// LAMMPS data files: a title, a header with the counts and the box, and sections. Only Atoms is
// read.
#include <cctype>

#include "io/columns.hpp"
#include "io/text_reader.hpp"

namespace nearcell::io {

namespace {

/// The columns of the Atoms section, which three image flags may follow.
struct AtomStyle {
  std::string_view names;
  std::size_t type;
  std::size_t x;
  std::size_t width;  ///< 0 where it varies.
};

constexpr std::size_t kCommonStyles = 5;  // The first ones, which are told apart without a hint.
constexpr std::array<AtomStyle, 13> kStyles = {
    {{"atomic", 1, 2, 5},
     {"charge dpd mdpd", 1, 3, 6},
     {"molecular bond angle", 2, 3, 6},
     {"full", 2, 4, 7},
     {"sphere ellipsoid body peri edpd granular", 1, 4, 7},
     {"bpm/sphere line tri", 2, 5, 8},
     {"electron sph meso template", 1, 5, 8},
     {"dipole", 1, 3, 9},
     {"spin", 1, 2, 9},
     {"wavepacket", 1, 8, 11},
     {"smd", 1, 10, 13},
     {"dielectric", 1, 3, 14},
     {"hybrid tdpd", 1, 2, 0}}};

const AtomStyle* style_called(std::string_view name) {
  // An accelerator's suffix, as in full/kk, changes nothing.
  for (const std::string_view form : {name, name.substr(0, name.rfind('/'))}) {
    for (const AtomStyle& style : kStyles) {
      if (is_one_of(form, style.names)) return &style;
    }
  }
  return nullptr;
}

std::string_view without_comment(std::string_view line) { return line.substr(0, line.find('#')); }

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
         ((number >= 1 && number <= types) || !parse_real(type));
}

class DataReader final : public TextReader {
 public:
  using TextReader::TextReader;

 private:
  std::optional<PendingFrame> cut_frame() override {
    if (!is_first_frame || !scanner.advance()) return std::nullopt;
    const Fields title = split(scanner.line(), " \t,;");
    if (const std::size_t k = find_column(title, "atom_style");
        k != kNoColumn && k + 1 < title.size())
      title_style_ = style_called(title[k + 1]);
    bool in_header = true;
    while (advance()) {
      const Fields words = split(without_comment(scanner.line()));
      if (words.size() == 1 && words[0] == "Atoms") return read_atoms();
      in_header &= std::isalpha(static_cast<unsigned char>(words[0][0])) == 0;
      if (in_header) read_header_line(words);
    }
    if (count_ != 0) throw BadLine("the file ends without an Atoms section; is it LAMMPS data?");
    return pending_frame(Records(source.input.name()), 3, cell(), source.options, Columns());
  }

  /// Moves to the next line that has more than a comment.
  bool advance() {
    while (scanner.advance_to_text()) {
      if (trimmed(scanner.line())[0] != '#') return true;
    }
    return false;
  }

  void read_header_line(const Fields& words) {
    const auto start = std::ranges::find_if(words, [](std::string_view word) {
      return std::isalpha(static_cast<unsigned char>(word[0])) != 0;
    });
    const std::string key = joined(Fields(start, words.end()), " ");
    const auto numbers = [&](std::size_t count) {
      if (start != words.begin() + count)
        throw BadLine("expected ", count, " numbers before ", key);
      Cell::Vector values{};
      for (std::size_t c = 0; c < count; ++c) values[c] = finite_real(words[c], "a box number");
      return values;
    };
    if (key == "atoms") count_ = point_count(words[0], "atoms");
    if (key == "atom types") types_ = parse_count(words[0]).value_or(types_);
    if (key == "xy xz yz") {
      const Cell::Vector tilts = numbers(3);
      vectors_[1][0] = tilts[0];
      vectors_[2][0] = tilts[1];
      vectors_[2][1] = tilts[2];
    }
    for (std::size_t k = 0; k < 3; ++k) {
      if (key == message(kAxisNames[k], "lo ", kAxisNames[k], "hi")) {
        const Cell::Vector bounds = numbers(2);
        vectors_[k][k] = bounds[1] - bounds[0];
        is_given_[k] = true;
      } else if (key == std::array{"avec", "bvec", "cvec"}[k]) {
        vectors_[k] = numbers(3);
        is_given_[k] = true;
      }
    }
  }

  PendingFrame read_atoms() {
    if (!count_) throw BadLine("the header has no line 'N atoms'; its first line is a title");
    if (!is_given_[0] || !is_given_[1]) throw BadLine("the header gives no box");
    const Fields hint = split(scanner.line(), " \t#");
    const AtomStyle* hinted = hint.size() > 1 ? style_called(hint[1]) : nullptr;
    Columns columns;
    Records atoms(source.input.name());
    while (atoms.size() < *count_) {
      if (!advance())
        throw BadLine("the file ends after ", atoms.size(), " of ", *count_, " atoms");
      if (std::isalpha(static_cast<unsigned char>(scanner.line()[0])) != 0)
        throw BadLine("the Atoms section ends after ", atoms.size(), " of ", *count_, " atoms");
      if (atoms.size() == 0) columns = columns_for(split(without_comment(scanner.line())), hinted);
      atoms.add(scanner);
    }
    if (advance() && parse_count(split(scanner.line())[0]))
      throw BadLine("there are more atoms than the ", *count_, " of the header");
    source.input.finish();
    return pending_frame(
        std::move(atoms), 3, cell(), source.options,
        [columns](std::string_view line) { return columns(without_comment(line)); });
  }

  Columns columns_for(const Fields& atom, const AtomStyle* style) {
    const std::string option = source.options->flag_prefix + "atom-style";
    if (const std::string& name = source.options->atom_style; !name.empty()) {
      style = style_called(name);
      if (style == nullptr) source.input.fail(message(option, " ", name, " is not known"));
    }
    if (style == nullptr && title_style_ != nullptr && has_width_of(*title_style_, atom))
      style = title_style_;
    if (style == nullptr) style = infer_style(atom);
    if (style == nullptr)
      throw BadLine("the atom style cannot be told from the columns; give it with ", option);
    if (!has_width_of(*style, atom)) {
      throw BadLine("atom style ", split(style->names)[0], " does not have ", atom.size(),
                    " columns; give the right one with ", option);
    }
    return {.axes = {style->x, style->x + 1, style->x + 2},
            .id = 0,
            .type = style->type,
            .least = style->width == 0 ? style->x + 3 : style->width,
            .most = atom.size()};
  }

  /// Common styles of one width agree on the positions, so a doubt matters only for the types.
  const AtomStyle* infer_style(const Fields& first) {
    std::vector<Fields> atoms = {first};
    for (std::string_view text = scanner.upcoming();
         !text.empty() && atoms.size() < std::min<std::size_t>(count_.value_or(0), 1000);) {
      if (Fields atom = split(without_comment(take_line(text))); atom.size() == first.size())
        atoms.push_back(std::move(atom));
    }
    const AtomStyle* found = nullptr;
    for (const AtomStyle& style : std::span(kStyles).first(kCommonStyles)) {
      if (!std::ranges::all_of(atoms,
                               [&](const Fields& atom) { return could_be(style, atom, types_); }))
        continue;
      if (found != nullptr && !source.options->types.empty()) return nullptr;
      found = &style;
    }
    return found;
  }

  /// A file without bounds for z is that of a 2-D simulation.
  [[nodiscard]] FrameCell cell() const {
    return {Cell::from_vectors(vectors_[0], vectors_[1], vectors_[2]), is_given_, true};
  }

  const AtomStyle* title_style_ = nullptr;
  std::optional<std::size_t> count_;
  std::size_t types_ = SIZE_MAX;
  std::array<Cell::Vector, 3> vectors_ = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  std::array<bool, 3> is_given_{};
};

}  // namespace

std::unique_ptr<FrameReader> read_lammps_data(Source source) {
  return std::make_unique<DataReader>(std::move(source));
}

}  // namespace nearcell::io
