// The yardstick: nanoflann's k-d tree, run the fastest way found. It knows no periodic cell.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace nearcell::bench {

class NanoflannPeer {
 public:
  NanoflannPeer(const std::vector<std::array<double, 3>>& points, int threads);
  ~NanoflannPeer();

  void build();

  /// Queries in tree order, and appends the unsorted rows to buffers that are reused.
  void search(double radius);

  /// Unsorted, and with the point itself.
  [[nodiscard]] std::span<const std::int32_t> row(std::size_t i) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace nearcell::bench
