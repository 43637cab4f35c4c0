#include "search/single/point_search.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/process_memory.hpp"
#include "index/cell_traversal.hpp"
#include "nearcell/errors.hpp"
#include "search/nearest/nearest_one.hpp"
#include "search/tag_sort.hpp"

namespace nearcell {

namespace {

// A low guess, since some of the images in range hold no entry.
constexpr double kBytesPerImage = 40;

/// A visitor that lists every point within a fixed reach of a box.
class Collector {
 public:
  Collector(const GridView& grid, const Box& box, double reach, Arena& scratch)
      : grid_(grid), box_(box), reach_(reach), scratch_(scratch) {}

  [[nodiscard]] double reach() const { return reach_; }

  void enter(const Image& image) {
    seen_ = seen_from(image, box_);
    image_ = to_periods(image.periods);
    if (images != nullptr || is_zero(image_)) return;
    images = scratch_.take<Periods>(capacity_);
    std::fill_n(images, size, Periods{});
  }

  void scan(std::size_t begin, std::size_t end) {
    if (size + (end - begin) > capacity_) grow(size + (end - begin));
    const std::size_t before = size;
    tests += end - begin;
    size += grid_.kernels.list_points(grid_.index.columns(begin, end), seen_, reach_ * reach_,
                                      static_cast<std::uint32_t>(begin), positions + size, nullptr);
    if (images != nullptr) std::fill(images + before, images + size, image_);
  }

  std::uint32_t* positions = nullptr;
  Periods* images = nullptr;  ///< Null while all are in the home cell.
  std::size_t size = 0;
  std::size_t tests = 0;

 private:
  void grow(std::size_t needed) {
    require_room_for_row(size);
    capacity_ = 2 * needed + 1024;
    positions = std::copy_n(positions, size, scratch_.take<std::uint32_t>(capacity_)) - size;
    if (images != nullptr)
      images = std::copy_n(images, size, scratch_.take<Periods>(capacity_)) - size;
  }

