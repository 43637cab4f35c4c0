// Reads the frames of a particle file, whatever its format.
//
// Reading has two steps. One thread cuts the file into frames, which takes little more than finding
// the ends of lines. Parsing a frame's numbers comes later: on all threads if it is large, beside
// other frames if it is small, and never if it is skipped.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "nearcell/cell.hpp"
#include "nearcell/points.hpp"

namespace nearcell {
class Team;
}

namespace nearcell::io {

/// What a file cannot say for itself, and what to read besides positions.
struct ReadOptions {
  std::string path;    ///< "-" is standard input.
  std::string format;  ///< Empty to go by the name.

  // A column is a name, or a number from 1.
  std::vector<std::string> columns;
  std::string id_column;
  std::string type_column;   ///< For PDB, "element" or "name".
  std::string frame_column;  ///< "none" makes one frame of a table, whatever its columns.
  bool transpose = false;    ///< Whether a table or an array has a point in each column.
  char decimal_mark = 0;

  std::string atom_style;  ///< For LAMMPS data files.

  /// Whether a coordinate that is missing or not finite is read as NaN, rather than refused.
  bool skip_invalid = false;
  /// Ends the message of that refusal, where the command has an option to recommend.
  std::string_view advice_on_invalid;

  bool ids = false;
  /// If there are any, each point gets the place of its type here, or the size for any other type.
  std::vector<std::string> types;

  /// Only this one of so many even parts of each frame, if can_read_in_parts().
  struct Part {
    std::size_t number = 0;
    std::size_t count = 1;
  } part;

  /// What the names of these options start with, for messages that recommend one.
  std::string flag_prefix = "--";
};

struct FrameCell {
  std::optional<Cell> vectors{};
  std::array<bool, 3> periodic{};
  bool may_be_flat = false;  ///< LAMMPS gives a 2-D run a periodic z all the same.

  /// Why the file's cell is unknown, and the line that shows it. That is an error only for a search
  /// that needs the cell, so readers do not throw it.
  std::string doubt{};
  std::size_t doubt_line = 0;

  [[nodiscard]] bool is_in_doubt() const { return !doubt.empty(); }

  static FrameCell fully_periodic(const Cell& cell) { return {cell, {true, true, true}}; }
  static FrameCell in_doubt(std::size_t line, std::string cause) {
    return {.periodic = {true, true, true}, .doubt = std::move(cause), .doubt_line = line};
  }
};

/// Parsing into it again reuses its memory.
struct Frame {
  Points points;  ///< In file order.
  FrameCell cell;
  std::span<std::int32_t> types;  ///< Empty unless asked for.
  std::vector<std::string> ids;   ///< Likewise.

  /// Set this before parsing to get each point's type as the file spells it, if types are read.
  bool keeps_type_names = false;
  std::vector<std::string> type_names;

  // What the views refer to.
  Buffer<double> coordinates;
  Buffer<std::int32_t> type_numbers;
  std::shared_ptr<const Bytes> array;
};

/// A frame that is cut out but not parsed. It does not depend on its reader.
struct PendingFrame {
  std::size_t points;
  /// Throws FileError if the frame is broken.
  std::function<void(Frame&, Team&)> parse;
};

class FrameReader {
 public:
  virtual ~FrameReader() = default;

  /// Nothing at the end of the file. Throws FileError if the file is broken.
  virtual std::optional<PendingFrame> next() = 0;

  /// From 0 to 1, or 0 where the length is unknown.
  [[nodiscard]] virtual double fraction_read() const = 0;
};

std::unique_ptr<FrameReader> open_frames(const ReadOptions& options);

/// Whether several readers can open it, and each go straight to its part.
bool can_read_in_parts(const ReadOptions& options);

std::vector<std::string> format_names();
/// Whether ReadOptions::format may be this: a name, or an extension without its dot.
bool is_format(const std::string& word);

/// In lower case, with its dot.
std::string extension_of(const std::string& path);

}  // namespace nearcell::io
