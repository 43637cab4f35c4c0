// A nearest search does not know its halo beforehand, and one outlier's neighbours may lie
// anywhere. So it first searches the rank's own points. A query whose k-th distance reaches another
// region visits that rank, which answers with those of its k nearest that could matter. Only those
// rows are then searched again.
//
// Where queries far outnumber the points, the points do the travelling, and all are in the halo.
#include <atomic>
#include <cmath>

#include "base/stopwatch.hpp"
#include "distributed/halo_search.hpp"
#include "distributed/renumbering_sink.hpp"
#include "distributed/request.hpp"

namespace nearcell::mpi {

namespace {
/// Every rank takes all the points if its part of the queries is so many times their number.
constexpr std::uint64_t kQueriesPerCopy = 4;
}  // namespace

struct HaloSearch::NearestJob {
  const Points& own;
  const SearchOptions& options;
  NearestRules rules;
  NearestList& list;
  NearestListSink& sink;

  [[nodiscard]] const Points& asking() const { return options.queries ? *options.queries : own; }
};

void HaloSearch::nearest(const Points& points, std::int64_t k, SearchOptions options,
                         NearestList& result) {
  Stopwatch watch;
  const Points own = checked_input(rank_.group, points, static_cast<double>(k), options);
  NearestRules rules;
  std::optional<NearestListSink> sink;
  rank_.group.agree([&] {
    rules = check_nearest(k, options);
    sink.emplace(result, k, options);
  });
  const NearestJob job = {own, options, rules, result, *sink};
  const Group& group = rank_.group;
  const bool are_few = options.queries && kQueriesPerCopy * group.sum(own.size()) <
                                              group.sum(options.queries->size()) / group.size();
  double seconds = 0;
  if (are_few) {
    search_all_points(job);
    seconds = rank_.engine().timings().search;
  } else {
    group.agree([&] { search_own_points(job); });
    seconds = rank_.engine().timings().search;
    fetch_nearer_points(job);
    group.agree([&] { search_border_again(job); });
  }
  timings_ = {watch.lap() - seconds, seconds};
}

void HaloSearch::search(const NearestJob& job, const Points& points,
                        const std::optional<Points>& queries, const NearestRules& rules,
                        NearestSink& sink) {
  rank_.engine().nearest({points, queries, {job.options.cell, job.options.periodic}, job.options},
                         rules, sink);
}

/// Collective.
void HaloSearch::search_all_points(const NearestJob& job) {
  const Group& group = rank_.group;
  const std::size_t own = job.own.size();
  group.agree([&] { check_points(job); });
  halo_plan_.build(own, own * (group.size() - 1), [&](std::size_t t) {
    return CommunicationPlan::Send{
        static_cast<std::uint32_t>((group.rank() + 1 + t / own) % group.size()),
        static_cast<std::uint32_t>(t % own)};
  });
  halo_.receive(job.own, halo_plan_);
  group.agree([&] {
    Team& team = rank_.team(own + halo_.points().size());
    const std::span own_ids = *attributes_of(job.own).ids;
    keep_ids(job, team);
    id_order_.merge(own_ids, own_order_.of(own_ids, team), halo_.ids(), team);
    gather_by_id(job.own, halo_.points());
    RenumberingSink sink(job.sink, id_order_.local_indices().data());
    search(job, local_.points(), job.options.queries, job.rules, sink);
  });
}

/// A search of a copy would name an invalid point by its number in the copy.
void HaloSearch::check_points(const NearestJob& job) {
  const Lattice lattice = SearchInput(job.own, job.options).lattice;
  Team& team = rank_.team(job.own.size());
  checker_.reset(job.own, kPointsName, lattice, rank_.kernels(), team);
  checker_.skip_invalid = job.options.skip_invalid;
  checker_.check_all(team, [](std::size_t, LoadedPoints&) {});
}

void HaloSearch::keep_ids(const NearestJob& job, Team& team) {
  const std::span own_ids = *attributes_of(job.own).ids;
  const std::span ids = id_memory_.sized(own_ids.size() + halo_.ids().size());
  team.for_ranges(ids.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      ids[i] = i < own_ids.size() ? own_ids[i] : halo_.ids()[i - own_ids.size()];
  });
  ids_ = ids;
  keep_row_ids(own_ids.size(), job.options.queries);
}

void HaloSearch::gather_by_id(const Points& own, const Points& halo) {
  const std::span numbers = id_order_.local_indices();
  local_.gather(
      own, halo, numbers.size(), [&](std::size_t k) { return numbers[k]; },
      rank_.team(numbers.size()));
}

