#include "search/nearest/nearest_block.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "index/nearest_first.hpp"
#include "index/traversal.hpp"

namespace nearcell {

using kernels::kMergeStep;
using kernels::kQueryLanes;

namespace {
/// The top k grows by up to so many places, for the rest of a shell of a crystal.
constexpr std::size_t kMaxTied = 6 * kMergeStep;
}  // namespace

std::size_t NearestBlock::max_candidates(const NearestGoal& goal) {
  const std::size_t usual = 4 * goal.wanted + 900;
  const std::size_t all = goal.points.size() + 3 * kMergeStep;  // With the padding of its shells.
  return std::bit_ceil(goal.points.lattice().is_periodic() ? usual : std::min(usual, all));
}

NearestBlock::NearestBlock(const NearestGoal& goal, Arena& scratch)
    : goal_(goal), kernels_(goal.kernels) {
  const std::size_t most = max_candidates(goal);
  // One key to spare shows whether the last of the wanted has a close rival. Longer lists have
  // more.
  least_capacity_ = round_up(goal.wanted + 1 + goal.wanted * most / 65536, kMergeStep);
  list_ = {.queries = take_cloud(scratch, kQueryLanes),
           .keys = scratch.take<std::int32_t>((least_capacity_ + kMaxTied) * kQueryLanes),
           .capacity = least_capacity_,
           .wanted = goal.wanted,
           .slot_mask = static_cast<std::int32_t>(most - 1),
           .reach = scratch.take<float>(kQueryLanes),
           .stretch = NearestFrame::kStretch,
           .margin = 0};
  // Room for a shell that turns out to be too large.
  candidates_ = take_cloud(scratch, most + CandidateCache::capacity_for(most));
  images_ = scratch.take<Periods>(most);
}

void NearestBlock::start(const Index& queries, std::span<const std::uint32_t> positions) {
  list_.queries.size = positions.size();
  Box box = {queries.wrapped(positions[0]), queries.wrapped(positions[0])};
  for (std::size_t lane = 0; lane < kQueryLanes; ++lane) {
    const std::uint32_t position = positions[lane < positions.size() ? lane : 0];
    const Vec3 wrapped = wrapped_[lane] = queries.wrapped(position);
    box = enclosing(box, {wrapped, wrapped});
    queries_[lane] = Query::at(queries, position);
  }
  box_ = box;
}

void NearestBlock::localize_queries() {
  candidates_.size = merged_ = 0;
  any_image_ = false;
  list_.margin = frame_.margin();
  const NearestFrame frame = frame_;
  float farthest = 0;
  for (std::size_t lane = 0; lane < kQueryLanes; ++lane) {
    const auto query = frame.to_local(wrapped_[lane]);
    for (std::size_t c = 0; c < 3; ++c) list_.queries.axis[c][lane] = query[c];
    list_.reach[lane] = frame.reach_for(goal_.farthest_of(queries_[lane].row));
    farthest = std::max(farthest, list_.reach[lane]);
  }
  region_ = {frame.to_local(box_), farthest};
  reach_ = farthest / frame.scale();
}

bool NearestBlock::search_among(const CandidateCache& cache, double likely) {
  if (!cache.serves(box_)) return false;
  frame_ = cache.frame();
  localize_queries();
  const float most = cache.reach_in_frame();
  const float first = std::min({frame_.reach_for(likely), region_.reach, most});
  add_shell(cache, -1, first);
  if (region_.reach > first) add_shell(cache, first, std::min(region_.reach, most));
  return reach_ != kGivenUp && region_.reach <= most;
}

/// Merges the points that are farther from the box than `inner`, unless that is negative, and no
/// farther than `outer`.
void NearestBlock::add_shell(const CandidateCache& cache, float inner, float outer) {
  candidates_.size = merged_;  // The padding that was merged keeps its slots.
  for (const CandidateCache::ImagePoints& run : cache.by_image()) {
    set_image(run.image);
    add_candidates(0,
                   [&] { kernels_.sieve(run.points, {region_.box, outer}, inner, candidates_); });
  }
  if (reach_ != kGivenUp) merge_up_to(round_up(candidates_.size, kMergeStep));
}

bool NearestBlock::search_outward() {
  if (!frame_.fit(box_, goal_.bounds.slack)) return false;
  localize_queries();
  const Node& root = goal_.points.root();
  // In a thin cell many images are near, and they can share the way down.
  const Node* around = &root;
  double covered = 0;
  traverse_images(
      goal_.points.lattice(), goal_.bounds.images, root, box_, *this, [&](const Box& seen) {
        const double needed = goal_.bounds.widen(std::sqrt(squared_overhang(seen, box_)) + reach_);
        if (needed > covered && needed < 8 * reach_ && !is_zero(image_)) {
          covered = 2 * needed;
          around = &node_around(root, box_, covered * covered);
        }
        traverse_nearest_first(needed < covered ? *around : root, seen, *this);
      });
  if (reach_ == kGivenUp) return false;
  merge_up_to(round_up(candidates_.size, kMergeStep));
  return true;
}

void NearestBlock::enter(const Image& image) {
  frame_.enter(image);
  set_image(to_periods(image.periods));
}

void NearestBlock::set_image(const Periods& image) {
  image_ = image;
  if (any_image_ || is_zero(image) || reach_ == kGivenUp) return;
  any_image_ = true;
  std::fill_n(images_, candidates_.size, Periods{});
}

bool NearestBlock::may_need(const Node& node) const {
  return reach_ != kGivenUp && kernels_.any_reaches(list_, frame_.to_local(node.box));
}

void NearestBlock::visit(const Node& node) {
  const std::size_t end = goal_.end_of_wanted(node);
  add_candidates(end - node.begin, [&] {
    kernels_.gather(goal_.points.columns(node.begin, end), {nullptr, 0, node.begin},
                    frame_.offset(), frame_.scale(), region_, candidates_);
  });
  if (reach_ != kGivenUp) merge_up_to(candidates_.size / kMergeStep * kMergeStep);
}

/// Gives up unless there are slots for `most` more beforehand, and for those appended afterwards.
template <class Append>
void NearestBlock::add_candidates(std::size_t most, const Append& append) {
  const auto has_slots = [&](std::size_t size) {
    if (size > static_cast<std::size_t>(list_.slot_mask)) reach_ = kGivenUp;
    return reach_ != kGivenUp;
  };
  const std::size_t before = candidates_.size;
  if (!has_slots(before + most)) return;
  append();
  if (has_slots(candidates_.size) && any_image_)
    std::fill(images_ + before, images_ + candidates_.size, image_);
}

void NearestBlock::merge_up_to(std::size_t last) {
  if (last == merged_) return;
  region_.reach = kernels_.merge_top_k(list_, candidates_, std::exchange(merged_, last), last);
  reach_ = region_.reach / frame_.scale();
}

/// How many of a query's top k are within its reach. Returns the capacity if those may not be all
/// that are, because the list is full of them or padding is among them.
std::size_t NearestBlock::count_in_reach(std::size_t lane) const {
  const float reach = list_.reach[lane];
  if (reach >= kernels::kFarAway / 2) return list_.capacity;
  const std::int32_t last_key = std::bit_cast<std::int32_t>(reach * reach) | list_.slot_mask;
  const std::size_t listed = std::min(merged_, list_.capacity);
  const auto key = [&](std::size_t k) { return list_.keys[k * kQueryLanes + lane]; };
  std::size_t count = std::min(listed, goal_.wanted);
  while (count > 0 && key(count - 1) > last_key) --count;
  while (count < listed && key(count) <= last_key) ++count;
  return count;
}

/// Counts each query's candidates within reach, and returns a bit for those whose top k is too
/// short for them, whose count is 0. Where that is so for several, it first merges again into a
/// longer one.
std::uint32_t NearestBlock::count_all_in_reach(std::span<std::size_t> counts) {
  for (;;) {
    std::uint32_t is_full = 0;
    for (std::size_t lane = 0; lane < list_.queries.size; ++lane) {
      counts[lane] = count_in_reach(lane);
      if (counts[lane] < list_.capacity) continue;
      is_full |= 1U << lane;
      counts[lane] = 0;
    }
    if (std::popcount(is_full) < 3 ||
        list_.capacity >= std::min(least_capacity_ + kMaxTied, merged_ + 1))
      return is_full;
    list_.capacity += kMergeStep;
    merge_up_to(std::exchange(merged_, 0));
  }
}

// The best candidates of all the queries are measured at once, each query in its own lane.
void NearestBlock::finish(NearestSink& sink, Worker& worker) {
  const std::size_t count = list_.queries.size;
  const Arena::Scope scope(worker.scratch);
  std::array<std::size_t, kQueryLanes> counts{};
  const std::uint32_t is_full = count_all_in_reach(counts);
  const std::size_t longest = std::ranges::max(counts);
  // Ties in one block are likely in the next, so the top k shrinks only slowly.
  if (is_full == 0 && list_.capacity > std::max(least_capacity_, longest + kMergeStep))
    list_.capacity -= kMergeStep;

  // A lane that has fewer repeats any real candidate.
  std::int32_t* keys = list_.keys;
  const std::int32_t mask = list_.slot_mask;
  for (std::size_t lane = 0; lane < kQueryLanes; ++lane) {
    for (std::size_t k = counts[lane]; k < longest; ++k) keys[k * kQueryLanes + lane] = 0;
  }
  Reranker all(goal_.points, kernels_, longest * kQueryLanes, goal_.rules.vectors, worker.scratch);
  all.measure(
      std::span(std::as_const(queries_)), any_image_,
      [=, tags = candidates_.tag](std::size_t k) { return tags[keys[k] & mask]; },
      [&](std::size_t k) { return any_image_ ? images_[keys[k] & mask] : Periods{}; });

  all.sort(goal_, counts, worker.scratch);

  for (std::size_t lane = 0; lane < count; ++lane) {
    if ((is_full >> lane & 1) == 0) {
      sink.take(all.decide(goal_, lane, counts[lane]), worker);
    } else {
      finish_among_all(lane, sink, worker);
    }
  }
}

/// Every candidate within the query's reach is re-ranked.
void NearestBlock::finish_among_all(std::size_t lane, NearestSink& sink, Worker& worker) {
  Arena& scratch = worker.scratch;
  const Arena::Scope scope(scratch);
  const auto [x, y, z] = list_.queries.axis;
  const std::array slot = {x[lane], y[lane], z[lane]};
  auto* slots = scratch.take<std::uint32_t>(candidates_.size);
  const std::size_t count =
      kernels_.list_near(candidates_, {{slot, slot}, list_.reach[lane]}, slots);
  Reranker reranker(goal_.points, kernels_, count, goal_.rules.vectors, scratch);
  reranker.measure(
      std::span<const Query, 1>(&queries_[lane], 1), any_image_,
      [&](std::size_t k) { return candidates_.tag[slots[k]]; },
      [&](std::size_t k) { return any_image_ ? images_[slots[k]] : Periods{}; });
  sink.take(reranker.decide(goal_, 0, count), worker);
}

}  // namespace nearcell
