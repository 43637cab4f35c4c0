// The contract, restated as plainly as possible. Shares no code with the library.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <ostream>
#include <vector>

namespace nearcell::test {

using Point = std::array<double, 3>;
using Matrix = std::array<Point, 3>;

struct Problem {
  std::vector<Point> points{};  ///< z is ignored in 2-D.
  double radius = 0;
  std::optional<Matrix> cell{};
  std::array<bool, 3> periodic = {true, true, true};
  std::size_t dimension = 3;
  std::optional<std::vector<Point>> queries{};
  bool half = false;
  bool inclusive = false;
  bool include_self = false;
};

struct Entry {
  std::int32_t index = 0;
  std::array<std::int32_t, 3> shift{};
  double distance = 0;
  Point vector{};

  /// Compares bits, so that even the sign of a zero counts.
  friend bool operator==(const Entry& a, const Entry& b);
  friend std::ostream& operator<<(std::ostream& out, const Entry& entry);
};

using Rows = std::vector<std::vector<Entry>>;

Rows brute_force(const Problem& problem);

/// The k nearest entries of each row. Takes no notice of the radius, `half` and `inclusive`.
Rows brute_force_nearest(const Problem& problem, std::size_t k,
                         std::optional<double> max_distance = {});

std::vector<std::int32_t> brute_force_box(const Problem& problem, const Point& low,
                                          const Point& high);

std::uint64_t count_entries(const Rows& rows);

}  // namespace nearcell::test
