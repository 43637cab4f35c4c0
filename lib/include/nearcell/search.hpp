// Radius search.
//
// An entry of point i is a point j and a shift S. Its vector is D = (p[j] - p[i]) + S * cell, and
// it is kept if D.D < radius * radius, computed in double. Every periodic image counts. Rows ascend
// by j, then by S.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "nearcell/cell.hpp"
#include "nearcell/lists.hpp"
#include "nearcell/points.hpp"
#include "nearcell/settings.hpp"

namespace nearcell {

struct WithinOptions {
  /// Without a cell, space is open.
  std::optional<Cell> cell{};
  /// Every axis of a cell is periodic unless this says otherwise.
  std::optional<Periodic> periodic{};
  /// Gives a row to each of these in place of the points.
  std::optional<Points> queries{};

  /// Keeps each pair once: j > i, or j == i with a shift whose first non-zero part is positive.
  bool half = false;
  /// Also keeps entries exactly at the radius.
  bool inclusive = false;
  /// Keeps the entry (i, no shift) in row i.
  bool include_self = false;

  // What to store besides the indices.
  bool shifts = false;
  bool distances = false;
  bool vectors = false;
};

/// Where the time of a search went, in seconds.
struct Timings {
  double build = 0;   ///< Checking, wrapping and sorting the points.
  double search = 0;  ///< Finding and writing the rows.
};

/// Searches again and again with the same threads and buffers. Once the sizes are steady, a search
/// into a result that is also reused allocates nothing. Use one Searcher from one thread at a time.
class Searcher {
 public:
  explicit Searcher(const Settings& settings = {});
  Searcher(Searcher&& other) noexcept;
  Searcher& operator=(Searcher&& other) noexcept;
  ~Searcher();

  void within(const Points& points, double radius, const WithinOptions& options,
              NeighborList& result);
  void within(const Points& points, double radius, const WithinOptions& options, CsrList& result);
  void within(const Points& points, double radius, const WithinOptions& options,
              NeighborCounts& result);
  void within(const Points& points, double radius, const WithinOptions& options, Summary& result);

  /// The threads that a search large enough to share would use, if started here and now.
  [[nodiscard]] int threads() const;
  [[nodiscard]] std::string_view simd() const;
  /// Of the last search.
  [[nodiscard]] Timings timings() const;

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

/// A search in one call. Result is NeighborList, CsrList, NeighborCounts or Summary.
template <class Result = NeighborList>
Result within(const Points& points, double radius, const WithinOptions& options = {},
              const Settings& settings = {}) {
  Result result;
  Searcher(settings).within(points, radius, options, result);
  return result;
}

}  // namespace nearcell
