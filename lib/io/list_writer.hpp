// Writes neighbour lists, one piece after another.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "nearcell/lists.hpp"
#include "nearcell/nearest.hpp"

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
struct ListPiece {
  explicit ListPiece(const CsrList& list) : ListPiece(list, list.offsets(), 0) {}
  explicit ListPiece(const NearestList& list) : ListPiece(list, {}, list.k()) {}

  /// Where a row's entries start. Rows count from the piece's first.
  [[nodiscard]] std::size_t start_of(std::size_t row) const {
    return k > 0 ? row * k : static_cast<std::size_t>(offsets[row]);
  }

  std::size_t first_row;
  std::size_t rows;
  std::size_t dimension;
  std::size_t k;
  std::span<const std::int64_t> offsets;  ///< Empty where every row has k places.
  std::span<const std::int32_t> indices;
  std::span<const std::int32_t> shifts;
  std::span<const double> distances;
  std::span<const double> vectors;

  std::size_t frame = 0;
  // Of the whole frame, if the list is written with ids.
  std::span<const std::string> row_ids;
  std::span<const std::string> point_ids;

 private:
  template <class List>
  ListPiece(const List& list, std::span<const std::int64_t> offsets, std::size_t k)
      : first_row(list.first_row()),
        rows(list.size()),
        dimension(list.dimension()),
        k(k),
        offsets(offsets),
        indices(list.indices()),
        shifts(list.shifts()),
        distances(list.distances()),
        vectors(list.vectors()) {}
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
