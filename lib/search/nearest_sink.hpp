// What a nearest search is asked, and where it sends its rows.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>

#include "nearcell/shift.hpp"
#include "search/sink.hpp"

namespace nearcell {

struct NearestRules {
  /// Throws InputError if either is invalid.
  static NearestRules checked(std::int64_t k, std::optional<double> max_distance);

  std::size_t k = 1;
  double max_distance = std::numeric_limits<double>::infinity();
  bool include_self = false;
  bool vectors = false;
  /// If not null, a maximum distance for each row, which is no greater than the common one.
  const double* max_distances = nullptr;

  [[nodiscard]] double max_distance_of(std::uint32_t row) const {
    return max_distances != nullptr ? max_distances[row] : max_distance;
  }
};

/// The entries of a row, among others. It lasts only for the call.
struct NearestRow {
  std::uint32_t row;
  /// The places in the arrays below of its entries, in order.
  std::span<const std::uint32_t> places{};
  const std::uint32_t* indices = nullptr;
  const double* squared_distances = nullptr;
  const double* distances = nullptr;
  const Vec3* vectors = nullptr;          ///< If the rules ask for them.
  std::array<std::int32_t*, 3> shifts{};  ///< Null if all are zero.

  [[nodiscard]] Shift shift(std::uint32_t place) const {
    if (shifts[0] == nullptr) return {};
    return {shifts[0][place], shifts[1][place], shifts[2][place]};
  }

  /// By index, then by shift.
  [[nodiscard]] bool comes_before(std::uint32_t a, std::uint32_t b) const {
    return indices[a] != indices[b] ? indices[a] < indices[b] : shift(a) < shift(b);
  }
};

/// As Sink, a row at a time.
class NearestSink {
 public:
  virtual ~NearestSink() = default;

  [[nodiscard]] virtual Demand demand(const Scene& scene) const = 0;
  virtual void begin(const Scene& scene, Team& team) = 0;
  /// A hint that these rows are being searched.
  virtual void expect(std::span<const std::uint32_t> rows) const = 0;
  virtual void take(const NearestRow& row, Worker& worker) = 0;
  virtual void finish() = 0;
};

}  // namespace nearcell
