#include "index/morton_sort.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/hash.hpp"

namespace nearcell {

namespace {

constexpr std::size_t kMinChunk = 512;

/// Enough bits that the cells of an even cloud are at most two thirds of a leaf.
int digit_bits(std::size_t points, std::size_t leaf_capacity) {
  const std::size_t cells = divide_up(3 * points, 2 * leaf_capacity);
  return std::min(std::bit_width(cells - 1), MortonGrid::kMaxBits);
}

void halve_to_leaves(Node& node, std::size_t leaf_capacity, Pool& nodes, int worker) {
  if (node.size() <= leaf_capacity) return;
  split(node, node.begin + static_cast<std::uint32_t>(node.size() / 2), nodes, worker);
  halve_to_leaves(node.children[0], leaf_capacity, nodes, worker);
  halve_to_leaves(node.children[1], leaf_capacity, nodes, worker);
}

}  // namespace

void split(Node& node, std::uint32_t at, Pool& nodes, int worker) {
  node.children = nodes.take<Node>(2, worker);
  node.children[0] = {{}, node.begin, at, false, nullptr};
  node.children[1] = {{}, at, node.end, false, nullptr};
}

void MortonSort::run(const Job& job, bool ordered) {
  const std::size_t size = job.root->size();
  items_.reserve(job.points.size());
  crowded_slots_ = std::max<std::size_t>(size / job.leaf_capacity, 1);
  std::fill_n(crowded_.reserve(crowded_slots_), crowded_slots_, Crowded{});
  // Sized for the most that any round can need, so that moving points never make these grow.
  const std::size_t most_pieces = crowded_slots_ + size / kMinChunk;
  segment_memory_.reserve(crowded_slots_);
  piece_memory_.reserve(most_pieces);
  crowded_[0] = {job.root, job.cells.has_value()};

  for (bool first = !ordered;; first = false) {
    plan_round(job);
    if (segments_.empty()) return;
    run_round(job, first);
  }
}

void MortonSort::plan_round(const Job& job) {
  std::size_t segments = 0;
  std::size_t points = 0;
  for (Crowded& crowded : std::span(crowded_.data(), crowded_slots_)) {
    if (crowded.node == nullptr) continue;
    points += crowded.node->size();
    Segment& segment = segment_memory_[segments++];
    segment.node = std::exchange(crowded.node, nullptr);
    segment.spans_cells = crowded.spans_cells;
  }
  segments_ = {segment_memory_.data(), segments};

  const std::size_t chunk_size = job.team.task_size(points, 2, kMinChunk);
  std::size_t pieces = 0;
  std::size_t counters = 0;
  for (std::uint32_t s = 0; s < segments; ++s) {
    Segment& segment = segments_[s];
    segment.bits = digit_bits(segment.node->size(), job.leaf_capacity);
    segment.chunks = divide_up(segment.node->size(), chunk_size);
    segment.width = (std::size_t{1} << std::max(segment.bits, MortonGrid::kPointBits)) + 1;
    counters += segment.memory_size();
    for (std::uint32_t part = 0; part < segment.chunks; ++part) piece_memory_[pieces++] = {s, part};
  }
  pieces_ = {piece_memory_.data(), pieces};

  std::uint32_t* next = counters_.reserve(std::max(counters, job.points.size()));
  for (Segment& segment : segments_)
    segment.memory = std::exchange(next, next + segment.memory_size());
}

void MortonSort::run_round(const Job& job, bool first) {
  const auto for_segments = [&](const auto& body) {
    job.team.for_each(segments_.size(), [&](std::size_t s, Worker&) { body(segments_[s]); });
  };
  const auto for_pieces = [&](const auto& body) {
    job.team.for_each(pieces_.size(), [&](std::size_t p, Worker& worker) {
      body(segments_[pieces_[p].segment], pieces_[p].part, worker);
    });
  };
  for_segments([&](Segment& segment) { choose_grid(job, segment, first); });
  for_pieces([&](const Segment& segment, std::size_t chunk, Worker& worker) {
    count(job, segment, chunk, first, worker);
  });
  for_pieces(
      [](const Segment& segment, std::size_t stripe, Worker&) { segment.sort().add_up(stripe); });
  for_segments(lay_out_cells);
  // The trees need only the counts, so they grow while the points move.
  job.team.for_each(segments_.size() + pieces_.size(), [&](std::size_t task, Worker& worker) {
    if (task < segments_.size()) {
      const Segment& segment = segments_[task];
      grow(job, segment, *segment.node, 0, segment.grid.size(), worker.id);
    } else {
      const Piece& piece = pieces_[task - segments_.size()];
      scatter(job, segments_[piece.segment], piece.part);
    }
  });
}

void MortonSort::choose_grid(const Job& job, Segment& segment, bool first) {
  const Node& node = *segment.node;
  std::array<std::uint32_t, 256> sample{};
  const std::size_t count =
      std::min(std::clamp<std::size_t>(node.size() / 256, 48, sample.size()), node.size());
  for (std::size_t k = 0; k < count; ++k) {
    const std::size_t position = node.begin + stratified_sample(k, count, node.size());
    sample[k] = first ? static_cast<std::uint32_t>(position) : job.order[position];
  }
  // Any grid will do for an invalid point: counting reports the first of them.
  LoadedPoints loaded;
  const bool valid = job.points.load(std::span(sample).first(count), loaded);
  const Box box = valid ? job.kernels.bounds(loaded.columns()) : Box{};
  segment.grid = job.cells && segment.spans_cells ? MortonGrid(box, segment.bits, *job.cells)
                                                  : MortonGrid(box, segment.bits);
}

void MortonSort::count(const Job& job, const Segment& segment, std::size_t chunk, bool first,
                       Worker& worker) {
  std::uint32_t* counts = segment.sort().counts(chunk);
  const auto [begin, end] = segment.range(chunk);
  LoadedPoints loaded;
  auto* cells = worker.scratch.take<std::int32_t>(LoadedPoints::kCapacity);
  for (std::size_t start = begin; start < end; start += LoadedPoints::kCapacity) {
    const std::size_t size = std::min(end - start, LoadedPoints::kCapacity);
    std::uint32_t* points = job.order + start;
    if (first) {
      job.points.check_and_load(start, size, loaded, worker);
      std::iota(points, points + size, static_cast<std::uint32_t>(start));
    } else {
      job.points.load({points, size}, loaded);
    }
    job.kernels.number_cells(segment.grid.cells(), loaded.columns(), cells);
    Item* items = &items_[start];
    for (std::size_t k = 0; k < size; ++k)
      items[k] = {points[k], static_cast<std::uint32_t>(cells[k])};
    for (std::size_t k = 0; k < size; ++k) ++counts[cells[k]];
  }
}

/// Turns the cells' totals into their starts, laying them out in Morton order.
void MortonSort::lay_out_cells(const Segment& segment) {
  std::uint32_t* cells = segment.cells_in_order();
  std::uint32_t* by_cell = segment.sort().starts();
  std::uint32_t* in_order = segment.starts_in_order();
  const std::size_t size = segment.grid.size();
  segment.grid.list_in_order(cells);
  std::uint32_t start = segment.node->begin;
  for (std::size_t k = 0; k < size; ++k) {
    in_order[k] = start;
    start += std::exchange(by_cell[cells[k]], start);
  }
  in_order[size] = start;
}

void MortonSort::scatter(const Job& job, const Segment& segment, std::size_t chunk) {
  std::uint32_t* next = segment.sort().cursors(chunk);
  const auto [begin, end] = segment.range(chunk);
  std::uint32_t* order = job.order;
  for (const Item item : std::span(&items_[begin], end - begin))
    order[next[item.cell]++] = item.point;
}

/// Builds the tree over the `cells` cells of `node`, counted in Morton order.
void MortonSort::grow(const Job& job, const Segment& segment, Node& node, std::size_t first_cell,
                      std::size_t cells, int worker) {
  if (node.size() <= job.leaf_capacity) return;
  for (cells /= 2; cells > 0; cells /= 2) {
    const std::uint32_t middle = segment.starts_in_order()[first_cell + cells];
    if (middle == node.begin) {
      first_cell += cells;
    } else if (middle != node.end) {
      split(node, middle, job.nodes, worker);
      grow(job, segment, node.children[0], first_cell, cells, worker);
      grow(job, segment, node.children[1], first_cell + cells, cells, worker);
      return;
    }
  }
  const bool is_center = segment.cells_in_order()[first_cell] == segment.grid.center();
  if (is_center && !segment.spans_cells) {
    halve_to_leaves(node, job.leaf_capacity, job.nodes, worker);
  } else {
    crowded_[(node.begin - job.root->begin) / job.leaf_capacity] = {
        &node, segment.spans_cells && !is_center};
  }
}

}  // namespace nearcell
