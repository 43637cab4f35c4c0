#include "search/nearest/nearest_search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "index/traversal.hpp"
#include "results/budget.hpp"
#include "search/nearest/double_search.hpp"
#include "search/nearest/nearest_block.hpp"
#include "search/tag_sort.hpp"

namespace nearcell {

namespace {

using kernels::kQueryLanes;

constexpr std::size_t kTasksPerWorker = 16;
constexpr std::size_t kMaxTask = 4096;
/// Nodes of up to this many queries are cut into blocks. Larger ones would fill more lanes, but the
/// cut is quadratic.
constexpr std::size_t kGroup = 160;
/// Merging into the top k is linear in k. About here, searching row by row overtakes it.
constexpr std::size_t kMaxTopK = 3800;

/// Neighbouring groups reach about equally far, so each gathers out to this times the last's reach.
constexpr double kRoom = 1.2;
/// A group gathers again, and farther, after a block that its points did not serve.
constexpr int kMaxGathers = 3;

/// A block whose box holds more points than this is searched a query at a time.
constexpr std::size_t kMaxPointsAmongQueries = 500;
/// Queries that are this many times their own extent from all points share one search.
constexpr double kFarGap = 8;
constexpr std::size_t kMaxWantedFromAfar = 256;

class NearestTask {
 public:
  NearestTask(const Index& queries, const NearestGoal& goal, NearestSink& sink, Worker& worker)
      : queries_(queries), goal_(goal), sink_(sink), worker_(worker) {
    if (goal.wanted == 0 || goal.wanted > kMaxTopK || queries.size() == 1) return;
    block_.emplace(goal, worker.scratch);
    cache_.emplace(goal, CandidateCache::capacity_for(NearestBlock::max_candidates(goal)),
                   worker.scratch);
  }

  void search(const Node& group) {
    group_ = &group;
    left_in_group_ = group.size();
    gathers_left_ = kMaxGathers;
    if (const double before = std::exchange(farthest_, 0); block_) gather(kRoom * before);
    const Arena::Scope scope(worker_.scratch);
    const std::span positions(worker_.scratch.take<std::uint32_t>(group.size()), group.size());
    std::ranges::iota(positions, group.begin);
    is_far_ = block_ && goal_.wanted <= kMaxWantedFromAfar &&
              !goal_.points.lattice().is_periodic() &&
              std::sqrt(squared_gap(group.box, goal_.points.root().box)) >
                  kFarGap * longest_side(group.box);
    if (!is_far_ || !in_double_.from_afar(positions, 3 * goal_.wanted + 32))
      split(positions, group.box);
  }

 private:
  /// Cuts across the longest side, at a multiple of the lanes, so that blocks are compact and full.
  void split(std::span<std::uint32_t> positions, Box box) {
    if (positions.size() <= kQueryLanes) return search_block(positions);
    const std::size_t axis = largest_axis(sides(box));
    sort_along(axis, box, positions);
    const std::size_t lower = divide_up(positions.size(), kQueryLanes) / 2 * kQueryLanes;
    Box upper_box = box;
    box.high[axis] = upper_box.low[axis] = queries_.wrapped(positions[lower])[axis];
    split(positions.first(lower), box);
    split(positions.subspan(lower), upper_box);
  }

  /// Only roughly, since nothing but speed depends on it.
  void sort_along(std::size_t axis, const Box& box, std::span<std::uint32_t> positions) const {
    constexpr double kSteps = 1 << 20;
    constexpr int kSlotBits = 9;
    static_assert(std::max(kGroup, Index::kMaxLeaf) <= 1 << kSlotBits);
    const Arena::Scope scope(worker_.scratch);
    const std::size_t size = positions.size();
    auto* keys = worker_.scratch.take<std::uint32_t>(size);
    auto* unsorted = worker_.scratch.take<std::uint32_t>(size);
    const double* values = queries_.columns(0, 0).axis[axis];
    const double scale = kSteps / std::max(sides(box)[axis], 1e-200);
    for (std::size_t k = 0; k < size; ++k) {
      const double step =
          std::min(std::max((values[positions[k]] - box.low[axis]) * scale, 0.0), kSteps);
      keys[k] = static_cast<std::int32_t>(step) << kSlotBits | k;
      unsorted[k] = positions[k];
    }
    const std::uint32_t* order =
        order_of({keys, size}, true, 1U << 30, goal_.kernels, worker_.scratch);
    for (std::size_t k = 0; k < size; ++k) positions[k] = unsorted[order[k]];
  }

