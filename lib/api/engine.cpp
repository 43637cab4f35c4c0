#include "api/engine.hpp"

#include "base/message.hpp"
#include "base/stopwatch.hpp"

namespace nearcell {

const kernels::Kernels& kernels_named(std::string_view name) {
  for (const kernels::Kernels* table : kernels::usable_kernels()) {
    if (name.empty() || name == table->name) return *table;
  }
  throw InputError(message("the instruction set '", name, "' is not usable here; this CPU has ",
                           joined(simd_names())));
}

std::vector<std::string_view> simd_names() {
  const auto tables = kernels::usable_kernels();
  std::vector<std::string_view> names(tables.size());
  std::ranges::transform(tables, names.begin(), &kernels::Kernels::name);
  return names;
}

std::string_view version() { return NEARCELL_VERSION; }

void check_within(const Points& points, const Cutoff& cutoff, const SearchOptions& options) {
  if (options.max_distance) throw InputError("max_distance is for a nearest search");
  if ((options.half || options.half_by_id) && options.queries)
    throw InputError("a half list needs the points to be their own queries");
  PairCutoffs::check(cutoff, points, options);
  PairFilter::check(points, options);
}

NearestRules check_nearest(std::int64_t k, const SearchOptions& options) {
  if (options.half || options.half_by_id || options.inclusive || !options.exclusions.empty())
    throw InputError("half, half_by_id, inclusive and exclusions are for a radius search");
  NearestRules rules = NearestRules::checked(k, options.max_distance);
  rules.vectors = options.vectors;
  return rules;
}

std::uint64_t Engine::within(const Points& points, const Cutoff& cutoff,
                             const SearchOptions& options, Sink& sink) {
  const StandardFloatMode mode;
  check_within(points, cutoff, options);
  return within({points, options}, cutoff, sink);
}

void Engine::nearest(const Points& points, std::int64_t k, const SearchOptions& options,
                     NearestSink& sink) {
  const StandardFloatMode mode;
  const NearestRules rules = check_nearest(k, options);
  nearest({points, options}, rules, sink);
}

/// A few points with long rows are much work too, unless they are one leaf and so one task.
void Engine::assemble_team(const SearchInput& input, std::size_t leaf_capacity,
                           double work_per_row) {
  const std::size_t rows = input.shape.rows;
  if (rows > leaf_capacity && static_cast<double>(rows) * work_per_row >
                                  static_cast<double>(std::max(input.points.size(), rows))) {
    team.assemble(rows, work_per_row);
  } else {
    team.assemble(std::max(input.points.size(), rows));
  }
}

SearchContext Engine::index_for_radius(const SearchInput& input, const Cutoff& cutoff,
                                       double skin) {
  assemble_team(input, Index::kMaxLeaf, 1);
  cutoffs_.reset(cutoff, skin, input, kernels, team);
  const double images = image_count(image_range(input.lattice, cutoffs_.largest()));
  if (team.size() == 1)
    assemble_team(input, Index::kMaxLeaf,
                  work::kPossiblePair * images * static_cast<double>(input.points.size()));
  return indexer_.build(input, Index::kMaxLeaf, cutoffs_.point_classes(), cutoffs_.query_classes(),
                        kernels, team);
}

std::uint64_t Engine::within(const SearchInput& input, const Cutoff& cutoff, Sink& sink,
                             double skin, const RowOrder& order) {
  Stopwatch watch;
  const SearchContext context = index_for_radius(input, cutoff, skin);
  timings_ = {watch.lap()};
  const std::uint64_t entries = radius_search_.run(context, cutoffs_, order, sink, team);
  timings_.search = watch.lap();
  return entries;
}

double Engine::estimate_within(const SearchInput& input, const Cutoff& cutoff) {
  return radius_search_.estimate(index_for_radius(input, cutoff, 0), cutoffs_, 16,
                                 std::numeric_limits<double>::infinity(), team);
}

void Engine::nearest(const SearchInput& input, const NearestRules& rules, NearestSink& sink) {
  Stopwatch watch;
  assemble_team(input, Index::kSmallLeaf, work::kNearestEntry * static_cast<double>(rules.k));
  const SearchContext context =
      indexer_.build(input, Index::kSmallLeaf, nullptr, nullptr, kernels, team);
  timings_ = {watch.lap()};
  search_nearest(context, rules, sink, nearest_tasks_, team);
  timings_.search = watch.lap();
}

}  // namespace nearcell
