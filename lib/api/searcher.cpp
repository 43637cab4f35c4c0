// Searcher: chooses the sink for each kind of result.
#include "api/batch_search.hpp"
#include "api/grid_state.hpp"
#include "base/stopwatch.hpp"
#include "results/counts_sink.hpp"
#include "results/nearest_sinks.hpp"
#include "results/rows_sink.hpp"
#include "results/sink_pair.hpp"
#include "results/summary_sink.hpp"
#include "results/visitor_sink.hpp"
#include "search/single/box_search.hpp"

namespace nearcell {

struct Searcher::State {
  explicit State(const Settings& settings) : engine(settings) {}

  /// An error must leave the result empty, so its sink is opened first.
  template <class S>
  void within(const Points& points, const Cutoff& cutoff, const SearchOptions& options, S&& sink) {
    engine.within(points, cutoff, options, sink);
    timings = engine.timings();
  }

  template <class S>
  void nearest(const Points& points, std::int64_t k, const SearchOptions& options, S&& sink) {
    engine.nearest(points, k, options, sink);
    timings = engine.timings();
  }

  /// For a search with no separate build.
  template <class Search>
  void timed(const Search& search) {
    const StandardFloatMode mode;
    Stopwatch watch;
    search();
    timings = {0, watch.lap()};
  }

  template <class S>
  void in_boxes(const Grid& grid, const Points& low, const Points& high, S&& sink) {
    Team& team = engine.team.assemble(low.size(), work::kBoxQuery);
    timed([&] { search_boxes(state_of(grid).view(), grid.dimension(), low, high, sink, team); });
  }

  Engine engine;
  BatchSearch batch{engine};
  Timings timings;

  // The sinks that have scratch to keep.
  CsrWriter csr;
  SummarySink summary;
  NearestSummarySink nearest_summary;
  VisitorSink visitor;
};

Searcher::Searcher(const Settings& settings) : state_(std::make_unique<State>(settings)) {}
Searcher::Searcher(Searcher&& other) noexcept = default;
Searcher& Searcher::operator=(Searcher&& other) noexcept = default;
Searcher::~Searcher() = default;

void Searcher::within(const Points& points, const Cutoff& cutoff, const SearchOptions& options,
                      NeighborList& result) {
  state_->within(points, cutoff, options, RowsSink(result, options));
}

void Searcher::within(const Points& points, const Cutoff& cutoff, const SearchOptions& options,
                      CsrList& result) {
  state_->within(points, cutoff, options, state_->csr.open(result, options));
}

void Searcher::within(const Points& points, const Cutoff& cutoff, const SearchOptions& options,
                      NeighborCounts& result) {
  state_->within(points, cutoff, options, CountsSink(result));
}

void Searcher::within(const Points& points, const Cutoff& cutoff, const SearchOptions& options,
                      Summary& result) {
  state_->within(points, cutoff, options, state_->summary.open(result, options));
}

void Searcher::within(const Points& points, const Cutoff& cutoff, const SearchOptions& options,
                      CsrList& result, Summary& summary) {
  Sink& totals = state_->summary.open(summary, options);
  state_->within(points, cutoff, options, SinkPair(state_->csr.open(result, options), totals));
}

void Searcher::visit(const Points& points, const Cutoff& cutoff, const SearchOptions& options,
                     const Visitor& visitor, std::span<double> sums) {
  state_->within(points, cutoff, options, state_->visitor.open(visitor, options, sums));
}

void Searcher::nearest(const Points& points, std::int64_t k, const SearchOptions& options,
                       NearestList& result) {
  state_->nearest(points, k, options, NearestListSink(result, k, options));
}

void Searcher::nearest(const Points& points, std::int64_t k, const SearchOptions& options,
                       NearestSummary& result) {
  state_->nearest(points, k, options, state_->nearest_summary.open(result, k, options));
}

void Searcher::nearest(const Points& points, std::int64_t k, const SearchOptions& options,
                       NearestList& result, NearestSummary& summary) {
  NearestSummarySink& totals = state_->nearest_summary.open(summary, k, options);
  NearestListSink list(result, k, options);
  state_->nearest(points, k, options, totals.beside(list));
}

void Searcher::within(const Batch& batch, const Cutoff& cutoff, const SearchOptions& options,
                      CsrList& result) {
  state_->timed(
      [&] { state_->batch.within(batch, cutoff, options, state_->csr.open(result, options)); });
}

void Searcher::nearest(const Batch& batch, std::int64_t k, const SearchOptions& options,
                       NearestList& result) {
  state_->timed([&] { state_->batch.nearest(batch, k, options, result); });
}

void Searcher::in_boxes(const Grid& grid, const Points& low, const Points& high,
                        NeighborList& result) {
  state_->in_boxes(grid, low, high, RowsSink(result, {}));
}

void Searcher::in_boxes(const Grid& grid, const Points& low, const Points& high, CsrList& result) {
  state_->in_boxes(grid, low, high, state_->csr.open(result, {}));
}

int Searcher::threads() const { return state_->engine.team.executor().concurrency(); }

std::string_view Searcher::simd() const { return state_->engine.kernels.name; }

Timings Searcher::timings() const { return state_->timings; }

}  // namespace nearcell
