#include "support/brute_force.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

namespace nearcell::test {

namespace {

using Wide = std::array<long double, 3>;

long double dot(const Wide& a, const Wide& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

/// `v` without its part along `unit`, where that is a unit vector or zero.
Wide reject(const Wide& v, const Wide& unit) {
  const long double along = dot(v, unit);
  return {v[0] - along * unit[0], v[1] - along * unit[1], v[2] - along * unit[2]};
}

Wide divide(const Wide& v, long double by) {
  return by == 0 ? Wide{} : Wide{v[0] / by, v[1] / by, v[2] / by};
}

Wide normalized(const Wide& v) { return divide(v, std::sqrt(dot(v, v))); }

/// The vector whose dot product with a point is the point's fraction along lattice vector k.
Wide fraction_gauge(const Matrix& vectors, std::size_t k) {
  const auto row = [&](std::size_t r) {
    return Wide{vectors[r % 3][0], vectors[r % 3][1], vectors[r % 3][2]};
  };
  const Wide first = normalized(row(k + 1));
  const Wide second = normalized(reject(row(k + 2), first));
  const Wide height = reject(reject(row(k), first), second);
  return divide(height, dot(height, height));
}

double squared_length(const Point& d) { return (d[0] * d[0] + d[1] * d[1]) + d[2] * d[2]; }

class Searcher {
 public:
  explicit Searcher(const Problem& problem) : problem_(problem) {
    for (std::size_t k = 0; k < problem.dimension; ++k) {
      if (problem.cell && problem.periodic[k]) vectors_[k] = (*problem.cell)[k];
    }
    for (std::size_t k = 0; k < 3; ++k) {
      gauges_[k] = fraction_gauge(vectors_, k);
      densities_[k] = static_cast<double>(std::sqrt(dot(gauges_[k], gauges_[k])));
    }
  }

  /// The entries of row i whose squared distance is under `limit`.
  [[nodiscard]] std::vector<Entry> row(std::size_t i, double limit, bool inclusive) const {
    std::vector<Entry> entries;
    for (std::size_t j = 0; j < problem_.points.size(); ++j) {
      for_each_image(i, j, limit, [&](const std::array<std::int32_t, 3>& shift) {
        const Point d = vector(i, j, shift);
        const double squared = squared_length(d);
        if (squared < limit || (inclusive && squared == limit)) {
          entries.push_back({static_cast<std::int32_t>(j), shift, std::sqrt(squared), d});
        }
      });
    }
    return entries;
  }

  /// Widens the search until it has k entries.
  [[nodiscard]] std::vector<Entry> nearest(std::size_t i, std::size_t k, double limit) const {
    const double density = std::ranges::max(densities_);
    if (density == 0 || problem_.points.empty()) return row(i, limit, false);
    double least = limit;
    for (std::size_t j = 0; j < problem_.points.size(); ++j)
      least = std::min(least, squared_height(i, j));
    for (double extra = 0.01 / density / density;; extra *= 3) {
      std::vector<Entry> entries = row(i, std::min(least + extra, limit), false);
      if (entries.size() >= k || least + extra >= limit) return entries;
    }
  }

 private:
  [[nodiscard]] Point apart(std::size_t i, std::size_t j) const {
    const Point& p = problem_.queries ? (*problem_.queries)[i] : problem_.points[i];
    const Point& q = problem_.points[j];
    return {q[0] - p[0], q[1] - p[1], problem_.dimension == 2 ? 0 : q[2] - p[2]};
  }

  /// What no shift can take off the squared distance.
  [[nodiscard]] double squared_height(std::size_t i, std::size_t j) const {
    const Point d = apart(i, j);
    Wide rest = {d[0], d[1], d[2]};
    for (std::size_t k = 0; k < 3; ++k) {
      const long double fraction = dot(gauges_[k], {d[0], d[1], d[2]});
      for (std::size_t x = 0; x < 3; ++x) rest[x] -= fraction * vectors_[k][x];
    }
    return static_cast<double>(dot(rest, rest));
  }

  /// Visits a box of shifts that is sure to hold all within `limit`.
  template <class Visit>
  void for_each_image(std::size_t i, std::size_t j, double limit, const Visit& visit) const {
    std::array<std::int32_t, 3> low{};
    std::array<std::int32_t, 3> high{};
    if (densities_ != Point{}) {
      const Point d = apart(i, j);
      const bool fully_periodic = std::ranges::count(densities_, 0.0) == 0;
      const double along = std::sqrt(
          std::max(limit * (1 + 1e-14) - (fully_periodic ? 0 : squared_height(i, j)), 0.0));
      for (std::size_t k = 0; k < 3; ++k) {
        const auto middle = static_cast<double>(-dot(gauges_[k], {d[0], d[1], d[2]}));
        const double span = along * densities_[k] + 1e-3;
        low[k] = static_cast<std::int32_t>(std::ceil(middle - span));
        high[k] = static_cast<std::int32_t>(std::floor(middle + span));
      }
    }
    for (std::int32_t a = low[0]; a <= high[0]; ++a) {
      for (std::int32_t b = low[1]; b <= high[1]; ++b) {
        for (std::int32_t c = low[2]; c <= high[2]; ++c) {
          if (wanted(i, j, {a, b, c})) visit({a, b, c});
        }
      }
    }
  }

  [[nodiscard]] bool wanted(std::size_t i, std::size_t j,
                            const std::array<std::int32_t, 3>& shift) const {
    constexpr std::array<std::int32_t, 3> kNone{};
    if (problem_.queries) return true;
    if (i == j && shift == kNone) return problem_.include_self;
    return !problem_.half || j > i || (j == i && shift > kNone);
  }

  [[nodiscard]] Point vector(std::size_t i, std::size_t j,
                             const std::array<std::int32_t, 3>& s) const {
    Point d = apart(i, j);
    for (std::size_t x = 0; x < problem_.dimension; ++x) {
      d[x] += (s[0] * vectors_[0][x] + s[1] * vectors_[1][x]) + s[2] * vectors_[2][x];
    }
    return d;
  }

  const Problem& problem_;
  Matrix vectors_{};
  std::array<Wide, 3> gauges_{};
  Point densities_{};
};

}  // namespace

bool operator==(const Entry& a, const Entry& b) {
  using Bits = std::array<std::uint64_t, 3>;
  return a.index == b.index && a.shift == b.shift &&
         std::bit_cast<std::uint64_t>(a.distance) == std::bit_cast<std::uint64_t>(b.distance) &&
         std::bit_cast<Bits>(a.vector) == std::bit_cast<Bits>(b.vector);
}

std::ostream& operator<<(std::ostream& out, const Entry& entry) {
  out.precision(17);
  return out << "j=" << entry.index << " S=(" << entry.shift[0] << "," << entry.shift[1] << ","
             << entry.shift[2] << ") d=" << entry.distance << " D=(" << entry.vector[0] << ","
             << entry.vector[1] << "," << entry.vector[2] << ")";
}

Rows brute_force(const Problem& problem) {
  const Searcher searcher(problem);
  Rows rows(problem.queries ? problem.queries->size() : problem.points.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i] = searcher.row(i, problem.radius * problem.radius, problem.inclusive);
  }
  return rows;
}

Rows brute_force_nearest(const Problem& problem, std::size_t k,
                         std::optional<double> max_distance) {
  Problem full = problem;
  full.half = false;
  const Searcher searcher(full);
  const double most = max_distance.value_or(INFINITY);
  Rows rows(problem.queries ? problem.queries->size() : problem.points.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::vector<Entry> all = searcher.nearest(i, k, most * most);
    rows[i].resize(std::min(k, all.size()));
    const auto rank = [](const Entry& e) {
      return std::tuple(squared_length(e.vector), e.index, e.shift);
    };
    std::ranges::partial_sort_copy(all, rows[i], {}, rank, rank);
  }
  return rows;
}

std::vector<std::int32_t> brute_force_box(const Problem& problem, const Point& low,
                                          const Point& high) {
  std::vector<std::int32_t> inside;
  for (std::size_t j = 0; j < problem.points.size(); ++j) {
    const Point& p = problem.points[j];
    bool all = true;
    for (std::size_t x = 0; x < problem.dimension; ++x)
      all = all && low[x] <= p[x] && p[x] <= high[x];
    if (all) inside.push_back(static_cast<std::int32_t>(j));
  }
  return inside;
}

std::uint64_t count_entries(const Rows& rows) {
  std::uint64_t total = 0;
  for (const auto& row : rows) total += row.size();
  return total;
}

}  // namespace nearcell::test
