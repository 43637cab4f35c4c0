// The parallel, stable counting sort over Morton-ordered cells.
//
// The key is found one digit at a time. A round lays a grid over each crowded node, sorts the
// node's points by cell, and turns the occupied cells into a binary tree below it. Cells that are
// still crowded get a grid of their own in the next round, and runs of sparse cells stay together
// as one leaf. All nodes of a round share its parallel loops.
//
// A grid covers a sample of its node's points and not their bounds. That saves a pass, and a few
// far outliers land in the outermost cells without stretching the grid. No choice depends on the
// number of threads, so neither does the order.
#pragma once

#include <cstdint>
#include <span>

#include "base/buffer.hpp"
#include "base/pool.hpp"
#include "index/morton_grid.hpp"
#include "index/node.hpp"
#include "index/wrapped_points.hpp"
#include "parallel/counting_sort.hpp"

namespace nearcell {

/// Gives a leaf two children, the second of which starts at position `at`.
void split(Node& node, std::uint32_t at, Pool& nodes, int worker);

class MortonSort {
 public:
  struct Job {
    WrappedPoints& points;
    std::size_t leaf_capacity;
    /// If given, each of these cells ends up within one leaf, or as a node of its own.
    std::optional<CellGrid> cells;
    Node* root;            ///< Gets descendants, without boxes, until no leaf is over capacity.
    std::uint32_t* order;  ///< Gets the point at each sorted position.
    Pool& nodes;
    const kernels::Kernels& kernels;
    Team& team;
  };

  /// The root must be over capacity. Unless the points are `ordered` already, it checks them too.
  void run(const Job& job, bool ordered);

 private:
  struct Crowded {
    Node* node = nullptr;
    bool spans_cells = false;  ///< Whether it may hold more than one of the job's cells.
  };

  /// A crowded node, and where its counters are.
  struct Segment {
    Node* node;
    bool spans_cells;
    MortonGrid grid;
    int bits;
    std::size_t chunks;
    std::uint32_t* memory;  ///< For the two arrays below, and then the counters.
    std::size_t width;      ///< Of each of those.

    [[nodiscard]] std::uint32_t* cells_in_order() const { return memory; }
    [[nodiscard]] std::uint32_t* starts_in_order() const { return memory + width; }
    [[nodiscard]] CountingSort sort() const { return {memory + 2 * width, grid.size(), chunks}; }
    [[nodiscard]] std::pair<std::size_t, std::size_t> range(std::size_t chunk) const {
      const auto [begin, end] = even_range(node->size(), chunk, chunks);
      return {node->begin + begin, node->begin + end};
    }
    [[nodiscard]] std::size_t memory_size() const {
      return 2 * width + CountingSort::counters_for(width, chunks);
    }
  };

  /// A task: one chunk of a segment's points, or one stripe of its cells.
  struct Piece {
    std::uint32_t segment;
    std::uint32_t part;
  };

  struct Item {
    std::uint32_t point;
    std::uint32_t cell;
  };

  void plan_round(const Job& job);
  void run_round(const Job& job, bool first);
  static void choose_grid(const Job& job, Segment& segment, bool first);
  void count(const Job& job, const Segment& segment, std::size_t chunk, bool first, Worker& worker);

  static void lay_out_cells(const Segment& segment);
  void scatter(const Job& job, const Segment& segment, std::size_t chunk);
  void grow(const Job& job, const Segment& segment, Node& node, std::size_t first_cell,
            std::size_t cells, int worker);

  /// Crowded nodes are longer than a leaf, so begin / leaf_capacity gives each a slot of its own.
  Buffer<Crowded> crowded_;
  std::size_t crowded_slots_ = 0;
  std::span<Segment> segments_;
  std::span<Piece> pieces_;
  Buffer<Segment> segment_memory_;
  Buffer<Piece> piece_memory_;
  Buffer<std::uint32_t> counters_;
  Buffer<Item> items_;
};

}  // namespace nearcell
