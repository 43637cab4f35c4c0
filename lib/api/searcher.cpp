// Searcher: checks the request, and joins a scene, a search and a sink.
#include <algorithm>
#include <chrono>
#include <cmath>

#include "base/float_mode.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "nearcell/errors.hpp"
#include "nearcell/search.hpp"
#include "parallel/executors.hpp"
#include "search/radius_search.hpp"
#include "sinks/counts_sink.hpp"
#include "sinks/csr_sink.hpp"
#include "sinks/rows_sink.hpp"
#include "sinks/summary_sink.hpp"

namespace nearcell {

namespace {

using Clock = std::chrono::steady_clock;

const kernels::Kernels& find_kernels(std::string_view name) {
  for (const kernels::Kernels* table : kernels::usable_kernels()) {
    if (name.empty() || name == table->name) return *table;
  }
  throw InputError(message("the instruction set '", name, "' is not usable here; this CPU has ",
                           joined(simd_names())));
}

void check_request(double radius, const WithinOptions& options) {
  if (radius != 0 && !(radius >= kSmallestRadius && radius <= kLargestLength)) {
    throw InputError(message("the radius is ", radius, ", but must be 0 or from ", kSmallestRadius,
                             " to ", kLargestLength));
  }
  if (options.half && options.queries) {
    throw InputError("a half list needs the points to be their own queries");
  }
}

/// Whether there may be enough work to pay for waking threads.
bool worth_sharing(std::size_t points, std::size_t queries, const Lattice& lattice, double radius) {
  const double tests =
      static_cast<double>(points * queries) * image_count(image_range(lattice, radius));
  return points + queries > 2048 || (queries > Index::kLargestLeaf && tests > 3e7);
}

Outputs outputs_of(const WithinOptions& options) {
  return {options.shifts, options.distances, options.vectors};
}

}  // namespace

class Searcher::Engine {
 public:
  explicit Engine(const Settings& settings)
      : executor(choose_executor(settings)),
        scene(find_kernels(settings.simd)),
        team_(executor),
        limits_{settings.memory_limit, settings.entry_limit} {}

  void within(const Points& points, double radius, const WithinOptions& options, Sink&& sink) {
    const StandardFloatMode mode;
    const auto start = Clock::now();
    timings = {};
    check_request(radius, options);
    scene.set_space(points, options.queries, options.cell, options.periodic);
    team_.assemble(worth_sharing(points.size(), options.queries.value_or(points).size(),
                                 scene.lattice(), radius));
    scene.build(points, options.queries, team_);
    const auto built = Clock::now();

    scene.set_radius(radius);
    search_.run(scene, {options.half, options.inclusive, options.include_self}, limits_, sink,
                team_);
    timings = {std::chrono::duration<double>(built - start).count(),
               std::chrono::duration<double>(Clock::now() - built).count()};
  }

 private:
  std::unique_ptr<Executor> built_in_;

 public:
  Executor& executor;
  Scene scene;
  Timings timings;
  PerWorker<SummarySink::Part> summary_parts;

 private:
  Executor& choose_executor(const Settings& settings) {
    if (const auto* name = std::get_if<std::string>(&settings.executor)) {
      built_in_ = make_executor(*name, settings.threads);
      return *built_in_;
    }
    Executor* own = std::get<Executor*>(settings.executor);
    if (own == nullptr) throw InputError("the executor is a null pointer");
    return *own;
  }

  Team team_;
  Limits limits_;
  RadiusSearch search_;
};

Searcher::Searcher(const Settings& settings) : engine_(std::make_unique<Engine>(settings)) {}
Searcher::Searcher(Searcher&& other) noexcept = default;
Searcher& Searcher::operator=(Searcher&& other) noexcept = default;
Searcher::~Searcher() = default;

void Searcher::within(const Points& points, double radius, const WithinOptions& options,
                      NeighborList& result) {
  engine_->within(points, radius, options, RowsSink(result, outputs_of(options)));
}

void Searcher::within(const Points& points, double radius, const WithinOptions& options,
                      CsrList& result) {
  engine_->within(points, radius, options, CsrSink(result, outputs_of(options)));
}

void Searcher::within(const Points& points, double radius, const WithinOptions& options,
                      NeighborCounts& result) {
  engine_->within(points, radius, options, CountsSink(result));
}

void Searcher::within(const Points& points, double radius, const WithinOptions& options,
                      Summary& result) {
  engine_->within(points, radius, options,
                  SummarySink(result, options.shifts, engine_->summary_parts));
}

int Searcher::threads() const { return engine_->executor.concurrency(); }
std::string_view Searcher::simd() const { return engine_->scene.kernels().name; }
Timings Searcher::timings() const { return engine_->timings; }

std::vector<std::string_view> simd_names() {
  const auto tables = kernels::usable_kernels();
  std::vector<std::string_view> names(tables.size());
  std::ranges::transform(tables, names.begin(), &kernels::Kernels::name);
  return names;
}

std::string_view version() { return NEARCELL_VERSION; }

}  // namespace nearcell
