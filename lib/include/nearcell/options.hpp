// What a search is asked, besides its points and its cutoff or k.
#pragma once

#include <optional>

#include "nearcell/cell.hpp"
#include "nearcell/exclusions.hpp"
#include "nearcell/points.hpp"

namespace nearcell {

/// One struct serves every kind of search. Each refuses the options that it cannot honour.
struct SearchOptions {
  /// Without a cell, that of a Grid among the inputs applies, or else space is open.
  std::optional<Cell> cell{};
  /// Every axis of a cell is periodic unless this says otherwise.
  std::optional<Periodic> periodic{};

  /// Gives a row to each of these in place of the points.
  std::optional<Points> queries{};
  /// Gives only these rows, exactly as they are in the whole list. The digests of pieces add up.
  std::optional<RowRange> rows{};

  /// For a nearest search: only entries closer than this qualify.
  std::optional<double> max_distance{};

  /// Keeps each pair once: j > i, or j == i with a shift whose first non-zero part is positive.
  bool half = false;
  /// A half list that keeps a pair of an owned point and a ghost on only one of the two ranks that
  /// see it. It needs ids.
  bool half_by_id = false;
  /// Also keeps entries exactly at the radius.
  bool inclusive = false;
  /// Keeps the entry (i, no shift) in row i.
  bool include_self = false;
  Exclusions exclusions{};

  // What to store besides the indices. A nearest list always has its distances.
  bool shifts = false;
  bool distances = false;
  bool vectors = false;
  /// Rounds the stored distances and vectors to float. The search itself is still in double.
  bool float32 = false;

  /// Points and queries that are not finite get empty rows and are nobody's neighbour.
  bool skip_invalid = false;
};

using WithinOptions = SearchOptions;
using NearestOptions = SearchOptions;
using VerletOptions = SearchOptions;

}  // namespace nearcell
