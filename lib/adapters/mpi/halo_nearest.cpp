// A nearest search does not know its halo beforehand, and one outlier's neighbours may lie
// anywhere. So it first searches the rank's own points. A query whose k-th distance reaches another
// region visits that rank, which answers with those of its k nearest that could matter. Only those
// rows are then searched again.
//
// Where queries far outnumber the points, the points do the travelling, and all are in the halo.
#include <atomic>

#include "adapters/mpi/halo_search.hpp"
#include "adapters/mpi/request.hpp"
#include "base/stopwatch.hpp"
#include "nearcell/errors.hpp"

namespace nearcell::mpi {

namespace {
/// Every rank takes all the points if its share of the queries is so many times their number.
constexpr std::uint64_t kQueriesPerCopy = 4;
}  // namespace

struct HaloSearch::NearestJob {
  const Points& own;
  const NearestOptions& options;
  NearestRules rules;
  NearestList& list;
  NearestListSink& sink;

  [[nodiscard]] const Points& asking() const { return options.queries ? *options.queries : own; }
};

void HaloSearch::nearest(const Points& points, std::int64_t k, NearestOptions options,
                         NearestList& result) {
  Stopwatch watch;
  const auto& o = options;
  check_same_request(rank_.group, o.cell, o.periodic,
                     {static_cast<double>(k), o.max_distance.value_or(-1),
                      bits_of({o.queries.has_value(), o.include_self, o.shifts})});
  const Points own = checked_input(rank_.group, points, options);
  NearestRules rules;
  std::optional<NearestListSink> sink;
  rank_.group.agree([&] {
    rules = checked_rules(k, options);
    sink.emplace(result, rules.k, outputs_of(options));
  });
  const NearestJob job = {own, options, rules, result, *sink};
  const Group& group = rank_.group;
  const bool are_few = options.queries && kQueriesPerCopy * group.sum(own.size()) <
                                              group.sum(options.queries->size()) / group.size();
  if (are_few) {
    search_all_points(job);
  } else {
    group.agree([&] { search_own_points(job); });
  }
  const double search = rank_.engine().timings.search;
  if (!are_few) {
    fetch_nearer_points(job);
    group.agree([&] { search_border_again(job); });
  }
  timings_ = {watch.lap() - search, search};
}

/// Collective.
void HaloSearch::search_all_points(const NearestJob& job) {
  const Group& group = rank_.group;
  const std::size_t own = job.own.size();
  group.agree([&] { check_points(job); });
  halo_route_.lay(own, own * (group.size() - 1), [&](std::size_t t) {
    return Route::Trip{static_cast<std::uint32_t>((group.rank() + 1 + t / own) % group.size()),
                       static_cast<std::uint32_t>(t % own)};
  });
  halo_.receive(job.own, halo_route_);
  group.agree([&] {
    Team& team = rank_.team(own + halo_.points().size());
    const std::span own_ids = *attributes_of(job.own).ids;
    keep_ids(job, team);
    id_order_.merge(own_ids, own_order_.of(own_ids, team), halo_.ids(), team);
    gather_by_id(job.own, halo_.points());
    Input input = input_of(local_.points(), job.options);
    input.renumbering.of_points = id_order_.local_indices().data();
    rank_.engine().nearest(input, job.rules, std::move(job.sink));
  });
}

/// Throws InputError that names an invalid point by the caller's own number for it.
void HaloSearch::check_points(const NearestJob& job) {
  point_index_.build(job.own, "point", input_of(job.own, job.options).lattice(), {},
                     rank_.kernels(), rank_.team(job.own.size()));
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
  by_id_points_ = own.numbered_from(0);
  Renumbering numbers;
  if (!own_order_.was_sorted()) {
    gather_by_id(own, own);
    by_id_points_ = local_.points();
    numbers = {.of_points = by_id_.data(),
               .of_rows = job.options.queries ? nullptr : by_id_.data()};
  }
  try {
    rank_.engine().nearest({by_id_points_, job.options.queries, std::nullopt, job.options.cell,
                            job.options.periodic, numbers},
                           job.rules, std::move(job.sink));
  } catch (const InputError&) {
    check_points(job);
    throw;
  }

  // In the order of the search's own queries.
  const std::size_t rows = job.list.size();
  double* reaches = reaches_.reserve(rows);
  rank_.team(rows).for_ranges(rows, [&](std::size_t begin, std::size_t end) {
    for (std::size_t q = begin; q < end; ++q) {
      const std::size_t row = numbers.of_rows != nullptr ? numbers.of_rows[q] : q;
      // Just past the k-th, since a tie with it may go the other way.
      const double kth = job.list.distances(row).back();
      reaches[q] = std::min(Horizon{.slack = 1e-150}.widen(kth), job.rules.max_distance);
    }
  });
}

void HaloSearch::fetch_nearer_points(const NearestJob& job) {
  Engine& engine = rank_.engine();
  const Points sorted = with_index(by_id_points_, engine.scene().points());
  vicinity_.find(engine.scene().queries(), {{.each = reaches_.data()}}, engine.scene().points(),
                 query_route_);
  guests_.receive(job.options.queries.value_or(sorted), query_route_);
  const std::span reaches = query_route_.forward(reaches_.data(), other_reaches_);

  std::span<Route::Trip> trips;
  rank_.group.agree([&] {
    engine.nearest(
        {sorted,
         guests_.points(),
         std::nullopt,
         job.options.cell,
         job.options.periodic,
         {.of_points = own_order_.was_sorted() ? nullptr : by_id_.data()}},
        {.k = job.rules.k, .max_distance = job.rules.max_distance, .max_distances = reaches.data()},
        WishSink(wishes_, query_route_.arrival_starts()));
    const std::span wishes = wishes_.all;
    Team& team = rank_.team(wishes.size());
    const std::span order = wish_order_.of(wishes, team);
    trips = select(
        order.size(),
        [&](std::size_t w) { return w == 0 || wishes[order[w]] != wishes[order[w - 1]]; },
        [&](std::size_t w) {
          return Route::Trip{static_cast<std::uint32_t>(wishes[order[w]] >> 32),
                             static_cast<std::uint32_t>(wishes[order[w]])};
        },
        trips_, team);
  });
  halo_route_.lay(job.own.size(), trips.size(), [&](std::size_t t) { return trips[t]; });
  halo_.receive(job.own, halo_route_);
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
    team.for_ranges(size, [&](std::size_t begin, std::size_t end) {
      std::fill(marks + begin, marks + end, 0);
    });
    team.for_ranges(items.size(), [&](std::size_t begin, std::size_t end) {
      for (const std::uint32_t item : items.subspan(begin, end - begin))
        each(item,
             [&](std::size_t i) { std::atomic_ref(marks[i]).store(1, std::memory_order_relaxed); });
    });
  };

  mark_anew(job.list.size(), query_route_.departures(),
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

  guests_.gather(
      job.asking(), job.asking(), rows.size(), [&](std::size_t q) { return rows[q]; }, team);
  id_order_.merge(own_ids, points, halo_.ids(), team);
  gather_by_id(job.own, halo_.points());
  std::uint32_t* places = border_places_.reserve(rows.size());
  team.for_ranges(separate ? 0 : rows.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t q = begin; q < end; ++q) places[q] = id_order_.places()[rows[q]];
  });
  rank_.engine().nearest(
      {local_.points(),
       guests_.points(),
       std::nullopt,
       job.options.cell,
       job.options.periodic,
       {id_order_.local_indices().data(), rows.data(), separate ? nullptr : places}},
      job.rules, job.sink.part(0));
}

}  // namespace nearcell::mpi
