// The traversal: which ranges of an index lie near a box, in which periodic images.
#pragma once

#include <cstdint>

#include "geometry/images.hpp"
#include "index/index.hpp"

namespace nearcell {

/// Calls visit(node) for the nodes below `root` that may hold a point within reach of `box`. It
/// does not look inside `small` ones.
template <class Visit>
void traverse_near(const Node& root, const Box& box, double squared_reach, const Visit& visit,
                   std::size_t small = Index::kSmallLeaf) {
  traverse(root, [&](const Node& node) {
    if (squared_gap(node.box, box) > squared_reach) return false;
    if (node.size() > small && node.children != nullptr &&
        squared_overhang(node.box, box) > squared_reach)
      return true;
    visit(node);
    return false;
  });
}

/// Calls visit(node, image code, class) for nodes that between them hold, once, every image of a
/// point within its class's reach of `box`. Each is small, or lies wholly within reach. Images come
/// in the order of their codes. The reaches must allow for rounding.
template <class Visit>
void traverse_near(const Index& index, const ImageTable& table, const Box& box,
                   const Index::Reaches& reaches, const Visit& visit) {
  const auto images = table.images();
  for (std::uint32_t code = 0; code < images.size(); ++code) {
    const Box seen = seen_from(images[code], box);
    for (const Index::Class& group : index.classes()) {
      const double reach = reaches[group.number];
      traverse_near(*group.root, seen, reach * reach,
                    [&](const Node& node) { visit(node, code, group.number); });
    }
  }
}

/// A guess at how many points are in `box`, as if they filled their own box evenly.
inline double expected_in(const Node& root, const Box& box) {
  auto points = static_cast<double>(root.size());
  for (std::size_t c = 0; c < 3; ++c) {
    const double overlap =
        std::min(box.high[c], root.box.high[c]) - std::max(box.low[c], root.box.low[c]);
    if (overlap < sides(root.box)[c]) points *= overlap > 0 ? overlap / sides(root.box)[c] : 0;
  }
  return points;
}

/// The smallest node that holds every point within reach of `box`.
inline const Node& node_around(const Node& root, const Box& box, double squared_reach) {
  const Node* node = &root;
  while (const Node* children = node->children) {
    const bool needs_second = squared_gap(children[1].box, box) <= squared_reach;
    if (needs_second && squared_gap(children[0].box, box) <= squared_reach) break;
    node = &children[needs_second ? 1 : 0];
  }
  return *node;
}

}  // namespace nearcell
