#include "api/site_search.hpp"

#include "base/limits.hpp"
#include "results/block_entries.hpp"

namespace nearcell {

/// Makes the copies once the search knows its reach, and passes hits on with sites for indices.
class SiteSearch::Translator final : public Sink {
 public:
  Translator(SiteSearch& search, const Lattice& lattice, Sink& sink)
      : search_(search), lattice_(lattice), sink_(sink) {}

  [[nodiscard]] Requirements requirements(const ListShape& shape) const override {
    Requirements requirements = sink_.requirements(shape);
    requirements.images = shape.is_periodic;
    return requirements;
  }
  void begin(const SinkContext& context, Team& team) override {
    const RadiusSearch& radius = search_.engine.radius_search();
    const double reach = radius.bounds().widen(search_.engine.cutoffs().largest());
    search_.copies_.build(search_.points_.points(), lattice_, reach, radius.images(), team);
    sink_.begin(context, team);
  }
  void take(const Hits& hits, Worker& worker) override {
    Hits of_sites = hits;
    of_sites.indices = search_.copies_.sites_of(hits, search_.engine.kernels, worker.scratch);
    sink_.take(of_sites, worker);
  }
  void finish(std::uint64_t entries, Team& team) override { sink_.finish(entries, team); }

 private:
  SiteSearch& search_;
  const Lattice& lattice_;
  Sink& sink_;
};

SiteSearch::SiteSearch(Cutoff given_cutoff, double skin, SearchOptions given_options,
                       const Settings& settings, bool follows_ids)
    : engine(settings),
      cutoff(std::move(given_cutoff)),
      options(std::move(given_options)),
      width_(skin),
      skin_{skin, cutoff.rule() == Cutoff::Rule::kSumOfRadii},
      uses_(Snapshot::Uses::of(cutoff, options)) {
  check_length(skin, "the skin");
  PairCutoffs::check(cutoff);
  if (options.queries || options.rows || has_outputs(options) || options.float32 ||
      options.skip_invalid)
    throw InputError(
        "a list of periodic copies takes no queries, rows, shifts, distances, vectors, float32 or "
        "skip_invalid");
  uses_.ids |= follows_ids;
  uses_.wrapping = true;
}

SearchInput SiteSearch::input_of(const Points& points, const Points* queries,
                                 const Space& space) const {
  const Space& given = space.cell || space.periodic ? space : Space{options.cell, options.periodic};
  if (queries == nullptr) {
    check_within(points, cutoff, options);
    return {points, {}, given, options};
  }
  SearchOptions with_queries = options;
  with_queries.queries = *queries;
  check_within(points, cutoff, with_queries);
  return {points, *queries, given, options};
}

bool SiteSearch::holds(const SearchInput& input, const Snapshot::Moved& points_moved,
                       const Snapshot::Moved& queries_moved) {
  if (!is_built_ || input.has_separate_queries != has_separate_queries_) return false;
  const auto compare = [&](Snapshot& snapshot, const Points& points, const Snapshot::Moved& moved) {
    return snapshot.compare(points, input.lattice, moved, engine.kernels,
                            engine.team.assemble(points.size(), work::kMotionCheck));
  };
  std::optional change = compare(points_, input.points, points_moved);
  if (has_separate_queries_) {
    const std::optional of_queries = compare(queries_, input.queries, queries_moved);
    if (!change || !of_queries) return false;
    change->motion = change->farthest + of_queries->farthest;
    change->growth = std::max(change->growth, of_queries->growth);
    change->rounding += of_queries->rounding;
  }
  // No expansion uses up the skin, but it could carry an entry to where fixed point wraps around.
  return change && change->stretch < 1 && skin_.covers(*change);
}

void SiteSearch::rebuild(const SearchInput& input, Sink& sink, const RowOrder& order, double margin,
                         double max_skin) {
  is_built_ = false;
  has_separate_queries_ = input.has_separate_queries;
  Team& team =
      engine.team.assemble(std::max(input.points.size(), input.queries.size()), work::kMotionCheck);
  points_.take(input.points, input.lattice, uses_, engine.kernels, team);
  if (has_separate_queries_)
    queries_.take(input.queries, input.lattice, uses_, engine.kernels, team);

  skin_.width = std::min(width_, max_skin);
  Translator translator(*this, input.lattice, sink);
  const auto search = [&](double width) {
    engine.within(input, cutoff, translator, width + margin, order);
    skin_.reach = engine.cutoffs().largest();
    skin_.slack = engine.radius_search().bounds().widen(skin_.reach) - skin_.reach;
  };
  search(skin_.width);
  // Only the search tells how far wrapping and the formula may round apart.
  if (margin > 0 && skin_.slack > skin_.width + margin / 2 && skin_.width < max_skin)
    search(std::min(2 * skin_.slack, max_skin));
  skin_.exclusion_margin = engine.radius_search().filter().exclusion_margin();
  // Which of a point's two mirror ghosts is kept is not followed, so any motion then counts.
  if (engine.radius_search().filter().has_mirror_pairs()) skin_.width = 0;
  is_built_ = true;
  ++rebuilds_;
}

}  // namespace nearcell
