// Joins a scene, a search and a sink. Searcher, VerletList and batches are all built on it.
#pragma once

#include "api/runtime.hpp"
#include "nearcell/search.hpp"
#include "search/nearest_search.hpp"
#include "search/radius_search.hpp"
#include "sinks/outputs.hpp"

namespace nearcell {

template <class Options>
Input input_of(const Points& points, const Options& options) {
  return {points, options.queries,     options.rows, options.cell, options.periodic, {},
          {},     options.skip_invalid};
}

inline Outputs outputs_of(const WithinOptions& options) {
  return {options.shifts, options.distances, options.vectors};
}

inline Outputs outputs_of(const NearestOptions& options) {
  return {options.shifts, true, options.vectors};
}

/// Throws InputError if the cutoff or the options do not suit the points.
void check_within(const Points& points, const Cutoff& cutoff, const WithinOptions& options);

/// Throws InputError if k or the maximum distance is invalid.
NearestRules checked_rules(std::int64_t k, const NearestOptions& options);

class Engine {
 public:
  explicit Engine(const Settings& settings);

  /// Checks and searches. `skin` is added to every cutoff.
  void within(const Points& points, const Cutoff& cutoff, const WithinOptions& options, Sink&& sink,
              double skin = 0);

  /// For a request that check_within has passed. `input` stands in for that of the options. Returns
  /// the number of entries.
  std::uint64_t within(const Input& input, const Cutoff& cutoff, const WithinOptions& options,
                       Sink&& sink, double skin = 0);

  /// Roughly how many entries that would find.
  double estimate(const Input& input, const Cutoff& cutoff, const WithinOptions& options);

  void nearest(const Input& input, const NearestRules& rules, NearestSink&& sink);
  void in_boxes(const Grid& grid, const Points& low, const Points& high, Sink&& sink);

  // Of the last search.
  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] const PairFilter& filter() const { return filter_; }

  Runtime runtime;
  Limits limits;
  Timings timings;

 private:
  template <class Prepare, class Search>
  void run(const Input& input, std::size_t leaf_capacity, const Prepare& prepare,
           const Search& search);

  Scene scene_;
  PairFilter filter_;
  RadiusSearch radius_;
  NearestSearch nearest_;
};

}  // namespace nearcell
