#include "search/tile.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/process_memory.hpp"
#include "grid/walk.hpp"
#include "nearcell/errors.hpp"

namespace nearcell {

namespace {

constexpr double kBytesPerCandidate = 100;

/// Sorts the candidates at `positions` by index. The sort is stable, and the walk finds images in
/// the order of their shifts, so that is the order of a row.
const Tile::Key* sort_by_index(const std::uint32_t* positions, std::size_t size,
                               const std::uint32_t* order, Arena& scratch) {
  auto* keys = scratch.take<Tile::Key>(size);
  auto* other = scratch.take<Tile::Key>(size);
  std::uint32_t low = kMostPoints;
  std::uint32_t high = 0;
  for (std::uint32_t k = 0; k < size; ++k) {
    const std::uint32_t index = order[positions[k]];
    keys[k] = {index, k};
    low = std::min(low, index);
    high = std::max(high, index);
  }
  if (low >= high) return keys;

  // A radix sort, in as few passes as keep the counters no more numerous than the keys.
  const auto bits = static_cast<unsigned>(std::bit_width(high - low));
  const unsigned widest = std::clamp(static_cast<unsigned>(std::bit_width(size)), 4U, 12U);
  const auto digit_bits = static_cast<unsigned>(divide_up(bits, divide_up(bits, widest)));
  const std::uint32_t digits = 1U << digit_bits;
  auto* starts = scratch.take<std::uint32_t>(digits);
  for (unsigned shift = 0; shift < bits; shift += digit_bits) {
    const auto digit = [=](Tile::Key key) { return ((key.index - low) >> shift) & (digits - 1); };
    std::fill_n(starts, digits, 0);
    for (const Tile::Key key : std::span(keys, size)) ++starts[digit(key)];
    std::exclusive_scan(starts, starts + digits, starts, 0U);
    for (const Tile::Key key : std::span(keys, size)) other[starts[digit(key)]++] = key;
    std::swap(keys, other);
  }
  return keys;
}

void set_point(const Cloud& cloud, std::size_t k, const std::array<float, 3>& point) {
  for (std::size_t c = 0; c < 3; ++c) cloud.axis[c][k] = point[c];
}

}  // namespace

std::size_t Tile::most_candidates(const Scene& scene, const Node& node) {
  std::size_t count = 0;
  walk(scene.points(), scene.images(), node.box, scene.reach(),
       [&](const Node& near, std::uint32_t) { count += near.size(); });
  return count;
}

Tile::Tile(const Scene& scene, const Node& node, std::size_t most_candidates, Arena& scratch)
    : scene_(scene),
      node_(node),
      frame_(node.box, scene.radius(), scene.slack()),
      rows_(scene.queries().order() + node.begin) {
  require_scratch(kBytesPerCandidate * static_cast<double>(most_candidates),
                  "the candidates near one group of points");
  if (most_candidates >= kMostPoints) {
    throw LimitError(message("about ", most_candidates,
                             " candidates lie near one group of points, "
                             "but the limit is ",
                             kMostPoints));
  }
  const auto& kernels = scene.kernels();
  const Index& points = scene.points();
  whole_.box = frame_.place(node.box);
  const kernels::Region region = frame_.around(whole_.box);
  whole_.queries = take_cloud(scratch, node.size());
  kernels.gather(scene.queries().columns(node), 0, frame_.offset(), frame_.scale(), region,
                 whole_.queries);

  Cloud found = take_cloud(scratch, most_candidates);
  auto* images = scratch.take<std::uint32_t>(most_candidates);
  walk(points, scene.images(), node.box, scene.reach(), [&](const Node& near, std::uint32_t image) {
    const std::size_t before = found.size;
    const Vec3 offset = frame_.offset(scene.images().images()[image].offset);
    kernels.gather(points.columns(near), near.begin, offset, frame_.scale(), region, found);
    std::fill(images + before, images + found.size, image);
  });
  positions_ = found.tag;
  images_ = images;
  sorted_ = sort_by_index(positions_, found.size, points.order(), scratch);

  Cloud& candidates = whole_.candidates = take_cloud(scratch, found.size);
  auto* slots = scratch.take<std::uint32_t>(found.size);
  candidates.size = found.size;
  for (std::uint32_t slot = 0; slot < found.size; ++slot) {
    const std::uint32_t k = sorted_[slot].arrival;
    set_point(candidates, slot, {found.axis[0][k], found.axis[1][k], found.axis[2][k]});
    slots[k] = slot;
  }
  std::iota(candidates.tag, candidates.tag + found.size, 0);
  kernels::pad(candidates);

  if (scene.has_separate_queries()) return;
  // The node's own points all arrived, one after another, among those of the home cell.
  const auto [first, last] = std::equal_range(images, images + found.size, scene.images().home());
  const auto* own =
      std::lower_bound(positions_ + (first - images), positions_ + (last - images), node.begin);
  own_slots_ = slots + (own - positions_);
}

Frame Tile::refit(Block& block) const {
  const auto query = [&](std::size_t k) {
    return scene_.queries().wrapped(node_.begin + block.queries.tag[k]);
  };
  Box box = {query(0), query(0)};
  for (std::size_t k = 1; k < block.queries.size; ++k) box = enclosing(box, {query(k), query(k)});

  const Frame frame(box, scene_.radius(), scene_.slack());
  block.box = frame.place(box);
  for (std::size_t k = 0; k < block.queries.size; ++k)
    set_point(block.queries, k, frame.place(query(k)));
  for (std::size_t k = 0; k < block.candidates.size; ++k) {
    const std::uint32_t arrival = sorted_[block.candidates.tag[k]].arrival;
    set_point(block.candidates, k,
              frame.place(scene_.points().wrapped(positions_[arrival]),
                          scene_.images().images()[images_[arrival]].offset));
  }
  scene_.kernels().narrow(block.candidates, frame.around(block.box), block.candidates);
  return frame;
}

}  // namespace nearcell
