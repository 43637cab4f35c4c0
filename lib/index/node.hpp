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

inline Node* children_of(const Node& node) { return node.children; }

/// The depth-first traversal of any binary tree, in Morton order. It goes on below a node if
/// enter(node) returns true.
template <class N, class Enter>
void traverse(N& node, const Enter& enter) {
  if (!enter(node)) return;
  if (N* children = children_of(node)) {
    traverse(children[0], enter);
    traverse(children[1], enter);
  }
}

/// Visits the largest nodes that hold at most `most` points or are leaves.
template <class N, class Visit>
void cut(N& root, std::size_t most, const Visit& visit) {
  traverse(root, [&](N& node) {
    if (node.size() > most && node.children != nullptr) return true;
    visit(node);
    return false;
  });
}

}  // namespace nearcell
