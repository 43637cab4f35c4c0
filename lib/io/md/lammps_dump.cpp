// LAMMPS text dumps: each frame is a series of "ITEM:" lines with their values, and ends in ATOMS.
#include "io/text/columns.hpp"
#include "io/text/text_reader.hpp"

namespace nearcell::io {

namespace {

struct DumpBox {
  std::array<Cell::Vector, 3> vectors{};
  Cell::Vector origin{};
  std::array<bool, 3> periodic = {true, true, true};
  FrameCell doubt{};  ///< Holds a doubt if the box could not be read.

  [[nodiscard]] FrameCell cell(std::size_t dimension) const {
    const auto& [a, b, c] = vectors;
    FrameCell cell = doubt;
    cell.periodic = {periodic[0], periodic[1], periodic[2] && dimension == 3};
    cell.may_be_flat = dimension == 3;
    if (!cell.is_in_doubt())
      cell.vectors = dimension == 3 ? Cell::from_vectors(a, b, c) : Cell{a[0], a[1], b[0], b[1]};
    return cell;
  }

  [[nodiscard]] Cell::Vector unscaled(const Cell::Vector& s) const {
    Cell::Vector position{};
    for (std::size_t c = 0; c < 3; ++c)
      position[c] =
          origin[c] + (s[0] * vectors[0][c] + s[1] * vectors[1][c] + s[2] * vectors[2][c]);
    return position;
  }
};

using BoxRows = std::array<std::array<double, 4>, 3>;

/// Each row has the low and high bounds of the box around the cell, and one of xy, xz and yz.
void set_from_bounds(DumpBox& box, const BoxRows& rows) {
  const double xy = rows[0][2];
  const double xz = rows[1][2];
  const double yz = rows[2][2];
  box.origin = {rows[0][0] - std::min({0.0, xy, xz, xy + xz}), rows[1][0] - std::min(0.0, yz),
                rows[2][0]};
  const Cell::Vector high = {rows[0][1] - std::max({0.0, xy, xz, xy + xz}),
                             rows[1][1] - std::max(0.0, yz), rows[2][1]};
  box.vectors = {{{high[0] - box.origin[0], 0, 0},
                  {xy, high[1] - box.origin[1], 0},
                  {xz, yz, high[2] - box.origin[2]}}};
}

struct AtomColumns {
  Columns columns;
  bool scaled = false;
};

/// Prefers three columns of one kind, and those that need no arithmetic.
AtomColumns choose_positions(const Fields& names) {
  struct Kind {
    std::array<std::string_view, 3> names;
    bool scaled;
  };
  static constexpr std::array<Kind, 6> kKinds = {{{{"x", "y", "z"}, false},
                                                  {{"xu", "yu", "zu"}, false},
                                                  {{"xs", "ys", "zs"}, true},
                                                  {{"xsu", "ysu", "zsu"}, true},
                                                  {{"x xu", "y yu", "z zu"}, false},
                                                  {{"xs xsu", "ys ysu", "zs zsu"}, true}}};
  const bool has_z = find_column(names, "z zu zs zsu") != kNoColumn;
  for (const Kind& kind : kKinds) {
    Columns columns;
    for (std::size_t c = 0; c < 3; ++c) columns.axes[c] = find_column(names, kind.names[c]);
    if (std::ranges::count(columns.axes, kNoColumn) == (has_z ? 0 : 1))
      return {columns, kind.scaled};
  }
  throw BadLine("ITEM: ATOMS names no positions, such as x y z, xu yu zu or xs ys zs");
}

class DumpReader final : public TextReader {
 public:
  using TextReader::TextReader;

