// mpi::Searcher: chooses the sinks, and adds up over the ranks.
#include <functional>

#include "adapters/mpi/curve.hpp"
#include "adapters/mpi/halo_search.hpp"
#include "adapters/mpi/request.hpp"
#include "base/message.hpp"
#include "nearcell/errors.hpp"
#include "nearcell/mpi.hpp"
#include "sinks/csr_sink.hpp"
#include "sinks/digest.hpp"
#include "sinks/rows_sink.hpp"
#include "sinks/summary_sink.hpp"

namespace nearcell::mpi {

struct Share::State {
  std::optional<Route> route;
  const Rank* made_by = nullptr;
  std::array<PointStore, 2> stores;  // The points that go in may be the last that came out.
};

Share::Share() : state_(std::make_unique<State>()) {}
Share::Share(Share&& other) noexcept = default;
Share& Share::operator=(Share&& other) noexcept = default;
Share::~Share() = default;

Points Share::points() const { return state_->stores[0].points(); }
std::span<const std::int64_t> Share::ids() const { return state_->stores[0].ids(); }

Plan Share::plan() const {
  if (!state_->route) throw InputError("no points have been distributed into this share");
  return state_->route->plan();
}

struct Searcher::State {
  explicit State(const std::shared_ptr<Rank>& rank) : rank(rank), search(rank) {}

  /// After an error on any rank, no rank keeps a result.
  template <class Result, class Run>
  void fill(Result& result, const Run& run) {
    const StandardFloatMode mode;
    try {
      search.clear();
      run();
    } catch (...) {
      search.clear();
      result = {};
      throw;
    }
  }

  template <class SinkType, class... Arguments>
  std::uint64_t within(const Points& points, const Cutoff& cutoff, const WithinOptions& options,
                       Arguments&&... arguments) {
    std::optional<SinkType> sink;
    rank->group.agree([&] { sink.emplace(arguments...); });
    return search.within(points, cutoff, options, *sink);
  }

  /// Sends each to its piece of the curve.
  void move(const Points& own, const char* noun, Share::State& share) {
    if (std::exchange(share.made_by, rank.get()) != rank.get()) share.route.emplace(rank);
    curve.assign(*rank, own, noun, *share.route);
    share.stores[1].receive(own, *share.route);
    std::swap(share.stores[0], share.stores[1]);
  }

  /// The totals of all ranks, where each row adds to them by add_row(row, part).
  template <class List, class AddRow>
  SummarySink::Part add_up(const List& list, const AddRow& add_row) {
    rank->group.agree([&] {
      if (list.size() != search.row_ids().size())
        throw InputError("this list is not the result of the last search");
      Team& team = rank->team(list.size());
      parts.reset(team);
      team.for_ranges(list.size(), [&](std::size_t begin, std::size_t end, const Worker& worker) {
        for (std::size_t i = begin; i < end; ++i) {
          parts[worker].digest += hash_row(list, i, static_cast<std::uint64_t>(search.row_ids()[i]),
                                           [&](std::size_t j) { return id_of(j); });
          add_row(i, parts[worker]);
        }
      });
    });
    return sum_parts();
  }

  [[nodiscard]] std::int64_t id_of(std::size_t index) const {
    if (index < search.ids().size()) return search.ids()[index];
    throw InputError("this list has an entry that the last search did not give");
  }

  [[nodiscard]] SummarySink::Part sum_parts() const {
    SummarySink::Part total;
    for (const auto& part : rank->group.gather(parts.merged(std::mem_fn(&SummarySink::Part::add))))
      total.add(part);
    return total;
  }

