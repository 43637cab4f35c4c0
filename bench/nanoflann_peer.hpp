// The yardstick: nanoflann's k-d tree, run the fastest way found. It knows no periodic cell. Its
// rows include the point itself, and radius rows are unsorted.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace nearcell::bench {

class NanoflannPeer {
 public:
  struct Job {
    int threads = 1;
    int k = 0;  ///< Besides the point itself. 0 for a radius search.
    std::size_t dimension = 3;
  };

  /// Builds the tree for the first time.
  NanoflannPeer(const std::vector<std::array<double, 3>>& points, const Job& job);
  ~NanoflannPeer();

  void build();

  // These query all points in tree order, into buffers that are reused.
  void find_within(double radius);
  void find_nearest();

  [[nodiscard]] std::span<const std::int32_t> row(std::size_t i) const;
  [[nodiscard]] std::span<const double> squared_distances(std::size_t i) const;

  /// One query: the nearest if the job has a k, and otherwise those within `radius`.
  std::span<const std::int32_t> query(const std::array<double, 3>& point, double radius);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace nearcell::bench
