#include "nanoflann_peer.hpp"

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <nanoflann.hpp>
#include <variant>

namespace nearcell::bench {

namespace {

// nanoflann fixes the names of the members of these two.
// NOLINTBEGIN(readability-identifier-naming)
struct Source {
  const Triples& points;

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
  std::size_t least = 0;

  [[nodiscard]] double worstDist() const { return squared_radius; }
  static bool full() { return true; }
  static void sort() {}
  bool addPoint(double, std::uint32_t index) {
    if (index >= least) out.push_back(static_cast<std::int32_t>(index));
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

  State(const Triples& points, const Job& job)
      : job(job),
        source{points},
        queries(job.queries != nullptr ? *job.queries : points),
        wanted(static_cast<std::size_t>(job.k) + (job.queries != nullptr ? 0 : 1)),
        entries(static_cast<std::size_t>(job.threads)),
        rows(job.k > 0 ? 0 : queries.size()),
        indices(job.k > 0 ? wanted * queries.size() : 0),
        squared(indices.size()) {
    const nanoflann::KDTreeSingleIndexAdaptorParams leaves(job.k > 0 ? 24 : 32);
    if (job.dimension == 2) {
      trees = std::make_unique<Tree<2>>(2, source, leaves);
    } else {
      trees = std::make_unique<Tree<3>>(3, source, leaves);
    }
  }

  /// Calls search(tree, row) for every row.
  template <class Search>
  void for_all_rows(const Search& search) {
    std::visit(
        [&](const auto& tree) {
          const auto& order = tree_order(*tree);
          const auto search_row = [&](std::size_t k) { search(*tree, job.queries ? k : order[k]); };
          if (job.threads == 1) {
            for (std::size_t k = 0; k < queries.size(); ++k) search_row(k);
            return;
          }
#pragma omp parallel for schedule(dynamic, 256) num_threads(job.threads)
          for (std::size_t k = 0; k < queries.size(); ++k) search_row(k);
        },
        trees);
  }

  void nearest(const auto& tree, const std::array<double, 3>& point, std::size_t row) {
    nanoflann::KNNResultSet<double, std::int32_t> found(wanted);
    found.init(&indices[row * wanted], &squared[row * wanted]);
    tree.findNeighbors(found, point.data(), {});
  }

  Job job;
  Source source;
  const Triples& queries;
  std::variant<std::unique_ptr<Tree<2>>, std::unique_ptr<Tree<3>>> trees;
  std::size_t wanted;
  std::vector<Entries> entries;
  std::vector<Row> rows;
  std::vector<std::int32_t> indices;
  std::vector<double> squared;
};

NanoflannPeer::NanoflannPeer(const Triples& points, const Job& job)
    : state_(std::make_unique<State>(points, job)) {}

NanoflannPeer::~NanoflannPeer() = default;

std::string NanoflannPeer::version() { return NEARCELL_NANOFLANN_VERSION; }

void NanoflannPeer::build() {
  std::visit([](const auto& tree) { tree->buildIndex(); }, state_->trees);
}

void NanoflannPeer::find_within(double radius) {
  State& state = *state_;
  for (auto& entries : state.entries) entries.indices.clear();
  state.for_all_rows([&](const auto& tree, std::size_t i) {
    const auto thread = static_cast<std::uint32_t>(omp_get_thread_num());
    Appender found{radius * radius, state.entries[thread].indices, state.job.half ? i + 1 : 0};
    const std::size_t start = found.out.size();
    tree.findNeighbors(found, state.queries[i].data(), {});
    state.rows[i] = {start, static_cast<std::uint32_t>(found.out.size() - start), thread};
  });
}

void NanoflannPeer::find_nearest() {
  State& state = *state_;
  state.for_all_rows(
      [&](const auto& tree, std::size_t i) { state.nearest(tree, state.queries[i], i); });
}

bool NanoflannPeer::agrees(const NeighborList& list) const {
  const State& state = *state_;
  std::vector<std::int32_t> ours;
  std::vector<std::int32_t> theirs;
  for (std::size_t i = 0; i < list.size(); ++i) {
    const State::Row& row = state.rows[i];
    const std::int32_t* first = state.entries[row.thread].indices.data() + row.start;
    theirs.assign(first, first + row.size);
    if (state.job.queries == nullptr) std::erase(theirs, i);
    std::ranges::sort(theirs);
    ours.clear();
    for (std::size_t k = 0; k < list[i].size(); ++k) {
      if (list.shifts(i).size() == 0 || list.shifts(i)[k] == Shift{}) ours.push_back(list[i][k]);
    }
    if (ours != theirs) return false;
  }
  return list.size() == state.queries.size();
}

bool NanoflannPeer::agrees(const NearestList& list) const {
  const State& state = *state_;
  const auto root = [](double squared) { return std::sqrt(squared); };
  for (std::size_t i = 0; i < list.size(); ++i) {
    const auto theirs = std::span(state.squared).first((i + 1) * state.wanted).last(list.k());
    if (!std::ranges::equal(list.distances(i), theirs, {}, {}, root)) return false;
  }
  return list.size() == state.queries.size();
}

std::span<const std::int32_t> NanoflannPeer::query(const std::array<double, 3>& point,
                                                   double radius) {
  State& state = *state_;
  const Tree<3>& tree = *std::get<1>(state.trees);
  if (state.job.k > 0) {
    state.nearest(tree, point, 0);
    return std::span(state.indices).first(state.wanted);
  }
  Appender found{radius * radius, state.entries[0].indices};
  found.out.clear();
  tree.findNeighbors(found, point.data(), {});
  return found.out;
}

}  // namespace nearcell::bench
