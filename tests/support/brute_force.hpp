// docs/results.md, restated as plainly as possible. Shares no code with the library.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <ostream>
#include <vector>

namespace nearcell::test {

using Point = std::array<double, 3>;
using Matrix = std::array<Point, 3>;

enum class Rule { kRadius, kTypes, kSum, kMax, kOwn };

/// Each is empty, or has an element for each point.
struct Labels {
  std::vector<std::int32_t> types{};
  std::vector<double> radii{};
  std::vector<std::int64_t> ids{};
  std::vector<std::array<std::int32_t, 3>> images{};
};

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

  bool half_by_id = false;  ///< Only together with `half`.
  Rule rule = Rule::kRadius;
  std::vector<double> table{};
  Labels labels{};
  Labels query_labels{};
  std::vector<std::array<std::int64_t, 2>> exclusions{};
  std::optional<std::size_t> owned{};  ///< Of the queries, if there are any.
  std::optional<std::array<std::size_t, 2>> rows{};
  std::int32_t first_number = 0;

  [[nodiscard]] std::size_t first_row() const { return rows ? (*rows)[0] : 0; }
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

/// Whether an entry of point or query i lies within its cutoff.
bool is_within(const Problem& problem, std::size_t i, const Entry& entry);

/// The k nearest entries of each row. Takes no notice of what belongs to a radius search.
Rows brute_force_nearest(const Problem& problem, std::size_t k,
                         std::optional<double> max_distance = {});

std::vector<std::int32_t> brute_force_box(const Problem& problem, const Point& low,
                                          const Point& high);

std::uint64_t count_entries(const Rows& rows);

}  // namespace nearcell::test
