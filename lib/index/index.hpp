// The spatial index: the points in Morton order, under a tree of occupied cells.
#pragma once

#include <cstdint>

#include "base/buffer.hpp"
#include "base/pool.hpp"
#include "index/morton_sort.hpp"
#include "index/node.hpp"
#include "index/wrapped_points.hpp"

namespace nearcell {

/// Holds each point once, wrapped, and serves any radius. It borrows the caller's coordinates,
/// which alone decide a result.
class Index {
 public:
  static constexpr std::size_t kMaxLeaf = LoadedPoints::kCapacity;
  /// Best for nearest and single queries: it balances the cost of the traversal against that of the
  /// candidates.
  static constexpr std::size_t kSmallLeaf = 96;

  struct Layout {
    std::size_t leaf_capacity = kMaxLeaf;
    /// If given, the points of each of these cells are one range.
    std::optional<CellGrid> cells{};
    /// If not null, the class of each point. Each class gets a tree of its own.
    const std::uint8_t* classes = nullptr;
    /// Whether points that are not finite are left out of the tree, where they would be an error.
    bool skip_invalid = false;
  };

  static constexpr std::size_t kClasses = 16;
  /// How far to look in each class.
  using Reaches = std::array<double, kClasses>;

  struct Class {
    const Node* root;
    std::size_t number;
  };

  Index() = default;
  Index(const Index&) = delete;
  Index& operator=(const Index&) = delete;

  /// After an error the index is empty.
  void build(const Points& points, const SetName& name, const Lattice& lattice,
             const Layout& layout, const kernels::Kernels& kernels, Team& team);

  /// Once, after a build without classes. `all` starts with the same points, and the others become
  /// a second subtree, which costs only their own sort.
  void extend(const Points& all, const SetName& name, const kernels::Kernels& kernels, Team& team);

  [[nodiscard]] bool has_size_classes() const { return layout_.classes != nullptr; }

  /// The points of the build, which come first in the order too.
  [[nodiscard]] std::size_t size_as_built() const { return size_as_built_; }

  [[nodiscard]] const Lattice& lattice() const { return lattice_; }
  [[nodiscard]] Spread spread() const { return {root_.box, drift_}; }
  /// If not, the sorted coordinates are the caller's own.
  [[nodiscard]] bool any_wrapped() const { return any_wrapped_; }
  [[nodiscard]] std::size_t size() const { return root_.end; }
  /// So many points are not in the tree. They come first in the order.
  [[nodiscard]] std::size_t skipped() const { return skipped_; }
  [[nodiscard]] bool empty() const { return root_.size() == 0; }
  [[nodiscard]] const Node& root() const { return root_; }
  /// Those that have points, ascending. Unless the layout gave any, all are in class 0, which
  /// extend() lists a second time.
  [[nodiscard]] std::span<const Class> classes() const { return {classes_.data(), class_count_}; }
  [[nodiscard]] const WrappedPoints& points() const { return points_; }

  /// The caller's number for the point at each sorted position. Among duplicates it ascends.
  [[nodiscard]] const std::uint32_t* order() const { return order_.data(); }

  /// The wrapped coordinates at a range of sorted positions.
  [[nodiscard]] kernels::Columns<const double> columns(std::size_t begin, std::size_t end) const {
    return {{axes_[0].data() + begin, axes_[1].data() + begin, axes_[2].data() + begin},
            end - begin};
  }
  [[nodiscard]] kernels::Columns<const double> columns(const Node& node) const {
    return columns(node.begin, node.end);
  }

  void prefetch(std::size_t begin, std::size_t end) const {
    for (std::size_t k = begin / 8 * 8; k < end; k += 8) {
      for (const auto& axis : axes_) kernels::prefetch(&axis[k]);
      kernels::prefetch(&order_[k]);
    }
  }

  [[nodiscard]] Vec3 wrapped(std::size_t position) const {
    return {axes_[0][position], axes_[1][position], axes_[2][position]};
  }

 private:
  Node add_points(std::size_t first, Pool& nodes, const kernels::Kernels& kernels, Team& team);
  void sort(Node& root, Pool& nodes, const kernels::Kernels& kernels, Team& team);
  [[nodiscard]] bool has_groups(const Node& root) const {
    return root.begin == 0 && (layout_.classes != nullptr || layout_.skip_invalid);
  }
  void sort_groups(MortonSort::Job job);
  void fill(Node& node, const kernels::Kernels& kernels);
  void fill_leaf(Node& leaf, const kernels::Kernels& kernels);
  void store(Node& leaf, LoadedPoints& loaded, const kernels::Kernels& kernels);
  void join(Node& node) const;
  void join_top(Node& node, std::size_t most) const;
  [[nodiscard]] bool same_point(std::size_t position, std::size_t other) const;

  Lattice lattice_;
  Layout layout_;
  Drift drift_;
  bool any_wrapped_ = false;
  WrappedPoints points_;
  MortonSort sort_;
  Node root_{};
  std::array<Class, kClasses> classes_{};
  std::size_t class_count_ = 0;
  Pool nodes_;
  std::size_t size_as_built_ = 0;
  std::size_t skipped_ = 0;
  std::array<Node, 2> halves_{};  // Of an extended index.
  Pool added_nodes_;
  Buffer<std::uint32_t> order_;
  std::array<Buffer<double>, 3> axes_;
  Buffer<Node*> subtrees_;
  Buffer<std::uint32_t> group_counters_;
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
