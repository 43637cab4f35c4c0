// The results of a search. Each owns its memory, and reuses it when a Searcher fills it again.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "nearcell/result_parts.hpp"
#include "nearcell/shift.hpp"

namespace nearcell {

namespace detail {

struct RowsView {
  std::span<const std::span<std::int32_t>> rows;
  bool has_shifts = false;
  bool float32 = false;
  const std::uint32_t* const* images = nullptr;  // Null where all shifts are zero.
  const Periods* image_periods = nullptr;
  const Periods* point_periods = nullptr;
  const Periods* query_periods = nullptr;
  Numbering numbering{};
  std::byte* const* distances = nullptr;
  std::byte* const* vectors = nullptr;
  std::uint64_t entries = 0;
  std::size_t dimension = 3;
  std::size_t first_row = 0;
};

struct CountsView {
  std::span<const std::int64_t> counts;
  std::uint64_t entries = 0;
};

}  // namespace detail

/// A neighbour list as rows: the fastest form. Rows do not follow one another in memory.
class NeighborList : public detail::Result<detail::RowsView> {
 public:
  /// The number of rows: one for each point, or for each query.
  [[nodiscard]] std::size_t size() const { return view_.rows.size(); }
  [[nodiscard]] std::uint64_t entries() const { return view_.entries; }
  [[nodiscard]] std::size_t dimension() const { return view_.dimension; }
  /// Where a search gave only some rows, the one that is row 0 here.
  [[nodiscard]] std::size_t first_row() const { return view_.first_row; }

  /// The neighbours of point i, ascending.
  [[nodiscard]] std::span<const std::int32_t> operator[](std::size_t i) const {
    assert(i < size());
    return view_.rows[i];
  }

  /// The same row, for a host that tags entries in the bits that no index needs. Shifts, and the
  /// updates of a Verlet list, take no notice of those bits.
  [[nodiscard]] std::span<std::int32_t> writable(std::size_t i) {
    assert(i < size());
    return view_.rows[i];
  }

  // One for each entry of row i, or none if they were not asked for. With the option float32, Real
  // must be float.

  [[nodiscard]] RowShifts shifts(std::size_t i) const {
    RowShifts shifts;
    if (view_.has_shifts) shifts.indices_ = (*this)[i];
    if (view_.images == nullptr) return shifts;
    shifts.images_ = view_.images[i];
    shifts.image_periods_ = view_.image_periods;
    shifts.point_periods_ = view_.point_periods;
    shifts.numbering_ = view_.numbering;
    shifts.own_periods_ = view_.query_periods[i];
    return shifts;
  }

  template <std::floating_point Real = double>
  [[nodiscard]] std::span<const Real> distances(std::size_t i) const {
    return reals<Real, Real>(view_.distances, i);
  }

  /// From point i to each neighbour. The third component is zero in 2-D.
  template <std::floating_point Real = double>
  [[nodiscard]] std::span<const std::array<Real, 3>> vectors(std::size_t i) const {
    return reals<Real, std::array<Real, 3>>(view_.vectors, i);
  }

 private:
  template <class Real, class T>
  [[nodiscard]] std::span<const T> reals(std::byte* const* by_row, std::size_t i) const {
    const bool is_other = std::same_as<Real, float> != view_.float32;
    assert(!is_other || by_row == nullptr);
    if (is_other || by_row == nullptr) return {};
    return {reinterpret_cast<const T*>(by_row[i]), (*this)[i].size()};
  }
};

/// A neighbour list in compressed sparse rows. Row i is entries offsets()[i] to offsets()[i + 1].
class CsrList : public detail::FlatList {
 public:
  [[nodiscard]] std::uint64_t entries() const { return view_.entries(); }
  [[nodiscard]] std::span<const std::int64_t> offsets() const {
    return {view_.offsets, size() + 1};
  }
};

/// The k entries of each row that come first by squared distance, then by index, then by shift. A
/// short row is padded with the index -1, an infinite distance and zeros.
class NearestList : public detail::FlatList {
 public:
  [[nodiscard]] std::size_t k() const { return std::max<std::size_t>(view_.k, 1); }

  using FlatList::distances;
  template <std::floating_point Real = double>
  [[nodiscard]] std::span<const Real> distances(std::size_t i) const {
    assert(i < size());
    return distances<Real>().subspan(i * view_.k, view_.k);
  }
};

/// The length of each row of a list that is never stored.
class NeighborCounts : public detail::Result<detail::CountsView> {
 public:
  [[nodiscard]] std::size_t size() const { return view_.counts.size(); }
  [[nodiscard]] std::uint64_t entries() const { return view_.entries; }
  [[nodiscard]] std::int64_t operator[](std::size_t i) const {
    assert(i < size());
    return view_.counts[i];
  }
  [[nodiscard]] std::span<const std::int64_t> counts() const { return view_.counts; }
};

/// Totals over a radius list. They are the same bits on any number of threads.
struct Summary {
  std::uint64_t entries = 0;
  /// Unordered pairs: the entries of the half list. With separate queries, every entry.
  std::uint64_t pairs = 0;
  /// The sum of the distances of those pairs.
  double distance_sum = 0;
  /// What digest() would give for the stored list.
  std::uint64_t digest = 0;
};

/// The same for a nearest list. Padding does not count.
struct NearestSummary {
  std::uint64_t entries = 0;
  /// The sum of the distances to the k-th neighbours. Nothing if a row is short.
  std::optional<double> kth_distance_sum{};
  std::uint64_t digest = 0;
};

/// A fingerprint of a list's indices, and of its shifts if it has them: the sum, modulo 2^64, of a
/// hash of each row. All forms of a list have the same digest.
std::uint64_t digest(const NeighborList& list);
std::uint64_t digest(const CsrList& list);
std::uint64_t digest(const NearestList& list);

}  // namespace nearcell
