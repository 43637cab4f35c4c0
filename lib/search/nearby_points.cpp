#include "search/nearby_points.hpp"

#include <algorithm>

#include "grid/outward_walk.hpp"
#include "grid/walk.hpp"

namespace nearcell {

namespace {
/// Testing so many points in vectors is quicker than going on down the tree.
constexpr std::size_t kGatheredWhole = 160;
}  // namespace

NearbyPoints::NearbyPoints(const NearestGoal& goal, std::size_t capacity, Arena& scratch)
    : goal_(goal), capacity_(capacity), points_(take_cloud(scratch, capacity)) {}

void NearbyPoints::gather(const Box& box, double reach) {
  run_count_ = points_.size = 0;
  if (reach == 0 || !frame_.fit(box, goal_.horizon.slack)) return;
  region_ = {frame_.place(box), frame_.reach_for(std::min(reach, goal_.farthest))};
  if (region_.reach > kernels::kFarAway / 4) return;
  reach_ = region_.reach / frame_.scale();
  walk_images(goal_.points.lattice(), goal_.horizon.images, goal_.points.root(), box, *this,
              [&](const Box& seen) { gather_image(seen); });
  if (reach_ == kGivenUp) run_count_ = 0;
  frame_.enter({});
}

void NearbyPoints::enter(const Image& image) {
  frame_.enter(image);
  image_ = to_periods(image.periods);
}

void NearbyPoints::gather_image(const Box& seen) {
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
  walk_node(goal_.points.root(), seen, reach_ * reach_, visit, kGatheredWhole);
  if (points_.size == first) return;
  if (run_count_ == runs_.size()) reach_ = kGivenUp;
  if (reach_ != kGivenUp)
    runs_[run_count_++] = {points_.slice(first, points_.size - first), image_};
}

}  // namespace nearcell
