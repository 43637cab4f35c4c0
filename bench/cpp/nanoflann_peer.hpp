// The yardstick: nanoflann's k-d tree, run the fastest way found. It knows no periodic cell. Its
// full rows include the point itself, and radius rows are unsorted.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "nearcell/lists.hpp"

namespace nearcell::bench {

using Triples = std::vector<std::array<double, 3>>;

class NanoflannPeer {
 public:
  struct Job {
    int threads = 1;
    int k = 0;  ///< Besides the point itself. 0 for a radius search.
    std::size_t dimension = 3;
    bool half = false;
    const Triples* queries = nullptr;
  };

  static std::string version();

  /// Builds the tree for the first time.
  NanoflannPeer(const Triples& points, const Job& job);
  ~NanoflannPeer();

  void build();

  // These query all points in tree order, or the queries in theirs, into buffers that are reused.
  void find_within(double radius);
  void find_nearest();

  /// Whether the last search found the same as the entries without a shift.
  [[nodiscard]] bool agrees(const NeighborList& list) const;
  /// By distance, since the peer breaks ties its own way.
  [[nodiscard]] bool agrees(const NearestList& list) const;

  /// One query: the nearest if the job has a k, and otherwise those within `radius`.
  std::span<const std::int32_t> query(const std::array<double, 3>& point, double radius);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace nearcell::bench
