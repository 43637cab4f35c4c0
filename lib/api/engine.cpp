#include "api/engine.hpp"

#include <algorithm>

#include "api/grid_state.hpp"
#include "base/float_mode.hpp"
#include "base/stopwatch.hpp"
#include "nearcell/errors.hpp"
#include "search/box_search.hpp"

namespace nearcell {

void check_within(const Points& points, const Cutoff& cutoff, const WithinOptions& options) {
  const bool half = options.half || options.half_by_id;
  const Points* queries = options.queries ? &*options.queries : nullptr;
  if (half && queries != nullptr)
    throw InputError("a half list needs the points to be their own queries");
  PairCutoffs::check(cutoff, points, queries != nullptr ? *queries : points, half);
  PairFilter::check(options.exclusions, options.half_by_id, points, queries);
}

NearestRules checked_rules(std::int64_t k, const NearestOptions& options) {
  NearestRules rules = NearestRules::checked(k, options.max_distance);
  rules.include_self = options.include_self;
  rules.vectors = options.vectors;
  return rules;
}

Engine::Engine(const Settings& settings)
    : runtime(settings),
      limits{settings.memory_limit,
             settings.entry_limit > 0 ? settings.entry_limit : Settings().entry_limit},
      scene_(runtime.kernels) {}

/// prepare() returns a bound on the cost of a row, in distance tests, which tells whether few
/// points are worth threads.
template <class Prepare, class Search>
void Engine::run(const Input& input, std::size_t leaf_capacity, const Prepare& prepare,
                 const Search& search) {
  const StandardFloatMode mode;
  Stopwatch watch;
  timings = {};
  scene_.set_input(input);
  const std::size_t rows = scene_.rows();
  runtime.team.assemble(std::max(input.points.size(), rows) > Runtime::kFewPoints);
  const double work = prepare();
  if (rows > leaf_capacity && static_cast<double>(rows) * work > 3e7) runtime.team.assemble(true);
  scene_.build(leaf_capacity, runtime.team);
  const double build = watch.lap();
  search();
  timings = {build, watch.lap()};
}

void Engine::within(const Points& points, const Cutoff& cutoff, const WithinOptions& options,
                    Sink&& sink, double skin) {
  const StandardFloatMode mode;
  check_within(points, cutoff, options);
  within(input_of(points, options), cutoff, options, std::move(sink), skin);
}

std::uint64_t Engine::within(const Input& input, const Cutoff& cutoff, const WithinOptions& options,
                             Sink&& sink, double skin) {
  const auto prepare = [&] {
    scene_.set_cutoff(cutoff, skin, runtime.team);
    return static_cast<double>(input.points.size()) *
           image_count(image_range(scene_.lattice(), scene_.cutoffs().largest()));
  };
  std::uint64_t entries = 0;
  run(input, Index::kLargestLeaf, prepare, [&] {
    filter_.reset(scene_, options.exclusions, options.half_by_id, options.inclusive, runtime.team);
    const RadiusRules rules = {options.half || options.half_by_id, options.inclusive,
                               options.include_self, filter_.is_active() ? &filter_ : nullptr};
    entries = radius_.run(scene_, rules, limits, sink, runtime.team);
  });
  return entries;
}

double Engine::estimate(const Input& input, const Cutoff& cutoff, const WithinOptions& options) {
  double entries = 0;
  run(
      input, Index::kLargestLeaf,
      [&] {
        scene_.set_cutoff(cutoff, 0, runtime.team);
        return 0.0;
      },
      [&] {
        entries = radius_.estimate(scene_, {options.half || options.half_by_id, options.inclusive},
                                   runtime.team);
      });
  return entries;
}

void Engine::nearest(const Input& input, const NearestRules& rules, NearestSink&& sink) {
  run(
      input, Index::kSmallLeaf, [&] { return 2000 * static_cast<double>(rules.k); },
      [&] { nearest_.run(scene_, rules, limits, sink, runtime.team); });
}

void Engine::in_boxes(const Grid& grid, const Points& low, const Points& high, Sink&& sink) {
  const StandardFloatMode mode;
  Stopwatch watch;
  scene_.set_rows(low.size(), grid.dimension());
  runtime.team.assemble(low.size() > Runtime::kFewPoints / 8);
  search_boxes(scene_, state_of(grid).target(), low, high, limits, sink, runtime.team);
  timings = {0, watch.lap()};
}

}  // namespace nearcell