void HaloSearch::search_own_points(const NearestJob& job) {
  const Points& own = job.own;
  Team& team = rank_.team(own.size());
  by_id_ = own_order_.of(*attributes_of(own).ids, team);
  id_order_.merge(*attributes_of(own).ids, by_id_, {}, team);
  const bool is_copied = !own_order_.was_sorted();
  if (is_copied || attributes_of(own).first_number != 0) check_points(job);
  if (is_copied) gather_by_id(own, own);
  by_id_points_ = is_copied ? local_.points() : own.numbered_from(0);
  const std::uint32_t* of_rows = is_copied && !job.options.queries ? by_id_.data() : nullptr;
  RenumberingSink sink(job.sink, is_copied ? by_id_.data() : nullptr, of_rows);
  search(job, by_id_points_, job.options.queries, job.rules, sink);

  // In the order of the search's own queries.
  const std::size_t rows = job.list.size();
  double* reaches = reaches_.reserve(rows);
  rank_.team(rows).for_ranges(rows, [&](std::size_t begin, std::size_t end) {
    for (std::size_t q = begin; q < end; ++q) {
      const std::size_t row = of_rows != nullptr ? of_rows[q] : q;
      // Just past the k-th, since a tie with it may go the other way.
      const double kth = job.options.float32
                             ? std::nextafter(job.list.distances<float>(row).back(), INFINITY)
                             : job.list.distances(row).back();
      reaches[q] = std::min(SearchBounds{.slack = 1e-150}.widen(kth), job.rules.max_distance);
    }
  });
}

void HaloSearch::fetch_nearer_points(const NearestJob& job) {
  const Indexer& indexes = rank_.engine().indexes();
  const Points sorted = with_index(by_id_points_, indexes.points());
  halo_finder_.find(indexes.queries(), {{.each = reaches_.data()}}, indexes.points(), query_plan_);
  remote_queries_.receive(job.options.queries.value_or(sorted), query_plan_);
  const std::span reaches = query_plan_.forward(reaches_.data(), other_reaches_);

  std::span<CommunicationPlan::Send> sends;
  rank_.group.agree([&] {
    RenumberingSink sink(requests_.open(query_plan_.arrival_starts(), sorted.size()),
                         own_order_.was_sorted() ? nullptr : by_id_.data());
    search(
        job, sorted, remote_queries_.points(),
        {.k = job.rules.k, .max_distance = job.rules.max_distance, .max_distances = reaches.data()},
        sink);
    const std::span requests = requests_.requests(rank_.engine().team);
    Team& team = rank_.team(requests.size());
    const std::span order = request_order_.of(requests, team);
    sends = select(
        order.size(),
        [&](std::size_t w) { return w == 0 || requests[order[w]] != requests[order[w - 1]]; },
        [&](std::size_t w) {
          return CommunicationPlan::Send{static_cast<std::uint32_t>(requests[order[w]] >> 32),
                                         static_cast<std::uint32_t>(requests[order[w]])};
        },
        sends_, team);
  });
  halo_plan_.build(job.own.size(), sends.size(), [&](std::size_t t) { return sends[t]; });
  halo_.receive(job.own, halo_plan_);
}

/// A row's entries are among those that it has and the halo, so few own points take part.
void HaloSearch::search_border_again(const NearestJob& job) {
  const bool separate = job.options.queries.has_value();
  Team& team = rank_.team(job.own.size() + job.list.size());
  const std::span own_ids = *attributes_of(job.own).ids;
  keep_ids(job, team);
  if (halo_.points().size() == 0) return;

  std::uint8_t* marks = marks_.reserve(std::max(job.own.size(), job.list.size()));
  const auto mark_anew = [&](std::size_t size, std::span<const std::uint32_t> items,
                             const auto& each) {
    team.fill<std::uint8_t>({marks, size}, 0);
    team.for_ranges(items.size(), [&](std::size_t begin, std::size_t end) {
      for (const std::uint32_t item : items.subspan(begin, end - begin))
        each(item,
             [&](std::size_t i) { std::atomic_ref(marks[i]).store(1, std::memory_order_relaxed); });
    });
  };

  mark_anew(job.list.size(), query_plan_.departures(),
            [&](std::uint32_t q, const auto& mark) { mark(separate ? q : by_id_[q]); });
  const std::span rows = select(
      job.list.size(), [&](std::size_t row) { return marks[row] != 0; },
      [](std::size_t row) { return static_cast<std::uint32_t>(row); }, border_rows_, team);
  mark_anew(job.own.size(), rows, [&](std::uint32_t row, const auto& mark) {
    if (!separate) mark(row);
    for (const std::int32_t j : job.list[row]) {
      if (j >= 0) mark(static_cast<std::size_t>(j));
    }
  });
  const std::span points = select(
      by_id_.size(), [&](std::size_t k) { return marks[by_id_[k]] != 0; },
      [&](std::size_t k) { return by_id_[k]; }, border_points_, team);

  remote_queries_.gather(
      job.asking(), job.asking(), rows.size(), [&](std::size_t q) { return rows[q]; }, team);
  id_order_.merge(own_ids, points, halo_.ids(), team);
  gather_by_id(job.own, halo_.points());
  NearestListSink list = job.sink.from_row(0);
  RenumberingSink sink(list, id_order_.local_indices().data(), rows.data());
  NearestRules rules = job.rules;
  if (!separate && !job.options.include_self) sink.drop_own_points(rules.k++);
  search(job, local_.points(), remote_queries_.points(), rules, sink);
}

}  // namespace nearcell::mpi