 private:
  std::optional<PendingFrame> cut_frame() override {
    if (!scanner.advance_to_text()) return std::nullopt;
    if (!trimmed(scanner.line()).starts_with("ITEM:")) {
      throw BadLine("expected the ITEM: that starts a frame, but found ", excerpt(scanner.line()));
    }
    std::optional<std::size_t> count;
    std::optional<DumpBox> box;
    for (;; line_of("ITEM: ATOMS")) {
      const Fields words = split(scanner.line());
      if (words.size() < 2 || words[0] != "ITEM:") continue;  // The value of TIMESTEP or the like.
      if (words[1] == "NUMBER") {
        if (words.back() != "ATOMS") throw BadLine("this is not a dump of atoms");
        count = point_count(line_of("the number of atoms"), "atoms");
      } else if (words[1] == "BOX") {
        try {
          read_box(words, box.emplace());
        } catch (const BadLine& error) {
          box->doubt = FrameCell::in_doubt(scanner.number(), error.what());
          // A box that lacks a line ends at the next item.
          if (trimmed(scanner.line()).starts_with("ITEM: ATOMS")) scanner.put_back();
        }
      } else if (words[1] == "ATOMS") {
        if (!count) throw BadLine("the frame has no ITEM: NUMBER OF ATOMS");
        if (!box)
          box = {.doubt =
                     FrameCell::in_doubt(scanner.number(), "the frame has no ITEM: BOX BOUNDS")};
        return read_atoms({words.begin() + 2, words.end()}, *count, *box);
      }
    }
  }

  void read_box(const Fields& words, DumpBox& box) {
    const bool general = find_column(words, "abc") != kNoColumn;
    const std::size_t width = general ? 4 : find_column(words, "xy") != kNoColumn ? 3 : 2;
    Fields flags = words;
    std::erase_if(
        flags, [](auto word) { return is_one_of(word, "ITEM: BOX BOUNDS abc origin xy xz yz"); });
    const auto is_flag = [](std::string_view word) {
      return word.size() <= 2 && word.find_first_not_of("pfsm") == std::string_view::npos;
    };
    if (!flags.empty() && (flags.size() != 3 || !std::ranges::all_of(flags, is_flag)))
      throw BadLine("expected three boundary flags such as pp, but found ",
                    excerpt(joined(flags, " ")));
    for (std::size_t k = 0; k < flags.size(); ++k) box.periodic[k] = flags[k][0] == 'p';

    BoxRows rows{};
    for (auto& row : rows) {
      if (!scanner.advance_to_text()) scanner.fail("the file ends before the box");
      const Fields numbers = split(scanner.line());
      if (numbers.size() != width)
        throw BadLine("expected ", width, " numbers of the box, but found ",
                      excerpt(scanner.line()));
      for (std::size_t c = 0; c < width; ++c) row[c] = finite_real(numbers[c], "a box number");
    }
    if (!general) set_from_bounds(box, rows);
    for (std::size_t k = 0; general && k < 3; ++k) {
      box.vectors[k] = {rows[k][0], rows[k][1], rows[k][2]};
      box.origin[k] = rows[k][3];
    }
  }

  PendingFrame read_atoms(const Fields& names, std::size_t count, const DumpBox& box) {
    AtomColumns atom = choose_positions(names);
    Columns& columns = atom.columns;
    if (std::exchange(dimension_, columns.dimension()) != columns.dimension() && !is_first_frame)
      throw BadLine("some frames have z and others do not");
    if (atom.scaled && box.doubt.is_in_doubt()) {
      throw FileError(source.input.name(), box.doubt.doubt_line,
                      box.doubt.doubt + ", and the scaled positions need the box");
    }
    const auto& types = source.options->types;
    const bool by_number = !types.empty() && parse_count(types[0]);
    columns.type = find_column(names, by_number ? "type" : "element typelabel type");
    columns.id = find_column(names, "id");
    columns.least = columns.most = names.size();
    source.require_labels(columns.id != kNoColumn, columns.type != kNoColumn);
    return pending_frame(take_records(scanner, count, "atoms"), columns.dimension(),
                         box.cell(columns.dimension()), source.options,
                         [atom, box](std::string_view line, const ReadOptions& options) {
                           Record record = atom.columns(line, options);
                           if (atom.scaled) record.position = box.unscaled(record.position);
                           return record;
                         });
  }

  std::size_t dimension_ = 0;
};

}  // namespace

std::unique_ptr<FrameReader> read_lammps_dump(Source source) {
  return std::make_unique<DumpReader>(std::move(source));
}

}  // namespace nearcell::io
