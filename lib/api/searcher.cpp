// Searcher: chooses the sink for each kind of result, and owns the scratch.
#include "api/batch_search.hpp"
#include "api/engine.hpp"
#include "nearcell/search.hpp"
#include "sinks/counts_sink.hpp"
#include "sinks/csr_sink.hpp"
#include "sinks/nearest_sinks.hpp"
#include "sinks/rows_sink.hpp"
#include "sinks/summary_sink.hpp"
#include "sinks/visitor_sink.hpp"

namespace nearcell {

struct Searcher::State {
  explicit State(const Settings& settings) : engine(settings) {}

  Engine engine;
  BatchSearch batch;
  CsrWriter csr;
  PerWorker<SummarySink::Part> summary_parts;
  PerWorker<NearestSummarySink::Part> nearest_parts;
  Buffer<ExactSum> visitor_parts;
};

Searcher::Searcher(const Settings& settings) : state_(std::make_unique<State>(settings)) {}
Searcher::Searcher(Searcher&& other) noexcept = default;
Searcher& Searcher::operator=(Searcher&& other) noexcept = default;
Searcher::~Searcher() = default;

void Searcher::within(const Points& points, const Cutoff& cutoff, const WithinOptions& options,
                      NeighborList& result) {
  state_->engine.within(points, cutoff, options, RowsSink(result, outputs_of(options)));
}

void Searcher::within(const Points& points, const Cutoff& cutoff, const WithinOptions& options,
                      CsrList& result) {
  state_->engine.within(points, cutoff, options, CsrSink(state_->csr, result, outputs_of(options)));
}

void Searcher::within(const Points& points, const Cutoff& cutoff, const WithinOptions& options,
                      NeighborCounts& result) {
  state_->engine.within(points, cutoff, options, CountsSink(result));
}

void Searcher::within(const Points& points, const Cutoff& cutoff, const WithinOptions& options,
                      Summary& result) {
  state_->engine.within(points, cutoff, options,
                        SummarySink(result, options.shifts, state_->summary_parts));
}

void Searcher::visit(const Points& points, const Cutoff& cutoff, const WithinOptions& options,
                     const Visitor& visitor, std::span<double> sums) {
  state_->engine.within(points, cutoff, options,
                        VisitorSink(visitor, options.shifts, sums, state_->visitor_parts));
}

void Searcher::nearest(const Points& points, std::int64_t k, const NearestOptions& options,
                       NearestList& result) {
  NearestListSink sink(result, static_cast<std::size_t>(k), outputs_of(options));
  state_->engine.nearest(input_of(points, options), checked_rules(k, options), std::move(sink));
}

void Searcher::nearest(const Points& points, std::int64_t k, const NearestOptions& options,
                       NearestSummary& result) {
  NearestSummarySink sink(result, static_cast<std::size_t>(k), options.shifts,
                          state_->nearest_parts);
  state_->engine.nearest(input_of(points, options), checked_rules(k, options), std::move(sink));
}

void Searcher::within(const Batch& batch, const Cutoff& cutoff, const WithinOptions& options,
                      CsrList& result) {
  state_->batch.within(state_->engine, batch, cutoff, options, state_->csr, result);
}

void Searcher::nearest(const Batch& batch, std::int64_t k, const NearestOptions& options,
                       NearestList& result) {
  state_->batch.nearest(state_->engine, batch, k, options, result);
}

void Searcher::in_boxes(const Grid& grid, const Points& low, const Points& high,
                        NeighborList& result) {
  state_->engine.in_boxes(grid, low, high, RowsSink(result, {}));
}

void Searcher::in_boxes(const Grid& grid, const Points& low, const Points& high, CsrList& result) {
  state_->engine.in_boxes(grid, low, high, CsrSink(state_->csr, result, {}));
}

int Searcher::threads() const { return state_->engine.runtime.executor.concurrency(); }
std::string_view Searcher::simd() const { return state_->engine.runtime.kernels.name; }
Timings Searcher::timings() const { return state_->engine.timings; }

}  // namespace nearcell
