#include "nanoflann_peer.hpp"

#include <omp.h>

#include <nanoflann.hpp>
#include <variant>

namespace nearcell::bench {

namespace {

// nanoflann fixes the names of the members of these two.
// NOLINTBEGIN(readability-identifier-naming)
struct Source {
  const std::vector<std::array<double, 3>>& points;

  [[nodiscard]] std::size_t kdtree_get_point_count() const { return points.size(); }
  [[nodiscard]] double kdtree_get_pt(std::size_t i, std::size_t axis) const {
    return points[i][axis];
  }
  template <class Box>
  bool kdtree_get_bbox(Box&) const {
    return false;
  }
};

struct Appender {
  using DistanceType = double;
  double squared_radius;
  std::vector<std::int32_t>& out;

  [[nodiscard]] double worstDist() const { return squared_radius; }
  static bool full() { return true; }
  static void sort() {}
  bool addPoint(double, std::uint32_t index) {
    out.push_back(static_cast<std::int32_t>(index));
    return true;
  }
};
// NOLINTEND(readability-identifier-naming)

template <int kDimension>
using Tree = nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Source>,
                                                 Source, kDimension>;

#if NANOFLANN_VERSION >= 0x150
const auto& tree_order(const auto& tree) { return tree.vAcc_; }
#else
const auto& tree_order(const auto& tree) { return tree.vAcc; }
#endif

}  // namespace

struct NanoflannPeer::State {
  struct alignas(128) Entries {
    std::vector<std::int32_t> indices;
  };
  struct Row {
    std::size_t start;
    std::uint32_t size;
    std::uint32_t thread;
  };

  State(const std::vector<std::array<double, 3>>& points, const Job& job)
      : source{points},
        wanted(static_cast<std::size_t>(job.k) + 1),
        entries(static_cast<std::size_t>(job.threads)),
        rows(points.size()),
        indices(wanted * points.size()),
        squared(indices.size()) {
    const nanoflann::KDTreeSingleIndexAdaptorParams leaves(job.k > 0 ? 24 : 32);
    if (job.dimension == 2) {
      trees = std::make_unique<Tree<2>>(2, source, leaves);
    } else {
      trees = std::make_unique<Tree<3>>(3, source, leaves);
    }
  }

  /// Calls search(tree, point) for every point.
  template <class Search>
  void for_all_points(const Search& search) {
    std::visit(
        [&](const auto& tree) {
          const auto& order = tree_order(*tree);
#pragma omp parallel for schedule(dynamic, 256) num_threads(entries.size())
          for (const std::size_t i : order) search(*tree, i);
        },
        trees);
  }

  void nearest(const auto& tree, const std::array<double, 3>& point, std::size_t row) {
    nanoflann::KNNResultSet<double, std::int32_t> found(wanted);
    found.init(&indices[row * wanted], &squared[row * wanted]);
    tree.findNeighbors(found, point.data(), {});
  }

  Source source;
  std::variant<std::unique_ptr<Tree<2>>, std::unique_ptr<Tree<3>>> trees;
  std::size_t wanted;
  std::vector<Entries> entries;
  std::vector<Row> rows;
  std::vector<std::int32_t> indices;
  std::vector<double> squared;
};

NanoflannPeer::NanoflannPeer(const std::vector<std::array<double, 3>>& points, const Job& job)
    : state_(std::make_unique<State>(points, job)) {}

NanoflannPeer::~NanoflannPeer() = default;

void NanoflannPeer::build() {
  std::visit([](const auto& tree) { tree->buildIndex(); }, state_->trees);
}

void NanoflannPeer::find_within(double radius) {
  State& state = *state_;
  for (auto& entries : state.entries) entries.indices.clear();
  state.for_all_points([&](const auto& tree, std::size_t i) {
    const auto thread = static_cast<std::uint32_t>(omp_get_thread_num());
    Appender found{radius * radius, state.entries[thread].indices};
    const std::size_t start = found.out.size();
    tree.findNeighbors(found, state.source.points[i].data(), {});
    state.rows[i] = {start, static_cast<std::uint32_t>(found.out.size() - start), thread};
  });
}

void NanoflannPeer::find_nearest() {
  State& state = *state_;
  state.for_all_points(
      [&](const auto& tree, std::size_t i) { state.nearest(tree, state.source.points[i], i); });
}

std::span<const double> NanoflannPeer::squared_distances(std::size_t i) const {
  return std::span(state_->squared).subspan(i * state_->wanted, state_->wanted);
}

std::span<const std::int32_t> NanoflannPeer::query(const std::array<double, 3>& point,
                                                   double radius) {
  State& state = *state_;
  const Tree<3>& tree = *std::get<1>(state.trees);
  if (state.wanted > 1) {
    state.nearest(tree, point, 0);
    return std::span(state.indices).first(state.wanted);
  }
  Appender found{radius * radius, state.entries[0].indices};
  found.out.clear();
  tree.findNeighbors(found, point.data(), {});
  return found.out;
}

std::span<const std::int32_t> NanoflannPeer::row(std::size_t i) const {
  const State::Row& row = state_->rows[i];
  return std::span(state_->entries[row.thread].indices).subspan(row.start, row.size);
}

}  // namespace nearcell::bench
