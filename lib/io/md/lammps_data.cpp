// LAMMPS data files: a title, a header with the counts and the box, and sections. Only Atoms is
// read.
#include <cctype>

#include "io/md/lammps_atom_style.hpp"
#include "io/text/text_reader.hpp"

namespace nearcell::io {

namespace {

std::string_view without_comment(std::string_view line) { return line.substr(0, line.find('#')); }

bool starts_with_letter(std::string_view text) {
  return std::isalpha(static_cast<unsigned char>(text[0])) != 0;
}

class DataReader final : public TextReader {
 public:
  using TextReader::TextReader;

 private:
  std::optional<PendingFrame> cut_frame() override {
    if (!is_first_frame || !scanner.advance()) return std::nullopt;
    hints_.title = scanner.line();
    while (advance()) {
      const Fields words = split(without_comment(scanner.line()));
      if (words.size() == 1 && words[0] == "Atoms") return read_atoms();
      // A line that starts with a word goes on with the title, or starts another section.
      if (!starts_with_letter(words[0])) read_header_line(words);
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
    const auto start = std::ranges::find_if(words, starts_with_letter);
    const std::string key = joined(Fields(start, words.end()), " ");
    if (key == "atoms") count_ = point_count(words[0], "atoms");
    if (key == "atom types") hints_.types = parse_count(words[0]).value_or(hints_.types);
    if (key == "bonds") hints_.has_bonds = parse_count(words[0]) > 0U;
    try {
      read_box_line(key, {words.begin(), start});
    } catch (const BadLine& error) {
      broken_box_ = FrameCell::in_doubt(scanner.number(), error.what());
    }
  }

  void read_box_line(std::string_view key, std::span<const std::string_view> fields) {
    const auto numbers = [&](std::size_t count) {
      if (fields.size() != count) throw BadLine("expected ", count, " numbers before ", key);
      Cell::Vector values{};
      for (std::size_t c = 0; c < count; ++c) values[c] = finite_real(fields[c], "a box number");
      return values;
    };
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
    if (!broken_box_ && (!is_given_[0] || !is_given_[1]))
      broken_box_ = FrameCell::in_doubt(scanner.number(), "the header gives no box");
    const std::string_view line = scanner.line();
    hints_.comment = line.substr(without_comment(line).size());
    // LAMMPS passes over the next line, so it may hold anything. Some files start the atoms there.
    if (scanner.advance() && parse_count(first_word(scanner.line()))) scanner.put_back();
    Columns columns;
    Records atoms(source.input.name());
    while (atoms.size() < *count_) {
      if (!advance())
        throw BadLine("the file ends after ", atoms.size(), " of ", *count_, " atoms");
      if (starts_with_letter(scanner.line()))
        throw BadLine("the Atoms section ends after ", atoms.size(), " of ", *count_, " atoms");
      if (atoms.size() == 0) columns = atom_columns(scanner.sample(*count_), hints_, source);
      atoms.add(scanner);
    }
    if (advance() && parse_count(first_word(scanner.line())))
      throw BadLine("there are more atoms than the ", *count_, " of the header");
    source.input.finish();
    return pending_frame(std::move(atoms), 3, cell(), source.options,
                         [columns](std::string_view line, const ReadOptions& options) {
                           return columns(without_comment(line), options);
                         });
  }

  /// A file without bounds for z is that of a 2-D simulation.
  [[nodiscard]] FrameCell cell() const {
    return broken_box_.value_or(
        FrameCell{Cell::from_vectors(vectors_[0], vectors_[1], vectors_[2]), is_given_, true});
  }

  AtomStyleHints hints_;
  std::optional<std::size_t> count_;
  std::optional<FrameCell> broken_box_;
  std::array<Cell::Vector, 3> vectors_ = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  std::array<bool, 3> is_given_{};
};

}  // namespace

std::unique_ptr<FrameReader> read_lammps_data(Source source) {
  return std::make_unique<DataReader>(std::move(source));
}

}  // namespace nearcell::io
