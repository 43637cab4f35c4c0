// Searcher: checks the request, and joins a scene, a search and a sink.
#include <algorithm>
#include <chrono>

#include "api/grid_state.hpp"
#include "api/runtime.hpp"
#include "base/float_mode.hpp"
#include "nearcell/errors.hpp"
#include "nearcell/search.hpp"
#include "search/box_search.hpp"
#include "search/nearest_search.hpp"
#include "search/radius_search.hpp"
#include "sinks/counts_sink.hpp"
#include "sinks/csr_sink.hpp"
#include "sinks/nearest_sinks.hpp"
#include "sinks/rows_sink.hpp"
#include "sinks/summary_sink.hpp"

namespace nearcell {

namespace {

using Clock = std::chrono::steady_clock;

Outputs outputs_of(const WithinOptions& options) {
  return {options.shifts, options.distances, options.vectors};
}

}  // namespace

class PairCutoffs {
 public:
  static double radius(const Cutoff& cutoff) { return cutoff.radius_; }
};

class Searcher::Engine {
 public:
  explicit Engine(const Settings& settings)
      : runtime(settings),
        scene_(runtime.kernels),
        limits_{settings.memory_limit, settings.entry_limit} {}

  void within(const Points& points, double radius, const WithinOptions& options, Sink&& sink) {
    const StandardFloatMode mode;
    check_length(radius, "the radius");
    if (options.half && options.queries)
      throw InputError("a half list needs the points to be their own queries");
    const auto work = [&] {
      return static_cast<double>(points.size()) *
             image_count(image_range(scene_.lattice(), radius));
    };
    run({points, options.queries, options.cell, options.periodic}, Index::kLargestLeaf, work, [&] {
      scene_.set_radius(radius);
      radius_.run(scene_, {options.half, options.inclusive, options.include_self}, limits_, sink,
                  runtime.team);
    });
  }

  void nearest(const Points& points, std::int64_t k, const NearestOptions& options,
               NearestSink&& sink) {
    const StandardFloatMode mode;
    NearestRules rules = NearestRules::checked(k, options.max_distance);
    rules.include_self = options.include_self;
    rules.vectors = options.vectors;
    const auto work = [&] { return 2000 * static_cast<double>(k); };
    run({points, options.queries, options.cell, options.periodic}, Index::kSmallLeaf, work,
        [&] { nearest_.run(scene_, rules, limits_, sink, runtime.team); });
  }

  void in_boxes(const Grid& grid, const Points& low, const Points& high, Sink&& sink) {
    const StandardFloatMode mode;
    const auto start = Clock::now();
    scene_.set_rows(low.size(), grid.dimension());
    runtime.team.assemble(low.size() > Runtime::kFewPoints / 8);
    search_boxes(scene_, state_of(grid).target(), low, high, limits_, sink, runtime.team);
    timings = {0, std::chrono::duration<double>(Clock::now() - start).count()};
  }

  Runtime runtime;
  Timings timings;
  PerWorker<SummarySink::Part> summary_parts;
  PerWorker<NearestSummarySink::Part> nearest_parts;

 private:
  /// work() bounds the cost of a row, in distance tests, which tells whether few points are worth
  /// threads.
  template <class Work, class Search>
  void run(const Input& input, std::size_t leaf_capacity, const Work& work, const Search& search) {
    const auto start = Clock::now();
    timings = {};
    scene_.set_space(input);
    const std::size_t rows = scene_.rows();
    const bool many = std::max(input.points.size(), rows) > Runtime::kFewPoints;
    runtime.team.assemble(many ||
                          (rows > leaf_capacity && static_cast<double>(rows) * work() > 3e7));
    scene_.build(input, leaf_capacity, runtime.team);
    const auto built = Clock::now();
    search();
    timings = {std::chrono::duration<double>(built - start).count(),
               std::chrono::duration<double>(Clock::now() - built).count()};
  }

  Scene scene_;
  Limits limits_;
  RadiusSearch radius_;
  NearestSearch nearest_;
};

Searcher::Searcher(const Settings& settings) : engine_(std::make_unique<Engine>(settings)) {}
Searcher::Searcher(Searcher&& other) noexcept = default;
Searcher& Searcher::operator=(Searcher&& other) noexcept = default;
Searcher::~Searcher() = default;

void Searcher::within(const Points& points, const Cutoff& cutoff, const WithinOptions& options,
                      NeighborList& result) {
  engine_->within(points, PairCutoffs::radius(cutoff), options,
                  RowsSink(result, outputs_of(options)));
}

void Searcher::within(const Points& points, const Cutoff& cutoff, const WithinOptions& options,
                      CsrList& result) {
  engine_->within(points, PairCutoffs::radius(cutoff), options,
                  CsrSink(result, outputs_of(options)));
}

void Searcher::within(const Points& points, const Cutoff& cutoff, const WithinOptions& options,
                      NeighborCounts& result) {
  engine_->within(points, PairCutoffs::radius(cutoff), options, CountsSink(result));
}

void Searcher::within(const Points& points, const Cutoff& cutoff, const WithinOptions& options,
                      Summary& result) {
  engine_->within(points, PairCutoffs::radius(cutoff), options,
                  SummarySink(result, options.shifts, engine_->summary_parts));
}

void Searcher::nearest(const Points& points, std::int64_t k, const NearestOptions& options,
                       NearestList& result) {
  engine_->nearest(points, k, options,
                   NearestListSink(result, static_cast<std::size_t>(k),
                                   {options.shifts, true, options.vectors}));
}

void Searcher::nearest(const Points& points, std::int64_t k, const NearestOptions& options,
                       NearestSummary& result) {
  engine_->nearest(points, k, options,
                   NearestSummarySink(result, static_cast<std::size_t>(k), options.shifts,
                                      engine_->nearest_parts));
}

void Searcher::in_boxes(const Grid& grid, const Points& low, const Points& high,
                        NeighborList& result) {
  engine_->in_boxes(grid, low, high, RowsSink(result, {}));
}

void Searcher::in_boxes(const Grid& grid, const Points& low, const Points& high, CsrList& result) {
  engine_->in_boxes(grid, low, high, CsrSink(result, {}));
}

int Searcher::threads() const { return engine_->runtime.executor.concurrency(); }
std::string_view Searcher::simd() const { return engine_->runtime.kernels.name; }
Timings Searcher::timings() const { return engine_->timings; }

}  // namespace nearcell
