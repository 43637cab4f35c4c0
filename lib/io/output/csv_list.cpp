// A list as CSV, with a line for each entry.
#include <algorithm>
#include <charconv>
#include <optional>
#include <tuple>

#include "base/message.hpp"
#include "io/output/list_writer.hpp"
#include "io/output/output.hpp"
#include "io/text/text.hpp"
#include "parallel/team.hpp"

namespace nearcell::io {

namespace {

/// An id that stays one cell of text, also in a spreadsheet that would run it as a formula.
std::string id_cell(const std::string& id) {
  const bool is_formula = id.find_first_of("=+-@\t") == 0 && !parse_real(id);
  std::string cell = is_formula ? "'" + id : id;
  if (cell.find_first_of(",\";\t") == std::string::npos) return cell;
  for (std::size_t k = cell.find('"'); k != std::string::npos; k = cell.find('"', k + 2))
    cell.insert(k, 1, '"');
  return '"' + cell + '"';
}

/// Appends the lines of the entries from `begin` up to `end`.
void format_entries(const ListPiece& piece, const ListFields& fields, std::size_t begin,
                    std::size_t end, std::string& text) {
  std::size_t row = piece.k > 0 ? begin / piece.k
                                : std::upper_bound(piece.offsets, piece.offsets + piece.rows,
                                                   static_cast<std::int64_t>(begin)) -
                                      piece.offsets - 1;
  const auto [indices, shifts, distances, vectors] =
      std::tuple(piece.indices(), piece.shifts(), piece.distances(), piece.vectors());
  std::array<char, 256> numbers{};  // An index, three shifts and four doubles.
  for (std::size_t entry = begin; entry < end; ++row) {
    const std::size_t i = piece.first_row + row;
    const std::string start =
        message(piece.frame, ",", fields.ids ? id_cell(piece.row_ids[i]) : to_text(i));
    for (const std::size_t stop = std::min(end, piece.start(row + 1)); entry < stop; ++entry) {
      if (indices[entry] < 0) continue;
      char* next = numbers.data();
      const auto add = [&](const auto& values, std::size_t width) {
        for (const auto value : values.subspan(entry * width, width)) {
          *next++ = ',';
          next = std::to_chars(next, numbers.data() + numbers.size(), value).ptr;
        }
      };
      text += start;
      if (fields.ids) {
        (text += ',') += id_cell(piece.point_ids[indices[entry]]);
      } else {
        add(indices, 1);
      }
      if (fields.shifts) add(shifts, piece.dimension);
      if (fields.distances) add(distances, 1);
      if (fields.vectors) add(vectors, piece.dimension);
      *next++ = '\n';
      text.append(numbers.data(), next - numbers.data());
    }
  }
}

class CsvListWriter final : public ListWriter {
 public:
  CsvListWriter(const std::string& path, bool replace, const ListFields& fields)
      : output_(path == "-" ? nullptr : std::make_unique<StagedOutput>(path, replace)),
        file_(output_ ? output_->open() : OutputFile::standard_output()),
        fields_(fields) {}

  std::function<void()> prepare(const ListPiece& piece, Team& team) override {
    std::vector<std::string> first_round;
    const std::size_t first_end = format_round(piece, 0, team, first_round);
    return [this, piece, &team, first_end, texts = std::move(first_round)]() mutable {
      if (!std::exchange(has_header_, true)) write_header(piece.dimension);
      for (std::size_t done = first_end; !texts.empty();
           done = format_round(piece, done, team, texts)) {
        for (const std::string& text : texts) file_.write(text);
      }
      if (!output_) file_.flush();
    };
  }

  [[nodiscard]] std::uint64_t room(std::size_t /*dimension*/) const override {
    constexpr std::uint64_t kShortestLine = 6;
    // A nearest list leaves out its padding, which may be nearly all.
    return output_ && fields_.k == 0 ? output_->free_bytes() / kShortestLine : UINT64_MAX;
  }

  void commit() override {
    file_.close();
    if (output_) output_->commit();
  }

 private:
  /// The text takes more room than the list, so it is made in rounds. Returns where this one ends.
  std::size_t format_round(const ListPiece& piece, std::size_t first, Team& team,
                           std::vector<std::string>& texts) const {
    constexpr std::size_t kEntriesPerTask = 1 << 13;
    const std::size_t end =
        std::min(piece.indices().size(), first + kEntriesPerTask * std::max(32, 2 * team.size()));
    texts.resize(divide_up(end - first, kEntriesPerTask));
    team.for_each(texts.size(), [&](std::size_t k, Worker&) {
      const std::size_t begin = first + k * kEntriesPerTask;
      std::string text = std::move(texts[k]);  // Neighbours in `texts` share a cache line.
      text.clear();
      format_entries(piece, fields_, begin, std::min(begin + kEntriesPerTask, end), text);
      texts[k] = std::move(text);
    });
    return end;
  }

  void write_header(std::size_t dimension) {
    const bool flat = dimension == 2;
    file_.write("frame,i,j");
    if (fields_.shifts) file_.write(flat ? ",shift_a,shift_b" : ",shift_a,shift_b,shift_c");
    if (fields_.distances) file_.write(",distance");
    if (fields_.vectors) file_.write(flat ? ",dx,dy" : ",dx,dy,dz");
    file_.write("\n");
  }

  std::unique_ptr<StagedOutput> output_;  // Null for standard output.
  OutputFile file_;
  ListFields fields_;
  bool has_header_ = false;
};

}  // namespace

std::unique_ptr<ListWriter> write_csv_list(const std::string& path, bool replace,
                                           const ListFields& fields) {
  return std::make_unique<CsvListWriter>(path, replace, fields);
}

}  // namespace nearcell::io
