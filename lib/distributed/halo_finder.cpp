#include "distributed/halo_finder.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "index/traversal.hpp"

namespace nearcell::mpi {

namespace {

/// More boxes fit a region more closely, but every partner must hold them.
constexpr std::size_t kBoxes = 4096;
/// Longer than any distance, and still finite when squared.
constexpr double kEverywhere = 1e110;

/// A send, in the lists that it passes through.
constexpr std::size_t kBytesPerSend = 32;

double largest_size(const Index& index, const Node& node, const HaloFinder::Sizes& sizes) {
  double largest = sizes.all;
  for (std::size_t k = node.begin; sizes.each != nullptr && k < node.end; ++k)
    largest = std::max(largest, sizes.each[index.order()[k]]);
  return largest;
}

}  // namespace

void HaloFinder::find(const Index& points, const Reach& reach, const Index& region,
                      CommunicationPlan& plan) {
  const Group& group = rank_.group;
  reach_ = reach;
  Outline own = {points.spread(), region.spread(), 0, 0, !points.empty(), !region.empty()};
  group.agree([&] {
    plan_tasks(points);
    list_branches(region);
    for (const Task& task : tasks_) own.point_size = std::max(own.point_size, task.size);
    if (own.has_region) own.region_size = branches_[0].size;
  });
  outlines_ = group.gather(own);
  group.agree([&] { list_images(points.lattice()); });
  exchange_boxes();

  std::vector<std::size_t> starts = {0};
  group.agree([&] {
    Team& team = rank_.team(points.size());
    std::atomic<std::size_t> total = 0;
    team.for_each(tasks_.size(), [&](std::size_t k, Worker& worker) {
      list_sends(points, tasks_[k], worker);
      if (!tasks_[k].sends.empty())
        group.require_memory((total += tasks_[k].sends.size()) * kBytesPerSend);
    });
    for (const Task& task : tasks_) starts.push_back(starts.back() + task.sends.size());
    CommunicationPlan::Send* sends = sends_.reserve(starts.back());
    team.for_each(tasks_.size(), [&](std::size_t k, Worker&) {
      std::ranges::copy(tasks_[k].sends, sends + starts[k]);
    });
  });
  plan.build(points.size(), starts.back(), [&](std::size_t k) { return sends_[k]; });
}

void HaloFinder::plan_tasks(const Index& points) {
  Team& team = rank_.team(points.size());
  // Where points have sizes of their own, one that is large should slow down few others.
  const std::size_t most = reach_.points.each != nullptr
                               ? Index::kSmallLeaf
                               : std::min<std::size_t>(team.task_size(points.size(), 4, 1), 4096);
  tasks_.clear();
  if (points.empty()) return;
  cut(points.root(), most, [&](const Node& node) { tasks_.emplace_back().node = &node; });
  team.for_each(tasks_.size(), [&](std::size_t k, Worker&) {
    tasks_[k].size = largest_size(points, *tasks_[k].node, reach_.points);
  });
}

template <class N, class Descends>
std::vector<const N*> HaloFinder::copy_top(const N& root, const Descends& descends,
                                           std::vector<Branch>& out) {
  std::vector<const N*> nodes = {&root};
  for (std::size_t b = 0; b < nodes.size(); ++b) {
    const N* children = descends(*nodes[b]) ? children_of(*nodes[b]) : nullptr;
    out.push_back({nodes[b]->box, 0, children != nullptr ? nodes.size() - b : 0});
    if (children != nullptr) nodes.insert(nodes.end(), {children, children + 1});
  }
  return nodes;
}

void HaloFinder::list_branches(const Index& region) {
  branches_.clear();
  if (region.empty()) return;
  const auto nodes = copy_top(
      region.root(), [&](const Node& node) { return node.size() > region.size() / kBoxes; },
      branches_);
  rank_.team(reach_.region.each != nullptr ? region.size() : 0)
      .for_each(nodes.size(), [&](std::size_t b, Worker&) {
        if (branches_[b].children == 0)
          branches_[b].size = largest_size(region, *nodes[b], reach_.region);
      });
  for (std::size_t b = nodes.size(); b-- > 0;) {
    if (const Branch* children = children_of(branches_[b]))
      branches_[b].size = std::max(children[0].size, children[1].size);
  }
}

/// However long the reach, a point is wanted as soon as its nearest image is in it.
void HaloFinder::list_images(const Lattice& lattice) {
  std::optional<Spread> all;
  double size = 0;
  const auto include = [&](const Spread& spread) {
    all = Spread{all ? enclosing(all->box, spread.box) : spread.box, all ? all->drift : Drift{}};
    all->drift.include(spread.drift);
  };
  for (const Outline& outline : outlines_) {
    if (outline.has_points) include(outline.points);
    if (outline.has_region) include(outline.region);
    size = std::max({size, outline.point_size, outline.region_size});
  }
  bounds_ = SearchBounds::of_nearest(lattice, all.value_or(Spread{}), all.value_or(Spread{}), 1);
  Vec3 range = image_range(lattice, std::sqrt(squared_reach(size, size)));
  for (std::size_t k = 0; k < 3; ++k) range[k] = std::min(range[k], bounds_.images[k]);
  images_.list_all(lattice, range, {});
}

/// Widened once from an entry to its wrapped points, and once more for the tests made here.
double HaloFinder::squared_reach(double point_size, double region_size) const {
  const double reach = reach_.adds ? point_size + region_size : std::max(point_size, region_size);
  const double wide = bounds_.widen(bounds_.widen(std::min(reach, kEverywhere)));
  return wide * wide;
}

/// Each rank gets the branches that are in reach of the box around its points.
void HaloFinder::exchange_boxes() {
  const Group& group = rank_.group;
  std::vector<Branch> boxes;
  std::vector<std::uint32_t> receivers;
  group.agree([&] {
    std::vector<Box> views;
    for (std::uint32_t r = 0; r < group.size() && !branches_.empty(); ++r) {
      const Outline& other = outlines_[r];
      if (r == group.rank() || !other.has_points) continue;
      const auto reaches = [&](const Box& view, const Branch& branch) {
        return squared_gap(branch.box, view) <= squared_reach(other.point_size, branch.size);
      };
      views.clear();
      for (const Image& image : images_.images()) {
        const Box view = seen_from(image, other.points.box);
        if (reaches(view, branches_[0])) views.push_back(view);
      }
      if (views.empty()) continue;
      const auto is_in_reach = [&](const Branch& branch) {
        return std::ranges::any_of(views, [&](const Box& view) { return reaches(view, branch); });
      };
      std::size_t next = boxes.size();
      for (const Branch* branch : copy_top(branches_[0], is_in_reach, boxes))
        boxes[next++].size = branch->size;
      receivers.resize(boxes.size(), r);
    }
  });
  box_plan_.build(boxes.size(), boxes.size(), [&](std::size_t k) {
    return CommunicationPlan::Send{receivers[k], static_cast<std::uint32_t>(k)};
  });
  box_plan_.forward(boxes, boxes_);
}

void HaloFinder::list_sends(const Index& points, Task& task, Worker& worker) const {
  const Node& top = *task.node;
  const std::uint32_t* order = points.order() + top.begin;
  const bool has_own_sizes = reach_.points.each != nullptr;
  auto* sizes = worker.scratch.take<double>(top.size());  // Negative once a point is found.
  auto* found = worker.scratch.take<std::uint32_t>(top.size());
  auto* gaps = worker.scratch.take<double>(top.size());
  bool is_set = false;
  double largest = task.size;  // Of those not yet found, so negative once all are.
  // Returns whether a point that is not yet found reaches the box. A leaf finds those.
  const auto test = [&](const Box& box, const Branch& branch, double limit) {
    for (std::size_t k = 0; !is_set && k < top.size(); ++k) sizes[k] = reach_.points[order[k]];
    is_set = true;
    bool any = false;
    traverse_near(top, box, limit, [&](const Node& node) {
      const std::size_t count =
          rank_.kernels().list_points(points.columns(node), box, limit, 0, found, gaps);
      double* own = sizes + (node.begin - top.begin);
      for (const std::uint32_t k : std::span(found, count)) {
        const bool reaches =
            own[k] >= 0 && (!has_own_sizes || gaps[k] <= squared_reach(own[k], branch.size));
        any |= reaches;
        if (any && branch.children > 0) return;
        own[k] = reaches ? -1 : own[k];
      }
    });
    if (any && branch.children == 0) largest = *std::max_element(sizes, sizes + top.size());
    return any;
  };

  const std::span starts = box_plan_.arrival_starts();
  for (std::uint32_t r = 0; r + 1 < starts.size(); ++r) {
    if (starts[r] == starts[r + 1]) continue;
    for (const Image& image : images_.images()) {
      traverse(std::as_const(boxes_[starts[r]]), [&](const Branch& branch) {
        const Box box = seen_from(image, branch.box);
        const double limit = squared_reach(largest, branch.size);
        // Where points have sizes of their own, that of the task says little.
        return largest >= 0 && squared_gap(top.box, box) <= limit &&
               ((branch.children > 0 && !has_own_sizes) || test(box, branch, limit));
      });
    }
    for (std::size_t k = 0; is_set && k < top.size(); ++k) {
      if (sizes[k] < 0) task.sends.push_back({r, order[k]});
    }
    is_set = false;
    largest = task.size;
  }
}

}  // namespace nearcell::mpi