  void search_block(std::span<const std::uint32_t> positions) {
    for (const std::uint32_t position : positions) {
      const std::uint32_t row = queries_.order()[position];
      sink_.expect(row);
      if (!queries_.any_wrapped()) continue;
      queries_.points().originals().prefetch(row);
      kernels::prefetch(queries_.points().periods() + row);
    }
    if (is_far_ && in_double_.from_afar(positions, 16 * goal_.wanted + 128)) return;
    if (block_ && !is_far_ && !are_sparse(positions) && search_as_floats(positions))
      return block_->finish(sink_, worker_);
    in_double_.one_by_one(positions);
  }

  /// Whether so many points lie between the queries that they would share few candidates.
  [[nodiscard]] bool are_sparse(std::span<const std::uint32_t> positions) const {
    if (goal_.points.size() < 8 * queries_.size()) return false;
    const std::size_t most =
        (kMaxPointsAmongQueries + 8 * goal_.wanted) * positions.size() / kQueryLanes;
    return expected_in(goal_.points.root(), in_double_.box_of(positions)) >
           static_cast<double>(most);
  }

  bool search_as_floats(std::span<const std::uint32_t> positions) {
    block_->start(queries_, positions);
    left_in_group_ -= positions.size();
    const bool was_cached = block_->search_among(*cache_, last_reach_);
    if (!was_cached && !block_->search_outward()) return false;
    last_reach_ = block_->reach();
    farthest_ = std::max(farthest_, last_reach_);
    if (!was_cached && gathers_left_ > 0) gather(kRoom * kRoom * last_reach_);
    return true;
  }

  void gather(double reach) {
    --gathers_left_;
    cache_->gather(group_->box, left_in_group_ > kQueryLanes ? reach : 0);
  }

  const Index& queries_;
  const NearestGoal& goal_;
  NearestSink& sink_;
  Worker& worker_;
  DoubleSearch in_double_{queries_, goal_, sink_, worker_};
  std::optional<NearestBlock> block_;
  std::optional<CandidateCache> cache_;
  const Node* group_ = nullptr;
  std::size_t left_in_group_ = 0;
  int gathers_left_ = 0;
  bool is_far_ = false;
  double last_reach_ = 0;
  double farthest_ = 0;  // In this group.
};

}  // namespace

void search_nearest(const SearchContext& context, const NearestRules& rules, NearestSink& sink,
                    Buffer<const Node*>& tasks, Team& team) {
  const SearchInput& input = context.input;
  const Index& queries = context.queries;
  const Requirements requirements = sink.requirements(input.shape);
  const auto require = [&](std::size_t per_row) {
    const double entries = static_cast<double>(queries.size()) * static_cast<double>(per_row);
    Budget(team.settings(), requirements, queries.size(), entries).require(entries, "about");
  };
  // A stored row is padded to k entries. Under a maximum distance, any other may well be short.
  if (requirements.bytes_per_entry > 0) require(rules.k);
  NearestGoal goal(context.points, context.kernels, rules, queries.spread(),
                   !input.has_separate_queries && !input.options.include_self);
  goal.first_row = input.shape.first_row;
  goal.stop = team.stop_check();
  require(std::min(rules.k, std::isinf(rules.max_distance) ? goal.wanted : context.points.size()));

  sink.begin(input.shape, team);
  Progress progress(team, queries.size());
  team.for_ranges(queries.skipped(), [&](std::size_t begin, std::size_t end, Worker& worker) {
    for (std::size_t k = begin; k < end; ++k) sink.take({.row = queries.order()[k]}, worker);
  });
  if (!queries.empty()) {
    const std::size_t most = std::min(team.task_size(queries.size(), kTasksPerWorker, 1), kMaxTask);
    const auto nodes = list_cut(queries.root(), most, tasks);
    team.for_each(nodes.size(), [&](std::size_t k, Worker& worker) {
      NearestTask task(queries, goal, sink, worker);
      cut(*nodes[k], kGroup, [&](const Node& group) {
        worker.stop.now();
        task.search(group);
      });
      progress.add(nodes[k]->size());
    });
  }
  team.equalize_scratch();
  sink.finish();
}

}  // namespace nearcell
