// The traversal, nearest first, for a reach that shrinks as neighbours are found.
//
// Its visitor has:
//   reach()         how far from the box a point can be and still matter, rounding included;
//   may_need(node)  a finer test, for a node within reach once nearer ones have been seen;
//   enter(image)    called before the nodes of each image;
//   visit(node)     called for each leaf, or node of duplicates, within reach.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>

#include "base/limits.hpp"
#include "geometry/images.hpp"
#include "index/node.hpp"

namespace nearcell {

/// The reach of a visitor that wants the traversal to end.
inline constexpr double kGivenUp = -1;

/// Traverses the tree below `node`, which must be within reach, nearer child first.
template <class NodeVisitor>
void traverse_nearest_first(const Node& node, const Box& box, NodeVisitor& visitor) {
  if (node.children == nullptr || node.duplicates) {
    visitor.visit(node);
    return;
  }
  const Node* children = node.children;
  const std::array gaps = {squared_gap(children[0].box, box), squared_gap(children[1].box, box)};
  std::size_t nearer = gaps[1] < gaps[0] ? 1 : 0;
  if (gaps[0] == gaps[1]) {
    const Box center = {middle(box), middle(box)};
    nearer = squared_gap(children[1].box, center) < squared_gap(children[0].box, center) ? 1 : 0;
  }
  const auto reaches = [&](double gap) { return gap <= visitor.reach() * visitor.reach(); };
  if (!reaches(gaps[nearer])) return;
  traverse_nearest_first(children[nearer], box, visitor);
  const Node& farther = children[1 - nearer];
  if (reaches(gaps[1 - nearer]) && visitor.may_need(farther))
    traverse_nearest_first(farther, box, visitor);
}

/// The first steps of that traversal for a point, which are the same whatever its reach.
struct Descent {
  struct Branch {
    const Node* node;
    double squared_gap;
  };

  /// Goes down for several points in turn, so that none has to wait for its last step.
  static void take_all(const Node& root, std::span<const Vec3> points, Descent* descents) {
    for (Descent& descent : std::span(descents, points.size()))
      descent.end = &root, descent.depth = 0;
    for (bool goes_on = true; std::exchange(goes_on, false);) {
      for (std::size_t k = 0; k < points.size(); ++k)
        goes_on |= descents[k].step({points[k], points[k]});
    }
  }

  template <class NodeVisitor>
  void traverse(const Box& box, NodeVisitor& visitor) const {
    traverse_nearest_first(*end, box, visitor);
    for (std::size_t k = depth; k-- > 0;) {
      if (passed[k].squared_gap <= visitor.reach() * visitor.reach())
        traverse_nearest_first(*passed[k].node, box, visitor);
    }
  }

  bool step(const Box& box) {
    const Node* children = end->children;
    if (children == nullptr || end->duplicates || depth == passed.size()) return false;
    const std::array gaps = {squared_gap(children[0].box, box), squared_gap(children[1].box, box)};
    const std::size_t nearer = gaps[1] < gaps[0] ? 1 : 0;
    passed[depth++] = {&children[1 - nearer], std::max(gaps[0], gaps[1])};
    end = &children[nearer];
    for (std::size_t byte = 0; end->children != nullptr && byte < 3 * 64; byte += 64)
      kernels::prefetch(end->children, byte);
    return true;
  }

  const Node* end;
  std::size_t depth;
  std::array<Branch, 24> passed;
};

inline double count_in(const kernels::Bounds<std::int64_t>& range) {
  double product = 1;
  for (const std::int64_t side : sides(range))
    product *= static_cast<double>(std::max<std::int64_t>(side + 1, 0));
  return product;
}

/// Calls visit(x, y, z) for the whole-number points of `range`.
template <class Visit>
[[gnu::always_inline]] inline void for_each_in(const kernels::Bounds<std::int64_t>& range,
                                               const Visit& visit) {
  if (range.low[0] > range.high[0] || range.low[1] > range.high[1]) return;
  for (std::int64_t z = range.low[2]; z <= range.high[2]; ++z) {
    for (std::int64_t y = range.low[1]; y <= range.high[1]; ++y) {
      for (std::int64_t x = range.low[0]; x <= range.high[0]; ++x) visit(x, y, z);
    }
  }
}

/// Calls visit(x, y, z) for the whole-number points of `range` on the surface of the cube of
/// half-side `shell` around zero.
template <class Visit>
void for_each_in_shell(const kernels::Bounds<std::int64_t>& range, std::int64_t shell,
                       const Visit& visit) {
  // A face at a time, each without the edges that it shares with earlier ones.
  kernels::Bounds<std::int64_t> rest = range;
  for (std::size_t c = 0; c < 3; ++c) {
    rest.low[c] = std::max(rest.low[c], -shell);
    rest.high[c] = std::min(rest.high[c], shell);
    if (rest.low[c] > rest.high[c]) return;
  }
  const auto visit_face = [&](std::size_t axis, std::int64_t side) {
    auto face = rest;
    face.low[axis] = face.high[axis] = side;
    for_each_in(face, visit);
  };
  for (std::size_t axis = 3; axis-- > 0;) {
    if (rest.low[axis] == -shell) visit_face(axis, rest.low[axis]++);
    if (rest.low[axis] <= shell && rest.high[axis] == shell) visit_face(axis, rest.high[axis]--);
    if (rest.low[axis] > rest.high[axis]) return;
  }
}

/// The last shell that holds a point of `range`.
inline std::int64_t outermost_shell(const kernels::Bounds<std::int64_t>& range) {
  return std::max(
      {-range.low[0], -range.low[1], -range.low[2], range.high[0], range.high[1], range.high[2]});
}

/// Calls search(the box as that image sees it) for each image of `root` within reach of `box`: the
/// home cell first, and then in shells of images, out to `most` reduced periods at the farthest.
template <class NodeVisitor, class Search>
void traverse_images(const Lattice& lattice, const Vec3& most, const Node& root, const Box& box,
                     NodeVisitor& visitor, const Search& search) {
  const auto try_image = [&](const Image& image) {
    const Box seen = seen_from(image, box);
    if (squared_gap(root.box, seen) > visitor.reach() * visitor.reach()) return;
    visitor.enter(image);
    search(seen);
  };
  try_image({});
  if (!lattice.is_periodic()) return;
  for (std::int64_t shell = 1;; ++shell) {
    // The box is around wrapped points, though in an oblique cell its corners may lie far outside.
    Vec3 most_in_reach = image_range(lattice, std::min(visitor.reach(), 4 * kMaxLength));
    for (std::size_t k = 0; k < 3; ++k)
      most_in_reach[k] = std::clamp(most_in_reach[k], 0.0, most[k]);
    const auto range = images_near(lattice, box, visitor.reach(), most_in_reach);
    if (visitor.reach() < 0 || shell > outermost_shell(range)) return;
    for_each_in_shell(range, shell, [&](std::int64_t a, std::int64_t b, std::int64_t c) {
      try_image(image_at(lattice,
                         {static_cast<double>(a), static_cast<double>(b), static_cast<double>(c)}));
    });
  }
}

}  // namespace nearcell
