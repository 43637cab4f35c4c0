#include "index/index.hpp"

#include <algorithm>
#include <numeric>

namespace nearcell {

namespace {

/// Stably reorders a leaf so that the points of each cell follow one another. They often do
/// already.
void group_by_cell(const CellGrid& grid, const kernels::Columns<double>& points,
                   std::uint32_t* order) {
  std::array<Vec3, LoadedPoints::kCapacity> cells;
  std::array<std::uint16_t, LoadedPoints::kCapacity> group_of;
  std::size_t groups = 0;
  bool grouped = true;
  for (std::size_t k = 0; k < points.size; ++k) {
    cells[groups] = grid.cell_of({points.axis[0][k], points.axis[1][k], points.axis[2][k]});
    const bool as_before = k > 0 && cells[groups] == cells[group_of[k - 1]];
    const auto group =
        as_before
            ? group_of[k - 1]
            : static_cast<std::size_t>(std::ranges::find(cells, cells[groups]) - cells.begin());
    grouped &= as_before || group == groups;
    groups = std::max(groups, group + 1);
    group_of[k] = static_cast<std::uint16_t>(group);
  }
  if (grouped) return;

  std::array<std::uint16_t, LoadedPoints::kCapacity> next;
  std::fill_n(next.begin(), groups, 0);
  for (std::size_t k = 0; k < points.size; ++k) ++next[group_of[k]];
  std::exclusive_scan(next.begin(), next.begin() + groups, next.begin(), std::uint16_t{0});
  for (std::size_t k = 0; k < points.size; ++k) group_of[k] = next[group_of[k]]++;
  const auto reorder = [&]<class T>(T* values) {
    std::array<T, LoadedPoints::kCapacity> copy;
    std::copy_n(values, points.size, copy.begin());
    for (std::size_t k = 0; k < points.size; ++k) values[group_of[k]] = copy[k];
  };
  reorder(order);
  for (double* values : points.axis) reorder(values);
}

}  // namespace

void Index::build(const Points& points, const SetName& name, const Lattice& lattice,
                  const Layout& layout, const kernels::Kernels& kernels, Team& team) {
  root_ = {};
  class_count_ = skipped_ = 0;
  drift_ = {};
  lattice_ = lattice;
  layout_ = layout;
  points_.reset(points, name, lattice_, kernels, team);
  points_.skip_invalid = layout.skip_invalid;
  size_as_built_ = points.size();
  if (points.size() == 0) return;
  root_ = add_points(0, nodes_, kernels, team);
  if (empty()) return;
  if (class_count_ <= 1) classes_[0] = {&root_, class_count_ == 0 ? 0 : classes_[0].number};
  class_count_ = std::max<std::size_t>(class_count_, 1);
}

void Index::extend(const Points& all, const SetName& name, const kernels::Kernels& kernels,
                   Team& team) {
  const std::size_t first = size();
  points_.reset(all, name, lattice_, kernels, team, first);
  if (all.size() == first) return;
  halves_ = {root_, add_points(first, added_nodes_, kernels, team)};
  if (empty()) {
    root_ = halves_[1];
    classes_[class_count_++] = {&root_, 0};
    return;
  }
  root_ = {{}, halves_[0].begin, halves_[1].end, false, halves_.data()};
  root_.box = enclosing(halves_[0].box, halves_[1].box);
  classes_ = {{{&halves_[0], 0}, {&halves_[1], 0}}};
  class_count_ = 2;
}

/// Checks and sorts the points from `first` on, and returns their tree.
Node Index::add_points(std::size_t first, Pool& nodes, const kernels::Kernels& kernels,
                       Team& team) {
  const std::size_t size = points_.size();
  std::fill_n(order_.grow(size + kernels::kPadding, first) + size, kernels::kPadding, 0);
  for (auto& axis : axes_)
    std::fill_n(axis.grow(size + kernels::kPadding, first) + size, kernels::kPadding, 0);

  Node root = {
      {}, static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(size), false, nullptr};
  if (root.size() > layout_.leaf_capacity || has_groups(root)) {
    sort(root, nodes, kernels, team);
  } else {
    team.for_each(1, [&](std::size_t, const Worker& worker) {
      LoadedPoints loaded;
      points_.check_and_load(first, root.size(), loaded, worker);
      std::iota(order_.data() + first, order_.data() + size, root.begin);
      store(root, loaded, kernels);
    });
  }
  drift_.include(points_.drift());
  any_wrapped_ = drift_.reduced_periods != Vec3{};
  return root;
}

void Index::sort(Node& root, Pool& nodes, const kernels::Kernels& kernels, Team& team) {
  nodes.reset(team.size());
  const MortonSort::Job job = {
      points_, layout_.leaf_capacity, layout_.cells, &root, order_.data(), nodes, kernels, team};
  if (has_groups(root)) {
    sort_groups(job);
  } else {
    sort_.run(job, false);
  }
  nodes.add_spare();
  if (root.size() == 0) return;
  any_wrapped_ = points_.drift().reduced_periods != Vec3{};

  const std::size_t most = team.task_size(root.size(), 4, kMaxLeaf);
  const auto subtrees = list_cut(root, most, subtrees_);
  team.for_each(subtrees.size(), [&](std::size_t k, Worker&) { fill(*subtrees[k], kernels); });
  join_top(root, most);
}

/// Puts the skipped points first, and then one class after another. The top of the tree is a chain,
/// with one class hanging from each link.
void Index::sort_groups(MortonSort::Job job) {
  points_.check_all(job.team, [](std::size_t, LoadedPoints&) {});
  const auto group_of = [&, classes = layout_.classes](std::size_t i) {
    return points_.is_skipped(i) ? 0 : 1 + (classes != nullptr ? classes[i] : 0);
  };
  const auto starts = counting_sort(
                          job.root->size(), 1 + kClasses, group_of,
                          [order = job.order](std::size_t i, std::size_t to) {
                            order[to] = static_cast<std::uint32_t>(i);
                          },
                          group_counters_, job.team)
                          .subspan(1);
  skipped_ = job.root->begin = starts[0];
  const std::size_t total = job.root->size();
  Node* rest = job.root;
  for (std::size_t c = 0; c < kClasses; ++c) {
    if (starts[c] == starts[c + 1]) continue;
    job.root = rest;
    if (starts[c + 1] != rest->end) {
      split(*rest, starts[c + 1], job.nodes, 0);
      job.root = &rest->children[0];
      rest = &rest->children[1];
    }
    // A class's leaves should cover no more space than they would with all the points in one.
    job.leaf_capacity = std::min(kMaxLeaf * job.root->size() / total + 1, layout_.leaf_capacity);
    if (job.root->size() > job.leaf_capacity) sort_.run(job, true);
    classes_[class_count_++] = {job.root, c};
  }
}

void Index::fill(Node& node, const kernels::Kernels& kernels) {
  if (node.children == nullptr) return fill_leaf(node, kernels);
  fill(node.children[0], kernels);
  fill(node.children[1], kernels);
  join(node);
}

// Not inlined, because the tree can be deep and loaded points in each frame would overflow the
// stack.
[[gnu::noinline]] void Index::fill_leaf(Node& leaf, const kernels::Kernels& kernels) {
  LoadedPoints loaded;
  points_.read({&order_[leaf.begin], leaf.size()}, loaded);
  if (any_wrapped_) loaded.wrap(lattice_, kernels);
  store(leaf, loaded, kernels);
}

void Index::store(Node& leaf, LoadedPoints& loaded, const kernels::Kernels& kernels) {
  const auto columns = loaded.columns();
  leaf.box = kernels.bounds(columns);
  if (layout_.cells &&
      layout_.cells->cell_of(leaf.box.low) != layout_.cells->cell_of(leaf.box.high)) {
    group_by_cell(*layout_.cells, columns, &order_[leaf.begin]);
  }
  for (std::size_t c = 0; c < 3; ++c)
    std::copy_n(columns.axis[c], columns.size, &axes_[c][leaf.begin]);
  bool duplicates = leaf.box.low == leaf.box.high;
  for (std::size_t k = leaf.begin + 1; duplicates && k < leaf.end; ++k)
    duplicates = same_point(leaf.begin, k);
  leaf.duplicates = duplicates;
}

void Index::join(Node& node) const {
  const Node& first = node.children[0];
  const Node& second = node.children[1];
  node.box = enclosing(first.box, second.box);
  node.duplicates = first.duplicates && second.duplicates && same_point(first.begin, second.begin);
}

/// Joins the nodes above those of cut(node, most).
void Index::join_top(Node& node, std::size_t most) const {
  if (node.size() <= most || node.children == nullptr) return;
  join_top(node.children[0], most);
  join_top(node.children[1], most);
  join(node);
}

bool Index::same_point(std::size_t position, std::size_t other) const {
  return points_.originals()[order_[position]] == points_.originals()[order_[other]];
}

}  // namespace nearcell
