// The results of a search. Each owns its memory, and reuses it when a Searcher fills it again.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "nearcell/result_parts.hpp"
#include "nearcell/shift.hpp"

namespace nearcell {

/// A neighbour list as rows: the fastest form. Rows do not follow one another in memory.
class NeighborList {
 public:
  /// The number of rows: one for each point, or for each query.
  [[nodiscard]] std::size_t size() const { return view_.rows.size(); }
  [[nodiscard]] std::uint64_t entries() const { return view_.entries; }
  [[nodiscard]] std::size_t dimension() const { return view_.dimension; }
  /// Where a search gave only some rows, the one that is row 0 here.
  [[nodiscard]] std::size_t first_row() const { return view_.first_row; }

  /// The neighbours of point i, ascending.
  [[nodiscard]] std::span<const std::int32_t> operator[](std::size_t i) const {
    return view_.rows[i];
  }

  /// The same row, for a host that tags entries in the bits that no index needs. Shifts, and the
  /// updates of a Verlet list, take no notice of those bits.
  [[nodiscard]] std::span<std::int32_t> writable(std::size_t i) { return view_.rows[i]; }

  // One for each entry of row i, or none if they were not asked for.

  [[nodiscard]] RowShifts shifts(std::size_t i) const {
    RowShifts shifts;
    if (view_.has_shifts) shifts.indices_ = view_.rows[i];
    if (view_.images == nullptr) return shifts;
    shifts.images_ = view_.images[i];
    shifts.image_periods_ = view_.image_periods;
    shifts.point_periods_ = view_.point_periods;
    shifts.numbering_ = view_.numbering;
    shifts.own_periods_ = view_.query_periods[i];
    return shifts;
  }

  [[nodiscard]] std::span<const double> distances(std::size_t i) const {
    if (view_.distances == nullptr) return {};
    return {view_.distances[i], view_.rows[i].size()};
  }

  /// From point i to each neighbour. The third component is zero in 2-D.
  [[nodiscard]] std::span<const std::array<double, 3>> vectors(std::size_t i) const {
    if (view_.vectors == nullptr) return {};
    return {view_.vectors[i], view_.rows[i].size()};
  }

 private:
  friend class RowsSink;
  struct Storage;
  struct View {
    std::span<const std::span<std::int32_t>> rows;
    bool has_shifts = false;
    const std::uint32_t* const* images = nullptr;  // Null where all shifts are zero.
    const detail::Periods* image_periods = nullptr;
    const detail::Periods* point_periods = nullptr;
    const detail::Periods* query_periods = nullptr;
    detail::Numbering numbering;
    const double* const* distances = nullptr;
    const std::array<double, 3>* const* vectors = nullptr;
    std::uint64_t entries = 0;
    std::size_t dimension = 3;
    std::size_t first_row = 0;
  };

  detail::EmptiedByMove<View> view_;
  detail::Opaque<Storage> storage_;
};

/// A neighbour list in compressed sparse rows. Row i is entries offsets()[i] to offsets()[i + 1].
class CsrList {
 public:
  [[nodiscard]] std::size_t size() const { return view_.offsets.size() - 1; }
  [[nodiscard]] std::uint64_t entries() const { return view_.indices.size(); }
  [[nodiscard]] std::size_t dimension() const { return view_.dimension; }
  /// Where a search gave only some rows, the one that is row 0 here.
  [[nodiscard]] std::size_t first_row() const { return view_.first_row; }

  /// The neighbours of point i, ascending.
  [[nodiscard]] std::span<const std::int32_t> operator[](std::size_t i) const {
    const auto first = static_cast<std::size_t>(view_.offsets[i]);
    return view_.indices.subspan(first, static_cast<std::size_t>(view_.offsets[i + 1]) - first);
  }

  [[nodiscard]] std::span<const std::int64_t> offsets() const { return view_.offsets; }
  [[nodiscard]] std::span<const std::int32_t> indices() const { return view_.indices; }

  // Empty unless asked for. Shifts and vectors have dimension() numbers an entry.

  [[nodiscard]] std::span<const std::int32_t> shifts() const { return view_.shifts; }
  [[nodiscard]] std::span<const double> distances() const { return view_.distances; }
  [[nodiscard]] std::span<const double> vectors() const { return view_.vectors; }

 private:
  friend class CsrWriter;
  struct Storage;
  static constexpr std::array<std::int64_t, 1> kNoRows{};
  struct View {
    std::span<const std::int64_t> offsets = kNoRows;
    std::span<const std::int32_t> indices;
    std::span<const std::int32_t> shifts;
    std::span<const double> distances;
    std::span<const double> vectors;
    std::size_t dimension = 3;
    std::size_t first_row = 0;
  };

  detail::EmptiedByMove<View> view_;
  detail::Opaque<Storage> storage_;
};

/// The length of each row of a list that is never stored.
class NeighborCounts {
 public:
  [[nodiscard]] std::size_t size() const { return view_.counts.size(); }
  [[nodiscard]] std::uint64_t entries() const { return view_.entries; }
  [[nodiscard]] std::int64_t operator[](std::size_t i) const { return view_.counts[i]; }
  [[nodiscard]] std::span<const std::int64_t> counts() const { return view_.counts; }

 private:
  friend class CountsSink;
  struct Storage;
  struct View {
    std::span<const std::int64_t> counts;
    std::uint64_t entries = 0;
  };

  detail::EmptiedByMove<View> view_;
  detail::Opaque<Storage> storage_;
};

/// Totals over a list that is never stored. They are the same bits on any number of threads.
struct Summary {
  std::uint64_t entries = 0;
  /// Unordered pairs: the entries of the half list. With separate queries, every entry.
  std::uint64_t pairs = 0;
  /// The sum of the distances of those pairs.
  double distance_sum = 0;
  /// What digest() would give for the stored list.
  std::uint64_t digest = 0;
};

/// A fingerprint of a list's indices, and of its shifts if it has them: the sum, modulo 2^64, of a
/// hash of each row. Both forms of a list have the same digest.
std::uint64_t digest(const NeighborList& list);
std::uint64_t digest(const CsrList& list);

}  // namespace nearcell
