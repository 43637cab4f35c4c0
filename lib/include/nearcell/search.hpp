// Searches for all points, or for a batch of queries.
//
// An entry of point i is a point j and a shift S. Its vector is D = (p[j] - p[i]) + S * cell,
// computed in double. Every periodic image counts. A radius search keeps it if D.D < radius *
// radius, and its rows ascend by j, then by S.
#pragma once

#include <memory>

#include <span>
#include <string_view>

#include "nearcell/batch.hpp"

#include "nearcell/cutoff.hpp"

#include "nearcell/lists.hpp"
#include "nearcell/options.hpp"

#include "nearcell/settings.hpp"
#include "nearcell/visitor.hpp"

namespace nearcell {

class Grid;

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

  void within(const Points& points, const Cutoff& cutoff, const SearchOptions& options,
              NeighborList& result);
  void within(const Points& points, const Cutoff& cutoff, const SearchOptions& options,
              CsrList& result);
  void within(const Points& points, const Cutoff& cutoff, const SearchOptions& options,
              NeighborCounts& result);
  void within(const Points& points, const Cutoff& cutoff, const SearchOptions& options,
              Summary& result);

  /// Calls `visitor` once for each row, from many threads at once and in any order, and then writes
  /// to `sums` what it added up. An exception from the visitor ends the search and is rethrown.
  void visit(const Points& points, const Cutoff& cutoff, const SearchOptions& options,
             const Visitor& visitor, std::span<double> sums = {});

  void nearest(const Points& points, std::int64_t k, const SearchOptions& options,
               NearestList& result);
  void nearest(const Points& points, std::int64_t k, const SearchOptions& options,
               NearestSummary& result);

  /// A list and its summary from one search.
  void within(const Points& points, const Cutoff& cutoff, const SearchOptions& options,
              CsrList& result, Summary& summary);
  void nearest(const Points& points, std::int64_t k, const SearchOptions& options,
               NearestList& result, NearestSummary& summary);

  /// Searches many systems in parallel. An error names the system.
  void within(const Batch& batch, const Cutoff& cutoff, const SearchOptions& options,
              CsrList& result);
  void nearest(const Batch& batch, std::int64_t k, const SearchOptions& options,
               NearestList& result);

  /// Row i lists the points with low[i] <= p <= high[i] on every axis, ascending. It compares
  /// coordinates as they were given, and ignores the cell.
  void in_boxes(const Grid& grid, const Points& low, const Points& high, NeighborList& result);
  void in_boxes(const Grid& grid, const Points& low, const Points& high, CsrList& result);

  /// The threads that a search large enough to share would use, if started here and now.
  [[nodiscard]] int threads() const;
  [[nodiscard]] std::string_view simd() const;
  /// Of the last search.
  [[nodiscard]] Timings timings() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A search in one call. Result is NeighborList, CsrList, NeighborCounts or Summary.
template <class Result = NeighborList>
Result within(const Points& points, const Cutoff& cutoff, const SearchOptions& options = {},
              const Settings& settings = {}) {
  Result result;
  Searcher(settings).within(points, cutoff, options, result);
  return result;
}

/// A search in one call. Result is NearestList or NearestSummary.
template <class Result = NearestList>
Result nearest(const Points& points, std::int64_t k, const SearchOptions& options = {},
               const Settings& settings = {}) {
  Result result;
  Searcher(settings).nearest(points, k, options, result);
  return result;
}

}  // namespace nearcell
