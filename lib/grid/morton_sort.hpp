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
#include "grid/morton_grid.hpp"
#include "grid/node.hpp"
#include "grid/wrapped_points.hpp"
#include "parallel/team.hpp"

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

  static constexpr std::size_t kClasses = 16;

  /// The root must be over capacity. Unless the points are `ordered` already, it admits them.
  void run(const Job& job, bool ordered);

  /// Admits the points and orders them by class alone. Returns where each class starts.
  std::array<std::uint32_t, kClasses + 1> run_by_class(const Job& job, const std::uint8_t* classes);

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
    /// Rows of `width` counters: one for each chunk, then the three below.
    std::uint32_t* counters;
    std::size_t width;

    [[nodiscard]] std::uint32_t* row(std::size_t r) const { return counters + r * width; }
    [[nodiscard]] std::uint32_t* cell_starts() const { return row(chunks); }
    [[nodiscard]] std::uint32_t* cells_in_order() const { return row(chunks + 1); }
    [[nodiscard]] std::uint32_t* starts_in_order() const { return row(chunks + 2); }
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

  void start(const Job& job);
  void plan_round(const Job& job);
  void run_round(const Job& job, bool first);
  static void choose_grid(const Job& job, Segment& segment, bool first);
  void count(const Job& job, const Segment& segment, std::size_t chunk, bool first, Worker& worker);
  static void total_cells(const Segment& segment, std::size_t stripe);
  static void place_cells(const Segment& segment);
  void scatter(const Job& job, const Segment& segment, std::size_t chunk);
  void grow(const Job& job, const Segment& segment, Node& node, std::size_t first_cell,
            std::size_t cells, int worker);

  const std::uint8_t* classes_ = nullptr;  // If not null, they are the digit of this round.
  /// Crowded nodes are longer than a leaf, so begin / leaf_capacity gives each a place of its own.
  Buffer<Crowded> crowded_;
  std::size_t crowded_places_ = 0;
  std::span<Segment> segments_;
  std::span<Piece> pieces_;
  Buffer<Segment> segment_memory_;
  Buffer<Piece> piece_memory_;
  Buffer<std::uint32_t> counters_;
  Buffer<Item> items_;
};

}  // namespace nearcell
