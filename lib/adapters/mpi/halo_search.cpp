// Radius search knows its halo beforehand: every point within the cutoff of another rank's region.
//
// Nearest search does not, and one outlier's neighbours may lie anywhere. So it first searches the
// rank's own points. A query whose k-th distance reaches another region visits that rank, which
// answers with those of its k nearest that could matter. Only those rows are then searched again.
#include "adapters/mpi/halo_search.hpp"

#include <atomic>
#include <functional>

#include "adapters/mpi/request.hpp"
#include "base/stopwatch.hpp"
#include "nearcell/errors.hpp"

namespace nearcell::mpi {

namespace {

double bits_of(std::initializer_list<bool> flags) {
  double number = 0;
  for (const bool flag : flags) number = 2 * number + (flag ? 1 : 0);
  return number;
}

}  // namespace

void HaloSearch::clear() {
  ids_ = row_ids_ = {};
  timings_ = {};
  halo_route_.clear();
}

/// Returns the points, and changes the options' queries, as checked_points does.
template <class Options>
Points HaloSearch::check_input(const Points& points, Options& options) {
  const Points own = checked_points(rank_.group, points, "points");
  if (options.queries) options.queries = checked_points(rank_.group, *options.queries, "queries");
  rank_.group.agree([&] {
    if (options.rows) throw InputError("a search over ranks gives all rows, and takes no range");
    static_cast<void>(input_of(own, options).checked_rows());
    static_cast<void>(input_of(own, options).lattice());
  });
  return own;
}

void HaloSearch::keep_row_ids(std::size_t own, const std::optional<Points>& queries) {
  row_ids_ = queries
                 ? rank_.team(queries->size()).copy(*attributes_of(*queries).ids, row_id_memory_)
                 : ids_.first(own);
}

/// Collective. A large point should widen the halo only around itself.
Vicinity::Reach HaloSearch::reach_of(const Cutoff& cutoff, const Points& points,
                                     const Points& queries) {
  using Rule = Cutoff::Rule;
  if (cutoff.rule() == Rule::kRadius) return {{.all = cutoffs_.largest()}};
  if (cutoff.rule() != Rule::kTypes) {
    return {{.each = cutoffs_.has_point_radii() ? attributes_of(points).radii->data() : nullptr},
            {.each = attributes_of(queries).radii->data()},
            cutoff.rule() == Rule::kSumOfRadii};
  }
  const std::span own_counts = cutoffs_.type_counts();
  const std::vector counts = rank_.group.sum_each({own_counts.begin(), own_counts.end()});
  rank_.group.agree([&] {
    std::vector<double> by_type(counts.size());
    PairCutoffs::size_types(cutoff, counts, by_type.data());
    for (const auto& [set, memory] :
         {std::tie(points, reaches_), std::tie(queries, other_reaches_)}) {
      double* sizes = memory.reserve(set.size());
      const std::int32_t* types = attributes_of(set).types->data();
      rank_.team(set.size()).for_ranges(set.size(), [&](std::size_t i, std::size_t end) {
        for (; i < end; ++i) sizes[i] = by_type[types[i]];
      });
    }
  });
  return {{.each = reaches_.data()}, {.each = other_reaches_.data()}};
}

std::uint64_t HaloSearch::within(const Points& points, const Cutoff& cutoff, WithinOptions options,
                                 Sink& sink) {
  const Group& group = rank_.group;
  Stopwatch watch;
  const auto& o = options;
  check_same_request(group, o.cell, o.periodic,
                     {static_cast<double>(PairCutoffs::fingerprint(cutoff) >> 11),
                      bits_of({o.queries.has_value(), o.half || o.half_by_id, o.inclusive,
                               o.include_self, o.shifts})});
  const Points own = check_input(points, options);
  const Points asking = options.queries.value_or(own);
  Index& asking_index = options.queries ? query_index_ : point_index_;
  group.agree([&] {
    check_within(own, cutoff, options);
    const Lattice lattice = input_of(own, options).lattice();
    Team& team = rank_.team(own.size() + asking.size());
    cutoffs_.reset(cutoff, 0, own, asking, options.queries ? std::nullopt : std::optional(0U),
                   team);
    point_index_.build(own, "point", lattice, {}, rank_.kernels(), team);
    if (options.queries) query_index_.build(asking, "query", lattice, {}, rank_.kernels(), team);
  });

  vicinity_.find(point_index_, reach_of(cutoff, own, asking), asking_index, halo_route_);
  halo_.receive(own, halo_route_);
  std::uint64_t entries = 0;
  group.agree([&] {
    Team& team = rank_.team(own.size() + halo_.points().size());
    id_order_.merge(*attributes_of(own).ids, own_order_.of(*attributes_of(own).ids, team),
                    halo_.ids(), team);
    local_.gather(own, halo_.points(), own.size() + halo_.points().size(), std::identity(), team);
    ids_ = local_.ids();
    keep_row_ids(own.size(), options.queries);
    point_index_.extend(local_.points(), "point", rank_.kernels(), team);
    if (options.queries) options.queries = with_index(asking, query_index_);
    options.half |= std::exchange(options.half_by_id, false);
    const Points all = with_index(local_.points().with_owned(own.size()), point_index_);
    Input input = input_of(all, options);
    input.keys = {id_order_.places(), id_order_.local_indices().data(), own_order_.was_sorted()};
    const double before = watch.lap();
    entries = rank_.engine().within(input, cutoff, options, std::move(sink));
    timings_ = {before + rank_.engine().timings.build, rank_.engine().timings.search};
  });
  return entries;
}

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
  const Points own = check_input(points, options);
  NearestRules rules;
  std::optional<NearestListSink> sink;
  rank_.group.agree([&] {
    rules = checked_rules(k, options);
    sink.emplace(result, rules.k, outputs_of(options));
  });
  const NearestJob job = {own, options, rules, result, *sink};
  rank_.group.agree([&] { search_own_points(job); });
  const double search = rank_.engine().timings.search;
  fetch_nearer_points(job);
  rank_.group.agree([&] { search_border_again(job); });
  timings_ = {watch.lap() - search, search};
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
    // An invalid point should be named by the caller's own number for it.
    point_index_.build(own, "point", rank_.engine().scene().lattice(), {}, rank_.kernels(), team);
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
  const std::span ids = id_memory_.sized(own_ids.size() + halo_.ids().size());
  team.for_ranges(ids.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      ids[i] = i < own_ids.size() ? own_ids[i] : halo_.ids()[i - own_ids.size()];
  });
  ids_ = ids;
  keep_row_ids(own_ids.size(), job.options.queries);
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
