// Writes neighbour lists, one frame after another.
#pragma once

#include <filesystem>
#include <memory>

#include "nearcell/lists.hpp"
#include "nearcell/nearest.hpp"

namespace nearcell::io {

/// What each frame's list holds.
struct ListShape {
  std::size_t dimension;
  std::size_t k;  ///< 0 for a radius list.
  bool shifts;
  bool distances;
  bool vectors;
};

/// The arrays of either kind of list.
struct FlatList {
  FlatList(const CsrList& list) : FlatList(list, list.offsets()) {}
  FlatList(const NearestList& list) : FlatList(list, {}) {}

  std::size_t rows;
  std::span<const std::int64_t> offsets;  ///< Empty where every row has k places.
  std::span<const std::int32_t> indices;
  std::span<const std::int32_t> shifts;
  std::span<const double> distances;
  std::span<const double> vectors;

 private:
  template <class List>
  FlatList(const List& list, std::span<const std::int64_t> offsets)
      : rows(list.size()),
        offsets(offsets),
        indices(list.indices()),
        shifts(list.shifts()),
        distances(list.distances()),
        vectors(list.vectors()) {}
};

class ListWriter {
 public:
  virtual ~ListWriter() = default;

  virtual void append(const FlatList& frame) = 0;

  /// Makes the output appear. Without this call, nothing does.
  virtual void commit() = 0;
};

/// A CSV file if the name ends in .csv, and otherwise a folder of .npy arrays.
std::unique_ptr<ListWriter> open_list_writer(const std::filesystem::path& path, bool replace,
                                             const ListShape& shape);

}  // namespace nearcell::io
