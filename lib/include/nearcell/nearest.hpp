// The options and results of a nearest search.
//
// A row holds the k entries that come first by squared distance, then by index, then by shift.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "nearcell/cell.hpp"
#include "nearcell/points.hpp"

#include "nearcell/result_parts.hpp"

namespace nearcell {

/// The members that WithinOptions also has mean the same there.
struct NearestOptions {
  std::optional<Cell> cell{};
  std::optional<Periodic> periodic{};
  std::optional<Points> queries{};
  std::optional<RowRange> rows{};

  /// Only entries closer than this qualify.
  std::optional<double> max_distance{};
  bool include_self = false;

  // What to store besides the indices and distances.
  bool shifts = false;
  bool vectors = false;

  bool skip_invalid = false;
};

/// k places for each row, in flat arrays. A place that nothing fills holds the index -1, an
/// infinite distance and zeros.
class NearestList {
 public:
  [[nodiscard]] std::size_t size() const { return view_.indices.size() / view_.k; }
  [[nodiscard]] std::size_t first_row() const { return view_.first_row; }
  [[nodiscard]] std::size_t k() const { return view_.k; }
  [[nodiscard]] std::size_t dimension() const { return view_.dimension; }

  /// The neighbours of point i, nearest first.
  [[nodiscard]] std::span<const std::int32_t> operator[](std::size_t i) const {
    return view_.indices.subspan(i * view_.k, view_.k);
  }
  [[nodiscard]] std::span<const double> distances(std::size_t i) const {
    return view_.distances.subspan(i * view_.k, view_.k);
  }

  [[nodiscard]] std::span<const std::int32_t> indices() const { return view_.indices; }
  [[nodiscard]] std::span<const double> distances() const { return view_.distances; }

  // Empty unless asked for. They have dimension() numbers a place.

  [[nodiscard]] std::span<const std::int32_t> shifts() const { return view_.shifts; }
  [[nodiscard]] std::span<const double> vectors() const { return view_.vectors; }

 private:
  friend class NearestListSink;
  struct Storage;
  struct View {
    std::span<const std::int32_t> indices;
    std::span<const double> distances;
    std::span<const std::int32_t> shifts;
    std::span<const double> vectors;
    std::size_t k = 1;
    std::size_t dimension = 3;
    std::size_t first_row = 0;
  };

  detail::EmptiedByMove<View> view_;
  detail::Opaque<Storage> storage_;
};

/// Totals over a list that is never stored. They are the same bits on any number of threads.
struct NearestSummary {
  /// The places that are filled.
  std::uint64_t entries = 0;
  /// The sum of the distances to the k-th neighbours. Nothing if a row is short.
  std::optional<double> kth_distance_sum{};
  std::uint64_t digest = 0;
};

/// As for a radius list, over the places that are filled.
std::uint64_t digest(const NearestList& list);

}  // namespace nearcell
