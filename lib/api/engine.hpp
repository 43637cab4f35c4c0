// Joins an input, a search and a sink. All the public classes that search are built on it.
#pragma once

#include "nearcell/search.hpp"
#include "search/nearest/nearest_search.hpp"
#include "search/radius/radius_search.hpp"

namespace nearcell {

/// Throws InputError unless the instruction set is usable here. An empty name means the best.
const kernels::Kernels& kernels_named(std::string_view name);

/// Throws InputError if the cutoff or the options do not suit a radius search of the points.
void check_within(const Points& points, const Cutoff& cutoff, const SearchOptions& options);

/// Throws InputError if k or the options do not suit a nearest search.
NearestRules check_nearest(std::int64_t k, const SearchOptions& options);

class Engine {
 public:
  explicit Engine(const Settings& settings)
      : team(settings), kernels(kernels_named(settings.simd)) {}

  // These check the request. A radius search returns the number of entries.
  std::uint64_t within(const Points& points, const Cutoff& cutoff, const SearchOptions& options,
                       Sink& sink);
  void nearest(const Points& points, std::int64_t k, const SearchOptions& options,
               NearestSink& sink);

  // These are for a request that has been checked. `skin` is added to every cutoff.
  std::uint64_t within(const SearchInput& input, const Cutoff& cutoff, Sink& sink, double skin = 0,
                       const RowOrder& order = {});
  double estimate_within(const SearchInput& input, const Cutoff& cutoff);
  void nearest(const SearchInput& input, const NearestRules& rules, NearestSink& sink);

  // Of the last search.
  [[nodiscard]] const Indexer& indexes() const { return indexer_; }
  [[nodiscard]] const PairCutoffs& cutoffs() const { return cutoffs_; }
  [[nodiscard]] const RadiusSearch& radius_search() const { return radius_search_; }
  [[nodiscard]] Timings timings() const { return timings_; }

  Team team;
  const kernels::Kernels& kernels;

 private:
  SearchContext index_for_radius(const SearchInput& input, const Cutoff& cutoff, double skin);
  void assemble_team(const SearchInput& input, std::size_t leaf_capacity, double work_per_row);

  Indexer indexer_;
  PairCutoffs cutoffs_;
  RadiusSearch radius_search_;
  Buffer<const Node*> nearest_tasks_;
  Timings timings_;
};

}  // namespace nearcell
