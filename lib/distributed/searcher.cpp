// mpi::Searcher: chooses the sinks, and adds up over the ranks.
#include <functional>

#include "base/message.hpp"
#include "distributed/decomposition.hpp"
#include "distributed/halo_search.hpp"
#include "distributed/request.hpp"
#include "nearcell/errors.hpp"
#include "nearcell/mpi.hpp"
#include "results/csr_writer.hpp"
#include "results/rows_sink.hpp"
#include "results/sink_pair.hpp"
#include "results/summary_sink.hpp"

namespace nearcell::mpi {

struct Share::State {
  std::optional<CommunicationPlan> plan;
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
  if (!state_->plan) throw InputError("no points have been distributed into this share");
  return state_->plan->for_host();
}

struct Searcher::State {
  explicit State(const std::shared_ptr<Rank>& rank) : rank(rank), search(rank) {}

  /// After an error on any rank, no rank keeps a result.
  template <class Result, class ImagePoints>
  void fill(Result& result, const ImagePoints& run) {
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

  /// For a list, if `list` is not null, and the totals of all ranks.
  void summarize(const Points& points, const Cutoff& cutoff, const SearchOptions& options,
                 CsrList* list, Summary& result) {
    std::optional<SinkPair> both;
    const std::uint64_t entries = search.within(points, cutoff, options, [&]() -> Sink& {
      Sink& totals = summary.open(result, options, search.ids().data(), search.row_ids().data());
      return list != nullptr ? both.emplace(csr.open(*list, options), totals) : totals;
    });
    const Totals all = over_ranks(summary.totals());
    result = {rank->group.sum(entries), all.count, all.distances.value(), all.digest};
  }

  /// Sends each to its piece of the decomposition.
  void move(const Points& own, const SetName& name, Share::State& share) {
    if (std::exchange(share.made_by, rank.get()) != rank.get()) share.plan.emplace(rank);
    decomposition.assign(*rank, own, name, *share.plan);
    share.stores[1].receive(own, *share.plan);
    std::swap(share.stores[0], share.stores[1]);
  }

  /// The totals of all ranks, where each row adds to them by add_row(row, part).
  template <class List, class AddRow>
  Totals add_up(const List& list, const AddRow& add_row) {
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
    return over_ranks(parts.merged(&Totals::add));
  }

  [[nodiscard]] std::int64_t id_of(std::size_t index) const {
    if (index < search.ids().size()) return search.ids()[index];
    throw InputError("this list has an entry that the last search did not give");
  }

  [[nodiscard]] Totals over_ranks(const Totals& own) const {
    Totals all;
    for (const Totals& of_rank : rank->group.gather(own)) all.add(of_rank);
    return all;
  }

  std::shared_ptr<Rank> rank;
  HaloSearch search;
  Decomposition decomposition;
  CsrWriter csr;
  SummarySink summary;
  PerWorker<Totals> parts;
};

Searcher::Searcher(MPI_Comm communicator, const Settings& settings, std::size_t largest_message)
    : state_(std::make_unique<State>(
          std::make_shared<Rank>(communicator, settings, largest_message))) {}

Searcher::Searcher(Searcher&& other) noexcept = default;
Searcher& Searcher::operator=(Searcher&& other) noexcept = default;
Searcher::~Searcher() = default;

void Searcher::distribute(const Points& points, const DistributeOptions& options, Share& result) {
  Rank& rank = *state_->rank;
  check_same_request(
      rank.group,
      {.cell = options.cell, .periodic = options.periodic, .skip_invalid = options.skip_invalid},
      options.radius);
  const Points own = checked_points(rank.group, points, kPointsName);
  state_->decomposition.cut(rank, own, options);
  state_->move(own, kPointsName, *result.state_);
}

void Searcher::distribute_alike(const Points& points, Share& result) {
  const Points own = checked_points(state_->rank->group, points, kQueriesName);
  if (state_->decomposition.dimension() == 0)
    throw InputError("no points have been distributed yet");
  if (own.dimension() != state_->decomposition.dimension()) {
    throw InputError(message("the queries are ", own.dimension(), "-D, but the points are ",
                             state_->decomposition.dimension(), "-D"),
                     {PointSet::kQueries});
  }
  state_->move(own, kQueriesName, *result.state_);
}

void Searcher::within(const Points& points, const Cutoff& cutoff, const SearchOptions& options,
                      NeighborList& result) {
  state_->fill(result, [&] {
    std::optional<RowsSink> sink;
    state_->search.within(points, cutoff, options,
                          [&]() -> Sink& { return sink.emplace(result, options); });
  });
}

void Searcher::within(const Points& points, const Cutoff& cutoff, const SearchOptions& options,
                      CsrList& result) {
  state_->fill(result, [&] {
    state_->search.within(points, cutoff, options,
                          [&]() -> Sink& { return state_->csr.open(result, options); });
  });
}

void Searcher::within(const Points& points, const Cutoff& cutoff, const SearchOptions& options,
                      Summary& result) {
  state_->fill(result, [&] { state_->summarize(points, cutoff, options, nullptr, result); });
}

void Searcher::within(const Points& points, const Cutoff& cutoff, const SearchOptions& options,
                      CsrList& result, Summary& summary) {
  state_->fill(summary, [&] {
    state_->fill(result, [&] { state_->summarize(points, cutoff, options, &result, summary); });
  });
}

void Searcher::nearest(const Points& points, std::int64_t k, const SearchOptions& options,
                       NearestList& result) {
  state_->fill(result, [&] { state_->search.nearest(points, k, options, result); });
}

NearestSummary Searcher::summary(const NearestList& last_result) {
  const StandardFloatMode mode;
  const auto total = state_->add_up(last_result, [&](std::size_t i, Totals& part) {
    part.count +=
        last_result.k() - static_cast<std::size_t>(std::ranges::count(last_result[i], -1));
    part.distances.add(view_of(last_result).float32 ? last_result.distances<float>(i).back()
                                                    : last_result.distances(i).back());
  });
  NearestSummary summary = {.entries = total.count, .digest = total.digest};
  if (const double sum = total.distances.value(); std::isfinite(sum))
    summary.kth_distance_sum = sum;
  return summary;
}

std::uint64_t Searcher::digest(const NeighborList& last_result) {
  return state_->add_up(last_result, [](std::size_t, Totals&) {}).digest;
}

std::uint64_t Searcher::digest(const CsrList& last_result) {
  return state_->add_up(last_result, [](std::size_t, Totals&) {}).digest;
}

std::span<const std::int64_t> Searcher::ids() const { return state_->search.ids(); }
Plan Searcher::halo() const { return state_->search.halo().for_host(); }
Timings Searcher::timings() const { return state_->search.timings(); }
Traffic Searcher::traffic() const { return state_->rank->group.traffic(); }
int Searcher::threads() const { return state_->rank->engine().team.executor().concurrency(); }
std::string_view Searcher::simd() const { return state_->rank->kernels().name; }

}  // namespace nearcell::mpi
