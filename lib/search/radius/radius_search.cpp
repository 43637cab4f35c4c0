#include "search/radius/radius_search.hpp"

#include <algorithm>
#include <atomic>
#include <optional>

#include "index/traversal.hpp"
#include "search/radius/block_search.hpp"
#include "search/radius/estimate.hpp"
#include "search/radius/narrowing.hpp"
#include "search/radius/tile.hpp"

namespace nearcell {

namespace {

// Larger tiles gather fewer candidates a query, until they outgrow the second-level cache.
constexpr std::size_t kMaxTile = 10000;
constexpr std::size_t kMaxKeyedTile = 2500;
constexpr std::size_t kTilesPerWorker = 12;

/// Setting up a tile costs about as much as gathering and sorting this many.
constexpr double kCandidatesPerTile = 200;

bool finds_nothing(const RadiusContext& context) {
  return context.points.empty() ||
         (context.cutoffs.largest() == 0 && !context.input.options.inclusive);
}

void send_empty_rows(std::span<const std::uint32_t> rows, Sink& sink, Worker& worker) {
  static constexpr std::array<std::uint32_t, Hits::kMaxRows> kZeros{};
  std::uint64_t no_bits = 0;
  for (std::size_t first = 0; first < rows.size(); first += Hits::kMaxRows) {
    sink.take({.bits = {&no_bits, std::min(Hits::kMaxRows, rows.size() - first), 0},
               .total = 0,
               .rows = &rows[first],
               .counts = kZeros.data(),
               .indices = kZeros.data(),
               .images = kZeros.data()},
              worker);
  }
}

struct TileTask {
  const RadiusContext& context;
  const SinkContext& output;
  PairFilter& filter;
  const Requirements& requirements;
  Sink& sink;
  std::size_t query_class;
  Worker& worker;

  /// Returns the number of entries.
  [[nodiscard]] std::uint64_t search(const Node& node) const {
    if (finds_nothing(context)) return send_no_entries(node);
    if (node.children != nullptr && are_sparse(node))
      return search(node.children[0]) + search(node.children[1]);
    const Surroundings near(context, node, query_class, worker.stop);
    if (near.points == 0) return send_no_entries(node);
    if (node.children != nullptr && is_better_split(node, near))
      return search(node.children[0]) + search(node.children[1]);

    const Arena::Scope scope(worker.scratch);
    const Tile tile(context, output.order, node, near, requirements.sites, worker);
    TileSites sites = {tile.sites()};
    std::optional<PairEvaluator> evaluator;
    if (requirements.evaluator)
      sites.evaluator = &evaluator.emplace(output.geometry, sites, worker.scratch, true,
                                           output.shape.first_number);
    const BlockSearch blocks{
        context, output.geometry, filter, requirements, tile, requirements.sites ? &sites : nullptr,
        sink,    worker};
    const bool trims_half =
        context.input.is_half() && rows_ascend_by_key() && !filter.compares_images();
    std::uint64_t entries = 0;
    Narrowing(
        tile, trims_half, requirements.rows_per_group, context.kernels, worker.scratch,
        [&](const Block& block, const TileFrame& frame) { entries += blocks.search(block, frame); })
        .run();
    return entries;
  }

  /// Queries that lie so far apart are quicker one by one. Counting the points between them would
  /// already take longer.
  [[nodiscard]] bool are_sparse(const Node& node) const {
    return expected_in(context.points.root(), node.box) >
               kCandidatesPerTile * static_cast<double>(node.size()) &&
           longest_side(node.box) > 2 * context.cutoffs.largest();
  }

  [[nodiscard]] bool rows_ascend_by_key() const {
    return output.order.below(context.input.shape.rows).is_by_index();
  }

  [[nodiscard]] bool is_better_split(const Node& node, const Surroundings& near) const {
    // Keys are looked up for every candidate, so few tiles should need them, and those be small.
    if (node.size() > kMaxKeyedTile && output.order.below(near.end).is_by_rank() &&
        rows_ascend_by_key())
      return true;
    // Other size classes, or the images of a thin cell, may far outnumber the queries.
    if (near.points > 4 * kMaxTile && near.points > 4 * node.size() &&
        longest_side(node.box) > 12 * near.cutoffs.mean)
      return true;
    if (context.query_classes.size() > 1) return is_cheaper_row_by_row(node, near);
    return &context.queries != &context.points && is_lopsided(node, near);
  }

  /// Queries that are not all the points may be sparse, so that most candidates would be sorted for
  /// nothing, or may mostly lie where there are none. Smaller tiles then skip more.
  [[nodiscard]] bool is_lopsided(const Node& node, const Surroundings& near) const {
    if (longest_side(node.box) <= 2 * context.bounds.widen(near.cutoffs.least)) return false;
    const std::size_t margin = 2 * Index::kMaxLeaf;
    return near.points > 8 * node.size() + 8 * margin ||
           (context.input.has_separate_queries && node.size() > margin &&
            near.points < 2 * node.size());
  }

  /// A few large points among many small ones may share their candidates, or leave most unused.
  [[nodiscard]] bool is_cheaper_row_by_row(const Node& node, const Surroundings& near) const {
    const auto candidates = static_cast<double>(near.points);
    double alone = kCandidatesPerTile * static_cast<double>(node.size());
    const std::size_t smallest = context.points.classes().back().number;
    const double margin = 2 * context.bounds.widen(near.bounds.by_class[smallest]);
    for (std::size_t k = node.begin; k < node.end && alone < candidates; ++k) {
      const double width =
          2 * context.cutoffs.from_row(query_class, context.queries.order()[k], smallest);
      double fraction = 1;
      for (std::size_t c = 0; c < context.input.shape.dimension; ++c)
        fraction *= width / (sides(node.box)[c] + margin);
      alone += fraction * candidates;
    }
    return alone < candidates;
  }

