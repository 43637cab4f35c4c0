#include "support/brute_force.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <set>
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

using Shift = std::array<std::int32_t, 3>;

const Labels& labels_of_rows(const Problem& problem) {
  return problem.queries ? problem.query_labels : problem.labels;
}

double cutoff(const Problem& problem, std::size_t i, std::size_t j) {
  const Labels& from = labels_of_rows(problem);
  const Labels& to = problem.labels;
  const auto types = static_cast<std::int32_t>(std::sqrt(problem.table.size()));
  switch (problem.rule) {
    case Rule::kTypes:
      return problem.table[from.types[i] * types + to.types[j]];
    case Rule::kSum:
      return from.radii[i] + to.radii[j];
    case Rule::kMax:
      return std::max(from.radii[i], to.radii[j]);
    case Rule::kOwn:
      return from.radii[i];
    default:
      return problem.radius;
  }
}

/// Takes out of a full row, with its own point, what the options leave out.
class RowRules {
 public:
  explicit RowRules(const Problem& problem) : problem_(problem) {
    for (const auto [a, b] : problem.exclusions) {
      partners_[a].insert(b);
      partners_[b].insert(a);
    }
  }

  void apply(std::size_t i, std::vector<Entry>& row) {
    const std::int64_t own = key(labels_of_rows(problem_), i);
    for (const std::int64_t partner : partners_[own]) drop_nearest(i, partner, own <= partner, row);
    if (!problem_.queries) std::erase_if(row, [&](const Entry& e) { return !is_kept(i, e); });
    for (Entry& entry : row) entry.index += problem_.first_number;
  }

 private:
  [[nodiscard]] std::int64_t key(const Labels& labels, std::size_t i) const {
    return labels.ids.empty() ? static_cast<std::int64_t>(i) + problem_.first_number
                              : labels.ids[i];
  }

  [[nodiscard]] Shift whole_shift(std::size_t i, const Entry& entry) const {
    const auto& from = labels_of_rows(problem_).images;
    const auto& to = problem_.labels.images;
    Shift shift = entry.shift;
    for (std::size_t c = 0; c < 3; ++c)
      shift[c] += (to.empty() ? 0 : to[entry.index][c]) - (from.empty() ? 0 : from[i][c]);
    return shift;
  }

  void drop_nearest(std::size_t i, std::int64_t partner, bool from_lower,
                    std::vector<Entry>& row) const {
    const auto rank = [&, sign = from_lower ? 1 : -1](const Entry& e) {
      const Shift s = whole_shift(i, e);
      return std::tuple(key(problem_.labels, e.index) != partner, squared_length(e.vector),
                        sign * s[0], sign * s[1], sign * s[2], sign * e.vector[0],
                        sign * e.vector[1], sign * e.vector[2]);
    };
    const auto nearest = std::ranges::min_element(row, {}, rank);
    if (nearest != row.end() && key(problem_.labels, nearest->index) == partner) row.erase(nearest);
  }

  [[nodiscard]] bool is_kept(std::size_t i, const Entry& entry) const {
    const auto j = static_cast<std::size_t>(entry.index);
    if (i == j && entry.shift == Shift{}) return problem_.include_self;
    if (!problem_.half) return true;
    if (!problem_.half_by_id || !problem_.owned || j < *problem_.owned)
      return j > i || (j == i && entry.shift > Shift{});
    const std::int64_t a = problem_.labels.ids[i];
    const std::int64_t b = problem_.labels.ids[j];
    if (a != b) return (a < b) == ((a + b) % 2 == 0);
    if (!problem_.labels.images.empty()) return whole_shift(i, entry) > Shift{};
    const Point& d = entry.vector;
    const double largest = std::max({std::abs(d[0]), std::abs(d[1]), std::abs(d[2])});
    for (const double x : d) {
      if (std::abs(x) > largest / (1 << 20)) return x > 0;
    }
    return false;
  }

  const Problem& problem_;
  std::map<std::int64_t, std::set<std::int64_t>> partners_;
};

std::size_t end_of_rows(const Problem& problem) {
  if (problem.rows) return (*problem.rows)[1];
  return problem.owned.value_or(problem.queries ? problem.queries->size() : problem.points.size());
}

class Enumerator {
 public:
  explicit Enumerator(const Problem& problem) : problem_(problem) {
    for (std::size_t k = 0; k < problem.dimension; ++k) {
      if (problem.cell && problem.periodic[k]) vectors_[k] = (*problem.cell)[k];
    }
    for (std::size_t k = 0; k < 3; ++k) {
      gauges_[k] = fraction_gauge(vectors_, k);
      densities_[k] = static_cast<double>(std::sqrt(dot(gauges_[k], gauges_[k])));
    }
  }

  /// The entries of row i, its own point included, whose squared distance is under limit_of(j).
  template <class LimitOf>
  [[nodiscard]] std::vector<Entry> row(std::size_t i, const LimitOf& limit_of,
                                       bool inclusive) const {
    std::vector<Entry> entries;
    for (std::size_t j = 0; j < problem_.points.size(); ++j) {
      const double limit = limit_of(j);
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
    const auto under = [&](double most) {
      return row(i, [=](std::size_t) { return most; }, false);
    };
    const double density = std::ranges::max(densities_);
    if (density == 0 || problem_.points.empty()) return under(limit);
    double least = limit;
    for (std::size_t j = 0; j < problem_.points.size(); ++j)
      least = std::min(least, squared_height(i, j));
    for (double extra = 0.01 / density / density;; extra *= 3) {
      std::vector<Entry> entries = under(std::min(least + extra, limit));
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
          visit({a, b, c});
        }
      }
    }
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

bool is_within(const Problem& problem, std::size_t i, const Entry& entry) {
  const double c = cutoff(problem, i, static_cast<std::size_t>(entry.index - problem.first_number));
  const double squared = squared_length(entry.vector);
  return squared < c * c || (problem.inclusive && squared == c * c);
}

Rows brute_force(const Problem& problem) {
  const Enumerator searcher(problem);
  RowRules rules(problem);
  Rows rows;
  for (std::size_t i = problem.first_row(); i < end_of_rows(problem); ++i) {
    const auto limit = [&](std::size_t j) { return cutoff(problem, i, j) * cutoff(problem, i, j); };
    rules.apply(i, rows.emplace_back(searcher.row(i, limit, problem.inclusive)));
  }
  return rows;
}

Rows brute_force_nearest(const Problem& problem, std::size_t k,
                         std::optional<double> max_distance) {
  Problem full = problem;
  full.half = false;
  full.exclusions.clear();
  const Enumerator searcher(full);
  RowRules rules(full);
  const double most = max_distance.value_or(INFINITY);
  Rows rows;
  for (std::size_t i = problem.first_row(); i < end_of_rows(problem); ++i) {
    std::vector<Entry> all = searcher.nearest(i, k + 1, most * most);
    rules.apply(i, all);
    const auto rank = [](const Entry& e) {
      return std::tuple(squared_length(e.vector), e.index, e.shift);
    };
    std::ranges::partial_sort_copy(all, rows.emplace_back(std::min(k, all.size())), {}, rank, rank);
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
