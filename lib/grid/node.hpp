#pragma once

#include <cstddef>
#include <cstdint>

#include "geometry/box.hpp"

namespace nearcell {

/// An occupied block of grid cells that share a Morton prefix, and so a range of the sorted points.
struct Node {
  Box box;  ///< The bounds of its wrapped points, not of its cells.
  std::uint32_t begin;
  std::uint32_t end : 31;
  bool duplicates : 1;  ///< Whether its points are all the same, as the caller gave them.
  Node* children;       ///< Two, neither of them empty, or null for a leaf.

  [[nodiscard]] std::size_t size() const { return std::size_t{end} - begin; }
};

/// Visits, in Morton order, the largest nodes that hold at most `most` points or are leaves.
template <class N, class Visit>
void cut(N& node, std::size_t most, const Visit& visit) {
  if (node.size() <= most || node.children == nullptr) {
    visit(node);
    return;
  }
  cut<N>(node.children[0], most, visit);
  cut<N>(node.children[1], most, visit);
}

}  // namespace nearcell
