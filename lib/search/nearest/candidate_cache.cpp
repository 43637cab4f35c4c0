#include "search/nearest/candidate_cache.hpp"

#include <algorithm>

#include "index/nearest_first.hpp"
#include "index/traversal.hpp"

namespace nearcell {

namespace {
/// Testing so many points in vectors is quicker than going on down the tree.
constexpr std::size_t kGatheredWhole = 160;
}  // namespace

CandidateCache::CandidateCache(const NearestGoal& goal, std::size_t capacity, Arena& scratch)
    : goal_(goal), capacity_(capacity), points_(take_cloud(scratch, capacity)) {}

void CandidateCache::gather(const Box& box, double reach) {
  image_count_ = points_.size = 0;
  if (reach == 0 || !frame_.fit(box, goal_.bounds.slack)) return;
  region_ = {frame_.to_local(box), frame_.reach_for(std::min(reach, goal_.farthest))};
  if (region_.reach > kernels::kFarAway / 4) return;
  reach_ = region_.reach / frame_.scale();
  traverse_images(goal_.points.lattice(), goal_.bounds.images, goal_.points.root(), box, *this,
                  [&](const Box& seen) { gather_image(seen); });
  if (reach_ == kGivenUp) image_count_ = 0;
  frame_.enter({});
}

void CandidateCache::enter(const Image& image) {
  frame_.enter(image);
  image_ = to_periods(image.periods);
}

void CandidateCache::gather_image(const Box& seen) {
  if (reach_ == kGivenUp) return;
  const std::size_t first = points_.size;
  const auto visit = [&](const Node& node) {
    if (points_.size + node.size() > capacity_) reach_ = kGivenUp;
    if (reach_ == kGivenUp) return;
    // Wanted later, for the few that become entries.
    for (std::size_t k = node.begin; k < node.end; k += kCacheLine / sizeof(std::uint32_t))
      kernels::prefetch(goal_.points.order() + k);
    goal_.kernels.gather(goal_.points.columns(node), {nullptr, 0, node.begin}, frame_.offset(),
                         frame_.scale(), region_, points_);
  };
  traverse_near(goal_.points.root(), seen, reach_ * reach_, visit, kGatheredWhole);
  if (points_.size == first) return;
  if (image_count_ == by_image_.size()) reach_ = kGivenUp;
  if (reach_ != kGivenUp)
    by_image_[image_count_++] = {points_.slice(first, points_.size - first), image_};
}

}  // namespace nearcell
