// Writes neighbour lists, one piece after another.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "nearcell/lists.hpp"

namespace nearcell {
class Team;
}

namespace nearcell::io {

/// What a list holds besides its indices.
struct ListFields {
  std::size_t k = 0;  ///< 0 for a radius list.
  bool shifts = false;
  bool distances = false;
  bool vectors = false;
  bool ids = false;  ///< In place of indices.

  /// Of an entry in memory.
  [[nodiscard]] std::size_t entry_bytes(std::size_t dimension) const {
    return 4 + (distances ? 8 : 0) + dimension * ((shifts ? 4 : 0) + (vectors ? 8 : 0));
  }
};

/// Consecutive rows of one frame's list, of either kind.
struct ListPiece : detail::FlatView {
  std::size_t frame;
  // Of the whole frame, if the list is written with ids.
  std::span<const std::string> row_ids;
  std::span<const std::string> point_ids;

  [[nodiscard]] std::span<const std::int32_t> indices() const {
    return all<std::int32_t>(kIndices);
  }
  [[nodiscard]] std::span<const std::int32_t> shifts() const { return all<std::int32_t>(kShifts); }
  [[nodiscard]] std::span<const double> distances() const { return all<double>(kDistances); }
  [[nodiscard]] std::span<const double> vectors() const { return all<double>(kVectors); }
};

class ListWriter {
 public:
  virtual ~ListWriter() = default;

  /// Does what can be done out of order, on any number of threads at once, and returns the step
  /// that writes the piece. Steps must run in the list's order, while their pieces and teams last.
  virtual std::function<void()> prepare(const ListPiece& piece, Team& team) = 0;

  /// The most entries that could fit in the space that was free at the start.
  [[nodiscard]] virtual std::uint64_t room(std::size_t dimension) const = 0;

  /// Makes the output appear. Without this call, no file does.
  virtual void commit() = 0;

  // Several processes can write one folder of arrays, with join_npy_list.

  /// Where the arrays are until the commit. Empty for other kinds of list.
  [[nodiscard]] virtual std::filesystem::path folder() const { return {}; }
  /// In place of a piece that another process writes.
  virtual void skip(std::size_t /*rows*/, std::size_t /*entries*/, std::size_t /*dimension*/) {}
};

/// A folder of .npy arrays.
std::unique_ptr<ListWriter> write_npy_list(const std::string& path, bool replace,
                                           const ListFields& fields);

/// Writes into the folder() of such a writer, without ids. That one must have the start of each
/// frame, and must commit last. Errors name the list `path`.
std::unique_ptr<ListWriter> join_npy_list(const std::string& folder, const std::string& path,
                                          const ListFields& fields);

/// "-" is standard output.
std::unique_ptr<ListWriter> write_csv_list(const std::string& path, bool replace,
                                           const ListFields& fields);

}  // namespace nearcell::io
