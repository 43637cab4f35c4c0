// Radius search knows its halo beforehand: every point within the cutoff of another rank's region.
#include "distributed/halo_search.hpp"

#include <functional>

#include "base/stopwatch.hpp"
#include "distributed/request.hpp"

namespace nearcell::mpi {

void HaloSearch::clear() {
  ids_ = row_ids_ = {};
  timings_ = {};
  halo_plan_.clear();
}

void HaloSearch::keep_row_ids(std::size_t own, const std::optional<Points>& queries) {
  row_ids_ = queries
                 ? rank_.team(queries->size()).copy(*attributes_of(*queries).ids, row_id_memory_)
                 : ids_.first(own);
}

/// Collective. A large point should widen the halo only around itself.
HaloFinder::Reach HaloSearch::reach_of(const Cutoff& cutoff, const Points& points,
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

std::uint64_t HaloSearch::within(const Points& points, const Cutoff& cutoff, SearchOptions options,
                                 const std::function<Sink&()>& open_sink) {
  const Group& group = rank_.group;
  Stopwatch watch;
  const Points own = checked_input(
      group, points, static_cast<double>(PairCutoffs::fingerprint(cutoff) >> 11), options);
  const Points asking = options.queries.value_or(own);

  Index& asking_index = options.queries ? query_index_ : point_index_;
  group.agree([&] {
    check_within(own, cutoff, options);
    const SearchInput input(own, options);
    Team& team = rank_.team(own.size() + asking.size());
    cutoffs_.reset(cutoff, 0, input, rank_.kernels(), team);
    const Index::Layout layout = {.skip_invalid = options.skip_invalid};
    point_index_.build(own, kPointsName, input.lattice, layout, rank_.kernels(), team);
    if (options.queries)
      query_index_.build(asking, kQueriesName, input.lattice, layout, rank_.kernels(), team);
  });

  halo_finder_.find(point_index_, reach_of(cutoff, own, asking), asking_index, halo_plan_);
  halo_.receive(own, halo_plan_);
  std::uint64_t entries = 0;
  group.agree([&] {
    Team& team = rank_.team(own.size() + halo_.points().size());
    id_order_.merge(*attributes_of(own).ids, own_order_.of(*attributes_of(own).ids, team),
                    halo_.ids(), team);
    local_.gather(own, halo_.points(), own.size() + halo_.points().size(), std::identity(), team);
    ids_ = local_.ids();
    keep_row_ids(own.size(), options.queries);
    point_index_.extend(local_.points(), kPointsName, rank_.kernels(), team);
    if (options.queries) options.queries = with_index(asking, query_index_);
    options.half |= std::exchange(options.half_by_id, false);
    const Points all = with_index(local_.points().with_owned(own.size()), point_index_);
    const RowOrder by_id = RowOrder::by_rank(id_order_.ranks(), id_order_.local_indices().data(),
                                             own_order_.was_sorted() ? own.size() : 0);
    const double before = watch.lap();
    Engine& engine = rank_.engine();
    entries = engine.within({all, options}, cutoff, open_sink(), 0, by_id);
    timings_ = {before + engine.timings().build, engine.timings().search};
  });
  return entries;
}

}  // namespace nearcell::mpi
