#include "adapters/mpi/vicinity.hpp"

#include <algorithm>

#include "grid/walk.hpp"

namespace nearcell::mpi {

namespace {

/// More boxes fit a region more closely, but each is a walk for every task near it.
constexpr std::size_t kBoxes = 256;
constexpr std::size_t kLargestTask = 4096;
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
  const std::size_t most = std::min(team.share(points.size(), 4, 1), kLargestTask);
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

void Vicinity::exchange_boxes(const Index& region) {
  const Group& group = rank_.group;
  std::vector<Box> boxes;
  std::vector<std::uint32_t> partners;
  group.agree([&] {
    if (region.size() == 0) return;
    cut(region.root(), region.size() / kBoxes,
        [&](const Node& node) { boxes.push_back(node.box); });
    for (std::uint32_t r = 0; r < group.size(); ++r) {
      const Outline& other = outlines_[r];
      const auto is_in_reach = [&](const Image& image) {
        return squared_gap(other.points.box, seen_from(image, region.root().box)) <=
               squared(other.reach);
      };
      if (r != group.rank() && other.has_points &&
          std::ranges::any_of(images_.images(), is_in_reach))
        partners.push_back(r);
    }
  });
  box_route_.lay(boxes.size(), partners.size() * boxes.size(), [&](std::size_t k) {
    return Route::Trip{partners[k / boxes.size()], static_cast<std::uint32_t>(k % boxes.size())};
  });
  box_route_.forward(boxes, boxes_);
}

void Vicinity::list_trips(const Index& points, const Reach& reach, Task& task,
                          Worker& worker) const {
  const Node& top = *task.node;
  const double limit = squared(task.reach);
  auto* is_near = worker.scratch.take<bool>(top.size());
  auto* found = worker.scratch.take<std::uint32_t>(top.size());
  auto* gaps = worker.scratch.take<double>(top.size());
  bool any = false;
  const auto mark_near = [&](const Box& box) {
    walk_node(top, box, limit, [&](const Node& node) {
      if (!std::exchange(any, true)) std::fill_n(is_near, top.size(), false);
      const std::size_t count =
          rank_.kernels().list_points(points.columns(node), box, limit, 0, found, gaps);
      for (const std::uint32_t k : std::span(found, count)) {
        is_near[node.begin + k - top.begin] |=
            reach.own == nullptr || gaps[k] <= squared(reach.own[points.order()[node.begin + k]]);
      }
    });
  };

  const std::span starts = box_route_.arrival_starts();
  for (std::uint32_t r = 0; r + 1 < starts.size(); ++r) {
    if (starts[r] == starts[r + 1]) continue;
    for (const Image& image : images_.images()) {
      if (squared_gap(top.box, seen_from(image, outlines_[r].region.box)) > limit) continue;
      for (std::size_t b = starts[r]; b < starts[r + 1]; ++b)
        mark_near(seen_from(image, boxes_[b]));
    }
    for (std::size_t k = 0; any && k < top.size(); ++k) {
      if (is_near[k]) task.trips.push_back({r, points.order()[top.begin + k]});
    }
    any = false;
  }
}

}  // namespace nearcell::mpi
