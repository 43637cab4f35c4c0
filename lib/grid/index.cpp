#include "grid/index.hpp"

#include <algorithm>
#include <numeric>

namespace nearcell {

namespace {

/// Bounds the nodes above those of cut(node, most).
void bound_top(Node& node, std::size_t most) {
  if (node.size() <= most || node.children == nullptr) return;
  bound_top(node.children[0], most);
  bound_top(node.children[1], most);
  node.box = enclosing(node.children[0].box, node.children[1].box);
}

}  // namespace

void Index::build(const Points& points, const char* noun, const Lattice& lattice,
                  std::size_t leaf_capacity, const kernels::Kernels& kernels, Team& team) {
  const std::size_t size = points.size();
  points_.reset(points, noun, lattice, kernels, team);
  root_ = {{}, 0, static_cast<std::uint32_t>(size), nullptr};
  if (size == 0) return;
  std::fill_n(order_.reserve(size + kernels::kPadding) + size, kernels::kPadding, 0);
  for (auto& axis : axes_)
    std::fill_n(axis.reserve(size + kernels::kPadding) + size, kernels::kPadding, 0);

  if (size <= leaf_capacity) {
    team.for_each(1, [&](std::size_t, const Worker& worker) {
      PointBlock block;
      points_.admit(0, size, block, worker);
      std::iota(order_.data(), order_.data() + size, 0);
      store(root_, block, kernels);
    });
    return;
  }

  nodes_.reset(team.size());
  sort_.run({points_, leaf_capacity, root_, order_.data(), nodes_, kernels, team});
  nodes_.settle();

  const std::size_t most = team.share(size, 4, kLargestLeaf);
  const auto subtrees = list_cut(root_, most, subtrees_);
  team.for_each(subtrees.size(), [&](std::size_t k, Worker&) { fill(*subtrees[k], kernels); });
  bound_top(root_, most);
}

void Index::fill(Node& node, const kernels::Kernels& kernels) {
  if (node.children == nullptr) {
    PointBlock block;
    points_.load({&order_[node.begin], node.size()}, block);
    store(node, block, kernels);
    return;
  }
  fill(node.children[0], kernels);
  fill(node.children[1], kernels);
  node.box = enclosing(node.children[0].box, node.children[1].box);
}

void Index::store(Node& leaf, PointBlock& block, const kernels::Kernels& kernels) {
  const auto columns = block.columns();
  leaf.box = kernels.bounds(columns);
  for (std::size_t c = 0; c < 3; ++c) {
    std::copy_n(columns.axis[c], columns.size, &axes_[c][leaf.begin]);
  }
}

}  // namespace nearcell
