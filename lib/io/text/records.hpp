// The lines of a frame that each hold one point, kept so that they can be parsed in parallel.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/file_error.hpp"
#include "io/frames.hpp"
#include "io/text/scanner.hpp"
#include "parallel/team.hpp"

namespace nearcell::io {

/// What one line says of its point.
struct Record {
  std::array<double, 3> position{};
  std::string_view id{};
  std::string_view type{};
  bool doubled_quotes = false;   ///< Whether "" in the id stands for ", as in CSV.
  bool type_is_element = false;  ///< Then its letters have no case.
};

class Records {
 public:
  explicit Records(std::string file) : file_(std::move(file)) {}

  /// Adds the scanner's current line.
  void add(Scanner& scanner) {
    const std::string_view line = scanner.line_with_end();
    if (blocks_.empty() || blocks_.back() != scanner.block() ||
        runs_.back().text.end() != line.begin() || runs_.back().text.size() > kBytesPerTask) {
      start_run(scanner);
    }
    std::string_view& text = runs_.back().text;
    text = {text.begin(), line.end()};
    ++size_;
  }

  /// Adds a line that was put together from several.
  void add(std::string_view line, std::size_t number);

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Calls use(point, line) for each, and reports the first BadLine in the file.
  template <class Use>
  void for_each(Team& team, const Use& use) const {
    team.for_each(runs_.size(), [&](std::size_t k, Worker&) {
      const Lines& run = runs_[k];
      std::size_t done = 0;
      try {
        for (std::string_view text = run.text; !text.empty(); ++done)
          use(run.first_point + done, take_line(text));
      } catch (const BadLine& error) {
        throw FileError(file_, run.first_line + done, error.what());
      }
    });
  }

 private:
  static constexpr std::size_t kBytesPerTask = 64 << 10;

  /// Lines that follow one another in a block.
  struct Lines {
    std::string_view text;
    std::size_t first_line;
    std::size_t first_point;
  };

  void start_run(Scanner& scanner);

  std::string file_;
  std::vector<std::shared_ptr<Bytes>> blocks_;
  std::vector<Lines> runs_;
  std::size_t size_ = 0;
  std::size_t bytes_ = 0;
};

/// Throws BadLine if the rest of the file cannot hold that many lines, so that a wrong count does
/// not make one frame of a huge file.
void require_room_for(std::size_t count, std::string_view things, const Scanner& scanner);

/// Of the next `count` lines that are not blank, those for which is_point(lines left) is true while
/// the scanner is at them. Throws BadLine if the file ends first.
template <class IsPoint>
Records take_records(Scanner& scanner, std::size_t count, std::string_view things,
                     const IsPoint& is_point) {
  require_room_for(count, things, scanner);
  Records records(scanner.input().name());
  for (std::size_t left = count; left > 0; --left) {
    if (!scanner.advance_to_text())
      throw BadLine("the file ends after ", count - left, " of ", count, " ", things);
    if (is_point(left)) records.add(scanner);
  }
  return records;
}

inline Records take_records(Scanner& scanner, std::size_t count, std::string_view things) {
  return take_records(scanner, count, things, [](std::size_t) { return true; });
}

/// Gives `frame` room for `size` points, and for the labels that `options` ask for.
void make_room(Frame& frame, std::size_t size, std::size_t dimension, const ReadOptions& options);

void store_labels(Frame& frame, std::size_t point, const Record& record,
                  const ReadOptions& options);

/// A frame that makes a Record of each line with parse_line(line, options).
template <class ParseLine>
PendingFrame pending_frame(Records records, std::size_t dimension, const FrameCell& cell,
                           std::shared_ptr<const ReadOptions> options, ParseLine parse_line) {
  const std::size_t size = records.size();
  return {size, [=, records = std::move(records), options = std::move(options),
                 parse_line = std::move(parse_line)](Frame& frame, Team& team) {
            make_room(frame, size, dimension, *options);
            frame.cell = cell;
            const bool labelled = options->ids || !options->types.empty();
            records.for_each(team, [&](std::size_t point, std::string_view line) {
              const Record record = parse_line(line, *options);
              for (std::size_t c = 0; c < 3; ++c)
                frame.coordinates[3 * point + c] = record.position[c];
              if (labelled) store_labels(frame, point, record, *options);
            });
          }};
}

}  // namespace nearcell::io
