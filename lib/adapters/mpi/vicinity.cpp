#include "adapters/mpi/vicinity.hpp"

#include <algorithm>

#include "grid/walk.hpp"

namespace nearcell::mpi {

namespace {

/// More boxes fit a region more closely, but every partner must hold them.
constexpr std::size_t kBoxes = 4096;
/// Longer than any distance, and still finite when squared.
constexpr double kEverywhere = 1e110;

}  // namespace

void Vicinity::find(const Index& points, const Reach& reach, const Index& region, Route& route) {
  const Group& group = rank_.group;
  Outline own = {points.spread(), region.spread(), 0, points.size() > 0, region.size() > 0};
  group.agree([&] {
    plan_tasks(points, reach);
    for (const Task& task : tasks_) own.reach = std::max(own.reach, task.reach);
  });
  outlines_ = group.gather(own);
  group.agree([&] { list_images(points.lattice()); });
  exchange_boxes(region);

  std::vector<std::size_t> starts = {0};
  group.agree([&] {
    Team& team = rank_.team(points.size());
    team.for_each(tasks_.size(), [&](std::size_t k, Worker& worker) {
      list_trips(points, reach, tasks_[k], worker);
    });
    for (const Task& task : tasks_) starts.push_back(starts.back() + task.trips.size());
    Route::Trip* trips = trips_.reserve(starts.back());
    team.for_each(tasks_.size(), [&](std::size_t k, Worker&) {
      std::ranges::copy(tasks_[k].trips, trips + starts[k]);
    });
  });
  route.lay(points.size(), starts.back(), [&](std::size_t k) { return trips_[k]; });
}

void Vicinity::plan_tasks(const Index& points, const Reach& reach) {
  Team& team = rank_.team(points.size());
  // Where points have their own reach, one that is long should slow down few others.
  const std::size_t most = reach.own != nullptr
                               ? Index::kSmallLeaf
                               : std::min<std::size_t>(team.share(points.size(), 4, 1), 4096);
  tasks_.clear();
  if (points.size() == 0) return;
  cut(points.root(), most, [&](const Node& node) { tasks_.emplace_back().node = &node; });
  team.for_each(tasks_.size(), [&](std::size_t k, Worker&) {
    const Node& node = *tasks_[k].node;
    double longest = reach.own != nullptr ? 0 : kEverywhere;
    for (std::size_t i = node.begin; reach.own != nullptr && i < node.end; ++i)
      longest = std::max(longest, reach.own[points.order()[i]]);
    tasks_[k].reach = std::min({longest, reach.most, kEverywhere});
  });
}

/// However long the reach, a point is wanted as soon as its nearest image is in it.
void Vicinity::list_images(const Lattice& lattice) {
  std::optional<Spread> all;
  double reach = 0;
  const auto include = [&](const Spread& spread) {
    all = Spread{all ? enclosing(all->box, spread.box) : spread.box, all ? all->drift : Drift{}};
    all->drift.include(spread.drift);
  };
  for (const Outline& outline : outlines_) {
    if (outline.has_points) include(outline.points);
    if (outline.has_region) include(outline.region);
    reach = std::max(reach, outline.reach);
  }
  horizon_ = Horizon::of_nearest(lattice, all.value_or(Spread{}), all.value_or(Spread{}), 1);
  Vec3 range = image_range(lattice, std::sqrt(squared(reach)));
  for (std::size_t k = 0; k < 3; ++k) range[k] = std::min(range[k], horizon_.images[k]);
  images_.list_all(lattice, range);
}

/// Widened once from an entry to its wrapped points, and once more for the tests made here.
double Vicinity::squared(double reach) const {
  const double wide = horizon_.widen(horizon_.widen(reach));
  return wide * wide;
}

/// Leaves out what is not within the squared distance `limit` of any of `near`.
void Vicinity::list_boxes(const Node& node, std::size_t most, std::span<const Box> near,
                          double limit, std::vector<Branch>& boxes) {
  const auto is_near = [&](const Box& box) { return squared_gap(node.box, box) <= limit; };
  if (std::ranges::none_of(near, is_near)) return;
  const std::size_t place = boxes.size();
  boxes.push_back({node.box, 0});
  if (node.size() <= most || node.children == nullptr) return;
  list_boxes(node.children[0], most, near, limit, boxes);
  list_boxes(node.children[1], most, near, limit, boxes);
  boxes[place].descendants = boxes.size() - place - 1;
  if (boxes[place].descendants == 0) boxes.pop_back();
}

void Vicinity::exchange_boxes(const Index& region) {
  const Group& group = rank_.group;
  std::vector<Branch> boxes;
  std::vector<std::uint32_t> receivers;
  group.agree([&] {
    std::vector<Box> near;
    for (std::uint32_t r = 0; r < group.size() && region.size() > 0; ++r) {
      const Outline& other = outlines_[r];
      if (r == group.rank() || !other.has_points) continue;
      near.clear();
      for (const Image& image : images_.images()) {
        const Box seen = seen_from(image, other.points.box);
        if (squared_gap(region.root().box, seen) <= squared(other.reach)) near.push_back(seen);
      }
      list_boxes(region.root(), region.size() / kBoxes, near, squared(other.reach), boxes);
      receivers.resize(boxes.size(), r);
    }
  });
  box_route_.lay(boxes.size(), boxes.size(), [&](std::size_t k) {
    return Route::Trip{receivers[k], static_cast<std::uint32_t>(k)};
  });
  box_route_.forward(boxes, boxes_);
}

void Vicinity::list_trips(const Index& points, const Reach& reach, Task& task,
                          Worker& worker) const {
  const Node& top = *task.node;
  const double limit = squared(task.reach);
  const std::uint32_t* order = points.order() + top.begin;
  auto* limits = worker.scratch.take<double>(top.size());  // Negative once a point is found.
  auto* found = worker.scratch.take<std::uint32_t>(top.size());
  auto* gaps = worker.scratch.take<double>(top.size());
  bool is_set = false;
  // Returns whether a point that is not yet found reaches the box.
  const auto test = [&](const Box& box, bool finds) {
    for (std::size_t k = 0; !is_set && k < top.size(); ++k)
      limits[k] = reach.own != nullptr ? squared(reach.own[order[k]]) : limit;
    is_set = true;
    bool any = false;
    walk_node(top, box, limit, [&](const Node& node) {
      const std::size_t count =
          rank_.kernels().list_points(points.columns(node), box, limit, 0, found, gaps);
      double* own = limits + (node.begin - top.begin);
      for (const std::uint32_t k : std::span(found, count)) {
        const bool reaches = gaps[k] <= own[k];
        any |= reaches;
        own[k] = reaches && finds ? -1 : own[k];
      }
    });
    return any;
  };

  const std::span starts = box_route_.arrival_starts();
  for (std::uint32_t r = 0; r + 1 < starts.size(); ++r) {
    for (std::size_t image = 0; starts[r] < starts[r + 1] && image < images_.images().size();
         ++image) {
      for (std::size_t b = starts[r]; b < starts[r + 1]; ++b) {
        const Box box = seen_from(images_.images()[image], boxes_[b].box);
        const bool is_leaf = boxes_[b].descendants == 0;
        // Where points have their own reach, that of the task says little.
        const bool is_near = squared_gap(top.box, box) <= limit &&
                             (is_leaf || reach.own != nullptr ? test(box, is_leaf) : true);
        if (!is_near) b += boxes_[b].descendants;
      }
    }
    for (std::size_t k = 0; is_set && k < top.size(); ++k) {
      if (limits[k] < 0) task.trips.push_back({r, order[k]});
    }
    is_set = false;
  }
}

}  // namespace nearcell::mpi