  std::shared_ptr<Rank> rank;
  HaloSearch search;
  Curve curve;
  CsrWriter csr;
  PerWorker<SummarySink::Part> parts;
};

Searcher::Searcher(MPI_Comm communicator, const Settings& settings, std::size_t largest_message)
    : state_(std::make_unique<State>(
          std::make_shared<Rank>(communicator, settings, largest_message))) {}

Searcher::Searcher(Searcher&& other) noexcept = default;
Searcher& Searcher::operator=(Searcher&& other) noexcept = default;
Searcher::~Searcher() = default;

void Searcher::distribute(const Points& points, const DistributeOptions& options, Share& result) {
  Rank& rank = *state_->rank;
  check_same_request(rank.group, options.cell, options.periodic, {options.radius});
  const Points own = checked_points(rank.group, points, "points");
  Lattice lattice;
  rank.group.agree([&] {
    check_length(options.radius, "the radius");
    lattice = Lattice(options.cell, options.periodic, own.dimension());
  });
  state_->curve.cut(rank, own, lattice, options.radius);
  state_->move(own, "point", *result.state_);
}

void Searcher::distribute_alike(const Points& points, Share& result) {
  const Points own = checked_points(state_->rank->group, points, "queries");
  if (!state_->curve.is_cut()) throw InputError("no points have been distributed yet");
  if (own.dimension() != state_->curve.dimension()) {
    throw InputError(message("the queries are ", own.dimension(), "-D, but the points are ",
                             state_->curve.dimension(), "-D"));
  }
  state_->move(own, "query", *result.state_);
}

void Searcher::within(const Points& points, const Cutoff& cutoff, const WithinOptions& options,
                      NeighborList& result) {
  state_->fill(result, [&] {
    state_->within<RowsSink>(points, cutoff, options, result, outputs_of(options));
  });
}

void Searcher::within(const Points& points, const Cutoff& cutoff, const WithinOptions& options,
                      CsrList& result) {
  state_->fill(result, [&] {
    state_->within<CsrSink>(points, cutoff, options, state_->csr, result, outputs_of(options));
  });
}

void Searcher::within(const Points& points, const Cutoff& cutoff, const WithinOptions& options,
                      Summary& result) {
  state_->fill(result, [&] {
    const std::uint64_t entries = state_->within<SummarySink>(points, cutoff, options, result,
                                                              options.shifts, state_->parts, true);
    const SummarySink::Part total = state_->sum_parts();
    result = {state_->rank->group.sum(entries), total.pairs, total.distances.value(), total.digest};
  });
}

void Searcher::nearest(const Points& points, std::int64_t k, const NearestOptions& options,
                       NearestList& result) {
  state_->fill(result, [&] { state_->search.nearest(points, k, options, result); });
}

NearestSummary Searcher::summary(const NearestList& last_result) {
  const StandardFloatMode mode;
  const auto total = state_->add_up(last_result, [&](std::size_t i, SummarySink::Part& part) {
    part.pairs +=
        last_result.k() - static_cast<std::size_t>(std::ranges::count(last_result[i], -1));
    part.distances.add(last_result.distances(i).back());
  });
  NearestSummary summary = {.entries = total.pairs, .digest = total.digest};
  if (const double sum = total.distances.value(); std::isfinite(sum))
    summary.kth_distance_sum = sum;
  return summary;
}

std::uint64_t Searcher::digest(const NeighborList& last_result) {
  return state_->add_up(last_result, [](std::size_t, SummarySink::Part&) {}).digest;
}

std::uint64_t Searcher::digest(const CsrList& last_result) {
  return state_->add_up(last_result, [](std::size_t, SummarySink::Part&) {}).digest;
}

std::span<const std::int64_t> Searcher::ids() const { return state_->search.ids(); }
Plan Searcher::halo() const { return state_->search.halo().plan(); }
Timings Searcher::timings() const { return state_->search.timings(); }
Traffic Searcher::traffic() const { return state_->rank->group.traffic(); }
int Searcher::threads() const { return state_->rank->engine().runtime.executor.concurrency(); }
std::string_view Searcher::simd() const { return state_->rank->kernels().name; }

}  // namespace nearcell::mpi
