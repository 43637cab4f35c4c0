#include "search/radius_search.hpp"

#include <algorithm>
#include <atomic>

#include "search/estimate.hpp"
#include "search/narrowing.hpp"
#include "search/tile.hpp"

namespace nearcell {

namespace {

// Larger tiles gather fewer candidates a query, until they outgrow the second-level cache.
constexpr std::size_t kLargestTile = 10000;
constexpr std::size_t kLargestKeyedTile = 2500;
constexpr std::size_t kTilesPerWorker = 12;

/// Setting up a tile costs about as much as gathering and sorting this many.
constexpr double kCandidatesPerTile = 200;

bool finds_nothing(const Scene& scene, const RadiusRules& rules) {
  return scene.points().empty() || (scene.cutoffs().largest() == 0 && !rules.inclusive);
}

void send_empty_rows(std::span<const std::uint32_t> rows, Sink& sink, Worker& worker) {
  static constexpr std::array<std::uint32_t, Hits::kMostRows> kZeros{};
  std::uint64_t no_bits = 0;
  for (std::size_t first = 0; first < rows.size(); first += Hits::kMostRows) {
    sink.take({.bits = {&no_bits, std::min(Hits::kMostRows, rows.size() - first), 0},
               .total = 0,
               .rows = &rows[first],
               .counts = kZeros.data(),
               .indices = kZeros.data(),
               .images = kZeros.data()},
              worker);
  }
}

struct TileTask {
  const Scene& scene;
  const RadiusRules& rules;
  const Demand& demand;
  Sink& sink;
  std::size_t query_class;
  const Team& team;
  Worker& worker;

  /// Returns the number of entries.
  [[nodiscard]] std::uint64_t search(const Node& node) const {
    if (finds_nothing(scene, rules)) return send_empty_rows(node);
    const Surroundings near(scene, node, query_class, worker.stop);
    if (near.points == 0) return send_empty_rows(node);
    if (node.children != nullptr && is_better_split(node, near))
      return search(node.children[0]) + search(node.children[1]);

    const Arena::Scope scope(worker.scratch);
    const Tile tile(scene, node, near, worker);
    const RadiusBlocks blocks{scene, rules, demand, tile, sink, team, worker};
    const bool trims_half = rules.half && scene.end_of_plain_order() > 0 &&
                            (rules.filter == nullptr || !rules.filter->compares_images());
    std::uint64_t entries = 0;
    Narrowing(
        tile, trims_half, scene.kernels(), worker.scratch,
        [&](const Block& block, const Frame& frame) { entries += blocks.search(block, frame); })
        .run();
    return entries;
  }

  [[nodiscard]] bool is_better_split(const Node& node, const Surroundings& near) const {
    // Keys are looked up for every candidate, so few tiles should need them, and those be small.
    if (near.needs_keys && scene.end_of_plain_order() > 0 && node.size() > kLargestKeyedTile)
      return true;
    if (scene.query_classes().size() > 1) {
      // The queries are one class, but the candidates are all.
      const bool is_past_cache =
          near.points > 4 * kLargestTile && longest_side(node.box) > 12 * near.cutoffs.mean;
      return is_past_cache || is_cheaper_row_by_row(node, near);
    }
    return &scene.queries() != &scene.points() && is_lopsided(node, near);
  }

  /// Queries that are not all the points may be sparse, so that most candidates would be sorted for
  /// nothing, or may mostly lie where there are none. Smaller tiles then skip more.
  [[nodiscard]] bool is_lopsided(const Node& node, const Surroundings& near) const {
    if (longest_side(node.box) <= 2 * scene.horizon().widen(near.cutoffs.least)) return false;
    const std::size_t margin = 2 * Index::kLargestLeaf;
    return near.points > 8 * node.size() + 8 * margin ||
           (scene.has_separate_queries() && node.size() > margin && near.points < 2 * node.size());
  }

  /// A few large points among many small ones may share their candidates, or leave most unused.
  [[nodiscard]] bool is_cheaper_row_by_row(const Node& node, const Surroundings& near) const {
    const auto candidates = static_cast<double>(near.points);
    double alone = kCandidatesPerTile * static_cast<double>(node.size());
    const std::size_t smallest = scene.points().classes().back().number;
    const double margin = 2 * scene.horizon().widen(near.bounds.by_class[smallest]);
    for (std::size_t k = node.begin; k < node.end && alone < candidates; ++k) {
      const double width =
          2 * scene.cutoffs().from_row(query_class, scene.queries().order()[k], smallest);
      double share = 1;
      for (std::size_t c = 0; c < scene.dimension(); ++c)
        share *= width / (sides(node.box)[c] + margin);
      alone += share * candidates;
    }
    return alone < candidates;
  }