  /// Returns the number of entries.
  std::uint64_t send_no_entries(const Node& node) const {
    send_empty_rows({context.queries.order() + node.begin, node.size()}, sink, worker);
    return 0;
  }
};

}  // namespace

/// Throws InputError if the shifts would not fit.
RadiusContext RadiusSearch::context_for(const SearchContext& search, const PairCutoffs& cutoffs) {
  bounds_ = SearchBounds::of_radius(search.input.lattice, search.points.spread(),
                                    search.queries.spread(), cutoffs.largest());
  return {search, cutoffs, bounds_, images_};
}

double RadiusSearch::estimate(const SearchContext& search, const PairCutoffs& cutoffs,
                              std::size_t samples, double enough, Team& team) {
  const RadiusContext context = context_for(search, cutoffs);
  if (finds_nothing(context)) return 0;
  const double weight = images_.list_sample(search.input.lattice, bounds_.images) *
                        (search.input.is_half() ? 0.5 : 1);
  return weight * estimate_entries(context, samples, enough / weight, team);
}

std::uint64_t RadiusSearch::run(const SearchContext& search, const PairCutoffs& cutoffs,
                                const RowOrder& order, Sink& sink, Team& team) {
  const RadiusContext context = context_for(search, cutoffs);
  const ListShape& shape = search.input.shape;
  const double max_entries =
      finds_nothing(context)
          ? 0
          : static_cast<double>(shape.rows * search.points.size()) * image_count(bounds_.images);
  const Budget budget(team.settings(), sink.requirements(shape), shape.rows, max_entries);
  if (!budget.allows(max_entries)) {
    budget.require(0, "at least");
    // The closer the call, the more it is worth spending on.
    if (!budget.allows(8 * estimate(search, cutoffs, 4, budget.hopeless(), team))) {
      budget.admit(estimate(search, cutoffs, 1024, budget.hopeless(), team),
                   [&](const Budget& for_counting) {
                     Sink nowhere;
                     return search_tiles(context, order, for_counting, nowhere, nullptr, team);
                   });
    }
  }
  Progress progress(team, shape.rows);
  return search_tiles(context, order, budget, sink, &progress, team);
}

/// The largest points come first, since their tiles take longest.
std::span<const Index::Class> RadiusSearch::list_tiles(const RadiusContext& context,
                                                       const Team& team) {
  const auto for_each_tile = [&](const auto& visit) {
    for (const Index::Class& group : context.query_classes) {
      // The tiles of a rare class of large points share most candidates, so they should be few.
      const std::size_t size = group.root->size();
      const std::size_t per_worker =
          divide_up(kTilesPerWorker * size, context.input.shape.rows) + 1;
      const std::size_t most =
          std::min(team.task_size(size, std::min(per_worker, kTilesPerWorker), 1), kMaxTile);
      cut(*group.root, most, [&](const Node& node) { visit(Index::Class{&node, group.number}); });
    }
  };
  std::size_t count = 0;
  for_each_tile([&](const Index::Class&) { ++count; });
  // The count varies as points move, and should not make the buffer grow.
  const std::size_t usual =
      std::min(context.input.shape.rows,
               context.input.shape.rows / 512 + 256 * static_cast<std::size_t>(team.size()));
  Index::Class* next = tiles_.reserve(std::max(count, usual));
  for_each_tile([&](const Index::Class& tile) { *next++ = tile; });
  return {tiles_.data(), count};
}

std::uint64_t RadiusSearch::search_tiles(const RadiusContext& context, const RowOrder& order,
                                         const Budget& budget, Sink& sink, Progress* progress,
                                         Team& team) {
  const SearchInput& input = context.input;
  const bool has_entries = input.shape.rows > 0 && !finds_nothing(context);
  images_.list_all(input.lattice, has_entries ? bounds_.images : Vec3{}, team.stop_check());
  const WrappedPoints& to = context.points.points();
  const WrappedPoints& from = context.queries.points();
  SinkContext output = {input.shape,
                        {&context.kernels, input.lattice.vectors(), to.originals(),
                         from.originals(), to.periods(), from.periods(), images_.periods(),
                         context.points.any_wrapped() || context.queries.any_wrapped()},
                        input.has_separate_queries,
                        order};
  filter_.reset(context, output.geometry, team);
  // Half lists and the filter depend on the order themselves, and a row must find its own point.
  const Requirements requirements = sink.requirements(input.shape);
  if (!requirements.order && !requirements.sites && !input.is_half() && !filter_.is_active() &&
      (input.has_separate_queries || &context.queries == &context.points))
    output.order = RowOrder::any(context.points.order());

  sink.begin(output, team);
  team.for_ranges(context.queries.skipped(),
                  [&](std::size_t begin, std::size_t end, Worker& worker) {
                    send_empty_rows({context.queries.order() + begin, end - begin}, sink, worker);
                  });
  std::atomic<std::uint64_t> entries = 0;
  const std::span tiles = list_tiles(context, team);
  team.for_each(tiles.size(), [&](std::size_t k, Worker& worker) {
    const TileTask task{context, output, filter_, requirements, sink, tiles[k].number, worker};
    // In case the estimate missed a small, very dense clump.
    budget.require(static_cast<double>(entries += task.search(*tiles[k].root)), "at least");
    if (progress != nullptr) progress->add(tiles[k].root->size());
  });
  team.equalize_scratch();
  sink.finish(entries, team);
  return entries;
}

}  // namespace nearcell
