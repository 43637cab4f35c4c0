// Finds, for each entry of a rebuilt list, the entry that the same pair had in the list before.
//
// Two ids name a pair, but not which of its images an entry is: shifts change when the host wraps,
// flips its cell or makes ghosts. The separation does not jump in any of those. So an old entry
// continues as that image of its neighbour which is nearest to where the entry last pointed.
#pragma once

#include <span>

#include "geometry/attributes.hpp"
#include "geometry/lattice.hpp"
#include "nearcell/vector.hpp"
#include "search/rules/id_table.hpp"

namespace nearcell {

/// The arrays of VerletRows.
struct SiteRows {
  std::span<const std::int64_t> offsets;
  std::span<const std::int32_t> indices;
  std::span<const Vector<double>> positions;
  std::span<const std::int32_t> site_points;
  std::int32_t first_number = 0;

  [[nodiscard]] std::size_t rows() const { return offsets.size() - 1; }

  // These take an element of `indices`, and count points from 0.
  [[nodiscard]] bool is_padding(std::int32_t site) const {
    return static_cast<std::size_t>(site - first_number) + 1 == positions.size();
  }
  [[nodiscard]] std::uint32_t point_of(std::int32_t site) const {
    return static_cast<std::uint32_t>(site_points[site - first_number] - first_number);
  }
  [[nodiscard]] Vector<double> separation(std::size_t row, std::int32_t site) const {
    return positions[site - first_number] - positions[row];
  }
};

class PairHistory {
 public:
  /// After a rebuild: fills previous() and reversed(), and then keeps a copy of `rows` for the next
  /// one. `reach` is the largest cutoff plus the skin.
  void follow(const SiteRows& rows, const Points& points, const Lattice& lattice, double reach,
              Team& team);

  /// After any other step.
  void keep_positions(std::span<const Vector<double>> positions, Team& team) {
    old_.positions = team.copy(positions, old_positions_);
  }

  [[nodiscard]] std::span<const std::int64_t> previous() const { return previous_; }
  [[nodiscard]] std::span<const bool> reversed() const { return reversed_; }

 private:
  class Matcher;

  /// Their own numbers, if they have no ids.
  std::span<const std::int64_t> ids_of(const Points& points, Team& team);
  void keep(const SiteRows& rows, std::span<const std::int64_t> ids, Team& team);

  std::span<std::int64_t> previous_;
  std::span<bool> reversed_;
  Buffer<std::int64_t> previous_memory_;
  Buffer<bool> reversed_memory_;
  Buffer<std::int64_t> numbers_;
  IdTable new_points_;  // Only where there are ghosts.

  bool has_old_ = false;
  bool had_ghosts_ = false;
  SiteRows old_;
  IdTable old_points_;
  Buffer<std::int64_t> old_offsets_;
  Buffer<std::int32_t> old_indices_;
  Buffer<Vector<double>> old_positions_;
  Buffer<std::int32_t> old_site_points_;
  Buffer<std::int64_t> old_ids_;
};

}  // namespace nearcell
