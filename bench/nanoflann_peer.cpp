#include "nanoflann_peer.hpp"

#include <omp.h>

#include <nanoflann.hpp>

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

using Tree =
    nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Source>, Source, 3>;

constexpr std::size_t kLeafSize = 32;

#if NANOFLANN_VERSION >= 0x150
const auto& tree_order(const Tree& tree) { return tree.vAcc_; }
#else
const auto& tree_order(const Tree& tree) { return tree.vAcc; }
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

  State(const std::vector<std::array<double, 3>>& points, int threads)
      : source{points},
        tree(3, source, {kLeafSize}),
        entries(static_cast<std::size_t>(threads)),
        rows(points.size()) {}

  Source source;
  Tree tree;
  std::vector<Entries> entries;
  std::vector<Row> rows;
};

NanoflannPeer::NanoflannPeer(const std::vector<std::array<double, 3>>& points, int threads)
    : state_(std::make_unique<State>(points, threads)) {}

NanoflannPeer::~NanoflannPeer() = default;

void NanoflannPeer::build() { state_->tree.buildIndex(); }

void NanoflannPeer::search(double radius) {
  State& state = *state_;
  for (auto& entries : state.entries) entries.indices.clear();
  const auto& order = tree_order(state.tree);
#pragma omp parallel for schedule(dynamic, 256) num_threads(state.entries.size())
  for (std::size_t k = 0; k < order.size(); ++k) {  // NOLINT(modernize-loop-convert): for OpenMP.
    const auto thread = static_cast<std::uint32_t>(omp_get_thread_num());
    Appender found{radius * radius, state.entries[thread].indices};
    const std::size_t start = found.out.size();
    state.tree.findNeighbors(found, state.source.points[order[k]].data(), {});
    state.rows[order[k]] = {start, static_cast<std::uint32_t>(found.out.size() - start), thread};
  }
}

std::span<const std::int32_t> NanoflannPeer::row(std::size_t i) const {
  const State::Row& row = state_->rows[i];
  return std::span(state_->entries[row.thread].indices).subspan(row.start, row.size);
}

}  // namespace nearcell::bench