  /// Returns the number of entries.
  std::uint64_t send_empty_rows(const Node& node) const {
    nearcell::send_empty_rows({scene.queries().order() + node.begin, node.size()}, sink, worker);
    return 0;
  }
};

}  // namespace

std::uint64_t RadiusSearch::run(Scene& scene, const RadiusRules& rules, const Limits& limits,
                                Sink& sink, Team& team) {
  const std::size_t rows = scene.rows();
  const double most_entries =
      finds_nothing(scene, rules)
          ? 0
          : static_cast<double>(rows * scene.points().size()) * image_count(scene.horizon().images);
  const Allowance allowance(limits, sink.demand(scene), rows, most_entries);
  if (!allowance.admits(most_entries)) admit(scene, rules, allowance, team);
  scene.list_images(most_entries > 0, team);
  return search(scene, rules, allowance, sink, team);
}

/// Throws unless the search is within its limits, spending the more on that the closer the call.
void RadiusSearch::admit(Scene& scene, const RadiusRules& rules, const Allowance& allowance,
                         Team& team) {
  allowance.require(0, "at least");
  const double share = rules.half ? 0.5 : 1;
  const double enough = 2 * std::max(allowance.entries(), kQuickToCount) / share;
  const auto estimate = [&](std::size_t samples) {
    return share * estimate_entries(scene, samples, enough, sampled_images_, team);
  };
  if (allowance.admits(8 * estimate(4))) return;
  if (const double entries = estimate(1024); entries > kQuickToCount) {
    allowance.require(entries, "about");
  } else if (!allowance.admits(2 * entries)) {
    scene.list_images(true, team);
    DiscardingSink nowhere;
    allowance.require(
        static_cast<double>(search(scene, rules, allowance.for_counting(entries), nowhere, team)),
        "about");
  }
}

double RadiusSearch::estimate(const Scene& scene, const RadiusRules& rules, Team& team) {
  if (finds_nothing(scene, rules) || scene.rows() == 0) return 0;
  return (rules.half ? 0.5 : 1) *
         estimate_entries(scene, 16, std::numeric_limits<double>::max(), sampled_images_, team);
}

/// The largest points come first, since their tiles take longest.
std::span<const Index::Class> RadiusSearch::list_tiles(const Scene& scene, const Team& team) {
  const auto for_each_tile = [&](const auto& visit) {
    for (const Index::Class& group : scene.query_classes()) {
      // The tiles of a rare class of large points share most candidates, so they should be few.
      const std::size_t size = group.root->size();
      const std::size_t per_worker = divide_up(kTilesPerWorker * size, scene.rows()) + 1;
      const std::size_t most =
          std::min(team.share(size, std::min(per_worker, kTilesPerWorker), 1), kLargestTile);
      cut(*group.root, most, [&](const Node& node) { visit(Index::Class{&node, group.number}); });
    }
  };
  std::size_t count = 0;
  for_each_tile([&](const Index::Class&) { ++count; });
  // The count varies as points move, and should not make the buffer grow.
  const std::size_t usual =
      std::min(scene.rows(), scene.rows() / 512 + 256 * static_cast<std::size_t>(team.size()));
  Index::Class* next = tiles_.reserve(std::max(count, usual));
  for_each_tile([&](const Index::Class& tile) { *next++ = tile; });
  return {tiles_.data(), count};
}

std::uint64_t RadiusSearch::search(const Scene& scene, const RadiusRules& rules,
                                   const Allowance& allowance, Sink& sink, Team& team) {
  sink.begin(scene, team);
  std::atomic<std::uint64_t> entries = 0;
  const Demand demand = sink.demand(scene);
  team.for_ranges(scene.queries().skipped(),
                  [&](std::size_t begin, std::size_t end, Worker& worker) {
                    send_empty_rows({scene.queries().order() + begin, end - begin}, sink, worker);
                  });
  const std::span tiles = list_tiles(scene, team);
  team.for_each(tiles.size(), [&](std::size_t k, Worker& worker) {
    const TileTask task{scene, rules, demand, sink, tiles[k].number, team, worker};
    // In case the estimate missed a small, very dense clump.
    allowance.require(static_cast<double>(entries += task.search(*tiles[k].root)), "at least");
  });
  team.settle();
  sink.finish(entries, team);
  return entries;
}

}  // namespace nearcell
