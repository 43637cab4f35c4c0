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
constexpr std::size_t kTilesPerWorker = 12;

/// Counting this many entries takes a few seconds.
constexpr double kQuickToCount = 0x1p33;

bool finds_nothing(const Scene& scene, const RadiusRules& rules) {
  return scene.points().size() == 0 || (scene.radius() == 0 && !rules.inclusive);
}

class DiscardingSink final : public Sink {
 public:
  [[nodiscard]] Demand demand(const Scene&) const override { return {}; }
  void begin(const Scene&, Team&) override {}
  void take(const Hits&, Worker&) override {}
  void finish(std::uint64_t, Team&) override {}
};

struct TileTask {
  const Scene& scene;
  const RadiusRules& rules;
  const Demand& demand;
  Sink& sink;
  Worker& worker;

  /// Returns the number of entries.
  [[nodiscard]] std::uint64_t search(const Node& node) const {
    const Surroundings near =
        finds_nothing(scene, rules) ? Surroundings() : Surroundings(scene, node);
    if (near.points == 0) {
      send_empty_rows(node);
      return 0;
    }
    if (is_lopsided(node, near.points)) return search(node.children[0]) + search(node.children[1]);

    const Arena::Scope scope(worker.scratch);
    const Tile tile(scene, node, near, worker.scratch);
    const RadiusBlocks blocks{scene, rules, demand, tile, sink, worker};
    std::uint64_t entries = 0;
    Narrowing(tile, scene.kernels(), worker.scratch, [&](const Block& block, const Frame& frame) {
      entries += blocks.search(block, frame);
    }).run();
    return entries;
  }

  /// Separate queries may be sparse, so that most candidates would be sorted for nothing, or may
  /// mostly lie where there are none. Smaller tiles then skip more.
  [[nodiscard]] bool is_lopsided(const Node& node, std::size_t candidates) const {
    if (!scene.has_separate_queries() || node.children == nullptr) return false;
    if (longest_side(node.box) <= 2 * scene.reach()) return false;
    const std::size_t margin = 2 * Index::kLargestLeaf;
    return candidates > 8 * node.size() + 8 * margin ||
           (node.size() > margin && candidates < 2 * node.size());
  }

  void send_empty_rows(const Node& node) const {
    static constexpr std::array<std::uint32_t, Hits::kMostRows> kZeros{};
    std::uint64_t no_bits = 0;
    for (std::size_t first = node.begin; first < node.end; first += Hits::kMostRows) {
      sink.take({.bits = {&no_bits, std::min(Hits::kMostRows, std::size_t{node.end} - first), 0},
                 .total = 0,
                 .rows = scene.queries().order() + first,
                 .counts = kZeros.data(),
                 .indices = kZeros.data(),
                 .images = kZeros.data()},
                worker);
    }
  }
};

}  // namespace

void RadiusSearch::run(Scene& scene, const RadiusRules& rules, const Limits& limits, Sink& sink,
                       Team& team) {
  const std::size_t rows = scene.queries().size();
  const double most_entries =
      finds_nothing(scene, rules)
          ? 0
          : static_cast<double>(rows * scene.points().size()) * image_count(scene.horizon().images);
  const Allowance allowance(limits, sink.demand(scene), rows, most_entries);
  if (!allowance.admits(most_entries)) admit(scene, rules, allowance, team);
  if (most_entries > 0) scene.list_images();
  search(scene, rules, allowance, sink, team);
}

/// Throws unless the search is within its limits, spending the more on that the closer the call.
void RadiusSearch::admit(Scene& scene, const RadiusRules& rules, const Allowance& allowance,
                         Team& team) {
  allowance.require(0, "at least");
  const double share = rules.half ? 0.5 : 1;
  const double enough = 2 * std::max(allowance.entries(), kQuickToCount) / share;
  const auto estimate = [&](std::size_t least_samples) {
    const std::size_t samples = scene.queries().size() / 4096 + least_samples;
    return share * estimate_entries(scene, samples, enough, sampled_images_, team);
  };
  if (allowance.admits(8 * estimate(4))) return;
  if (const double entries = estimate(1024); entries > kQuickToCount) {
    allowance.require(entries, "about");
  } else if (!allowance.admits(2 * entries)) {
    scene.list_images();
    DiscardingSink nowhere;
    allowance.require(static_cast<double>(search(scene, rules, Allowance(), nowhere, team)),
                      "about");
  }
}

std::uint64_t RadiusSearch::search(const Scene& scene, const RadiusRules& rules,
                                   const Allowance& allowance, Sink& sink, Team& team) {
  sink.begin(scene, team);
  std::atomic<std::uint64_t> entries = 0;
  if (const Index& queries = scene.queries(); queries.size() > 0) {
    const Demand demand = sink.demand(scene);
    const std::size_t most = std::min(team.share(queries.size(), kTilesPerWorker, 1), kLargestTile);
    const auto tiles = list_cut(queries.root(), most, tiles_);
    team.for_each(tiles.size(), [&](std::size_t k, Worker& worker) {
      const std::uint64_t found = TileTask{scene, rules, demand, sink, worker}.search(*tiles[k]);
      // In case the estimate missed a small, very dense clump.
      allowance.require(static_cast<double>(entries += found), "at least");
    });
  }
  team.settle();
  sink.finish(entries, team);
  return entries;
}

}  // namespace nearcell