  const GridView& grid_;
  Box box_;
  Box seen_{};
  Periods image_{};
  double reach_;
  Arena& scratch_;
  std::size_t capacity_ = 0;
};

bool contains(const Box& box, const Vec3& point) {
  bool inside = true;
  for (std::size_t c = 0; c < 3; ++c) inside &= box.low[c] <= point[c] && point[c] <= box.high[c];
  return inside;
}

void add_work(WorkCounters* counters, std::uint64_t cells, std::uint64_t tests,
              std::uint64_t hits) {
  if (counters == nullptr) return;
  counters->cells += cells;
  counters->tests += tests;
  counters->hits += hits;
}

}  // namespace

PointSearch::Located PointSearch::locate(const Vec3& point) const {
  check_coordinates(point, kQueriesName, 0);
  Located located = {{0, point, {}}, {{point, point}, {}}};
  const Lattice& lattice = grid_.index.lattice();
  if (!lattice.is_periodic()) return located;
  std::array<std::array<double, kernels::kPadding>, 6> lanes;
  for (std::size_t c = 0; c < 3; ++c) lanes[c].fill(point[c]);
  located.spread.drift = {
      grid_.kernels.wrap(lattice.wrapping(), {{&lanes[0][0], &lanes[1][0], &lanes[2][0]}, 1},
                         {{&lanes[3][0], &lanes[4][0], &lanes[5][0]}, 1}),
      check_fractions(lattice, point, kQueriesName, 0)};
  located.spread.box.low = located.spread.box.high = {lanes[0][0], lanes[1][0], lanes[2][0]};
  located.query.periods = to_periods({lanes[3][0], lanes[4][0], lanes[5][0]});
  return located;
}

std::span<const Neighbor> PointSearch::to_neighbors(const NearestRow& row) {
  const std::span neighbors(scratch_.take<Neighbor>(row.slots.size()), row.slots.size());
  std::ranges::transform(row.slots, neighbors.begin(), [&](std::uint32_t k) {
    return Neighbor{static_cast<std::int32_t>(row.indices[k]), row.shift(k), row.distances[k],
                    row.vectors[k]};
  });
  return neighbors;
}

std::span<const Neighbor> PointSearch::within(const Vec3& point, double radius, bool inclusive) {
  check_length(radius, "the radius");
  const auto [query, spread] = locate(point);
  const Index& index = grid_.index;
  if (index.empty() || (radius == 0 && !inclusive)) return {};
  const SearchBounds bounds =
      SearchBounds::of_radius(index.lattice(), index.spread(), spread, radius);
  require_memory("the periodic images within the radius",
                 kBytesPerImage * image_count(bounds.images));

  Collector found(grid_, spread.box, bounds.widen(radius), scratch_);
  std::uint64_t cells = 0;
  traverse_images(
      index.lattice(), bounds.images, index.root(), spread.box, found,
      [&](const Box& seen) { CellTraversal(index, grid_.table, seen, cells).all_within(found); });

  Reranker reranker(index, grid_.kernels, found.size, true, scratch_);
  NearestRow row = reranker.measure(
      std::span<const Query, 1>(&query, 1), found.images != nullptr,
      [&](std::size_t k) { return found.positions[k]; },
      [&](std::size_t k) { return found.images != nullptr ? found.images[k] : Periods{}; });
  const std::span slots(order_of({row.indices, found.size}, found.images == nullptr, index.size(),
                                 grid_.kernels, scratch_),
                        found.size);
  if (found.images != nullptr) {
    sort_nearly_sorted(slots,
                       [&](std::uint32_t a, std::uint32_t b) { return row.comes_before(a, b); });
  }
  const double limit = radius * radius;
  const auto is_outside = [&](std::uint32_t k) {
    return !is_within(row.squared_distances[k], limit, inclusive);
  };
  row.slots = {slots.begin(), std::remove_if(slots.begin(), slots.end(), is_outside)};
  add_work(counters_, cells, found.tests, row.slots.size());
  return to_neighbors(row);
}

std::span<const Neighbor> PointSearch::nearest(const Vec3& point, NearestRules rules) {
  const auto [query, spread] = locate(point);
  const Index& index = grid_.index;
  rules.vectors = true;
  const NearestGoal goal(index, grid_.kernels, rules, spread, false);

  if (goal.wanted == 0) return {};
  NearestOne visitor(goal, query.row, spread.box.low, scratch_);
  std::uint64_t cells = 0;
  traverse_images(index.lattice(), goal.bounds.images, index.root(), spread.box, visitor,
                  [&](const Box& seen) {
                    if (CellTraversal(index, grid_.table, seen, cells).outward(visitor)) return;
                    visitor.forget_image();
                    traverse_nearest_first(index.root(), seen, visitor);
                  });
  const NearestRow row = visitor.decide(query);
  add_work(counters_, cells + visitor.nodes(), visitor.tests(), row.slots.size());
  return to_neighbors(row);
}

// A point that was wrapped is found in the image that it came from.
std::span<const std::uint32_t> PointSearch::in_box(const Box& box, std::size_t number) {
  check_coordinates(box.low, {PointSet::kQueries, "the low corner of box", "corners"}, number);
  check_coordinates(box.high, {PointSet::kQueries, "the high corner of box", "corners"}, number);
  const Index& index = grid_.index;
  if (index.empty() || !contains(box, box.low)) return {};
  const Spread spread = index.spread();
  const double slack =
      index.any_wrapped()
          ? SearchBounds::of_radius(index.lattice(), spread, {spread.box, {}}, 0).slack
          : 0;
  const Vec3& images = spread.drift.reduced_periods;
  // A box that covers very many of those images is served sooner by looking at each point.
  const auto covered = images_near(index.lattice(), box, slack, images);
  const bool scans = count_in(covered) > 27 + static_cast<double>(index.size()) / 256;
  Collector found(grid_, box, scans ? std::numeric_limits<double>::infinity() : slack, scratch_);
  std::uint64_t cells = 0;
  for_each_in(scans ? CellWindow{} : covered, [&](std::int64_t a, std::int64_t b, std::int64_t c) {
    const Image image = image_at(
        index.lattice(), {static_cast<double>(a), static_cast<double>(b), static_cast<double>(c)});
    found.enter(image);
    CellTraversal(index, grid_.table, seen_from(image, box), cells).all_within(found);
  });

  std::size_t count = 0;
  auto* indices = scratch_.take<std::uint32_t>(found.size);
  for (std::size_t k = 0; k < found.size; ++k) {
    const std::uint32_t i = indices[count] = index.order()[found.positions[k]];
    const bool as_given =
        scans || !index.any_wrapped() ||
        index.points().periods()[i] == (found.images != nullptr ? found.images[k] : Periods{});
    const Vec3 point =
        index.any_wrapped() ? index.points().originals()[i] : index.wrapped(found.positions[k]);
    count += as_given && contains(box, point) ? 1 : 0;
  }
  const std::span sorted(order_of({indices, count}, true, index.size(), grid_.kernels, scratch_),
                         count);
  for (std::uint32_t& slot : sorted) slot = indices[slot];
  add_work(counters_, cells, found.tests, count);
  return sorted;
}

}  // namespace nearcell
