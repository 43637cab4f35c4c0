// The spatial index: the points in Morton order, under a tree of occupied cells.
#pragma once

#include <cstdint>

#include "base/buffer.hpp"
#include "base/pool.hpp"
#include "grid/morton_sort.hpp"
#include "grid/node.hpp"
#include "grid/wrapped_points.hpp"

namespace nearcell {

/// Holds each point once, wrapped, and serves any radius. It borrows the caller's coordinates,
/// which alone decide a result.
class Index {
 public:
  static constexpr std::size_t kLargestLeaf = PointBlock::kCapacity;

  /// `noun` names one of the points in errors. No leaf gets more than `leaf_capacity` points.
  void build(const Points& points, const char* noun, const Lattice& lattice,
             std::size_t leaf_capacity, const kernels::Kernels& kernels, Team& team);

  [[nodiscard]] std::size_t size() const { return root_.size(); }
  [[nodiscard]] const Node& root() const { return root_; }
  [[nodiscard]] const WrappedPoints& points() const { return points_; }

  /// The caller's number for the point at each sorted position. It ascends within a grid cell.
  [[nodiscard]] const std::uint32_t* order() const { return order_.data(); }

  /// The wrapped coordinates of a node's points.
  [[nodiscard]] kernels::Columns<const double> columns(const Node& node) const {
    return {{&axes_[0][node.begin], &axes_[1][node.begin], &axes_[2][node.begin]}, node.size()};
  }

  [[nodiscard]] Vec3 wrapped(std::size_t position) const {
    return {axes_[0][position], axes_[1][position], axes_[2][position]};
  }

 private:
  void fill(Node& node, const kernels::Kernels& kernels);
  void store(Node& leaf, PointBlock& block, const kernels::Kernels& kernels);

  WrappedPoints points_;
  MortonSort sort_;
  Node root_{};
  Pool nodes_;
  Buffer<std::uint32_t> order_;
  std::array<Buffer<double>, 3> axes_;
  Buffer<Node*> subtrees_;
};

/// Lists the nodes of cut(root, most) in `memory`.
template <class N>
std::span<N*> list_cut(N& root, std::size_t most, Buffer<N*>& memory) {
  std::size_t count = 0;
  cut(root, most, [&](N&) { ++count; });
  // The count varies as points move, and should not make the buffer grow.
  N** nodes = memory.reserve(std::max(count, std::min(root.size(), 16 * root.size() / most + 256)));
  cut(root, most, [&](N& node) { *nodes++ = &node; });
  return {memory.data(), count};
}

}  // namespace nearcell
