#include "support/brute_force.hpp"

#include <bit>
#include <cmath>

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

class Searcher {
 public:
  explicit Searcher(const Problem& problem) : problem_(problem) {
    for (std::size_t k = 0; k < problem.dimension; ++k) {
      if (problem.cell && problem.periodic[k]) vectors_[k] = (*problem.cell)[k];
    }
    for (std::size_t k = 0; k < 3; ++k) {
      gauges_[k] = fraction_gauge(vectors_, k);
      spans_[k] = problem.radius * std::sqrt(dot(gauges_[k], gauges_[k])) + 1e-4L;
    }
  }

  void add_pair(std::size_t i, std::size_t j, std::vector<Entry>& row) const {
    const Point& p = problem_.queries ? (*problem_.queries)[i] : problem_.points[i];
    const Point& q = problem_.points[j];
    const Point apart = {q[0] - p[0], q[1] - p[1], q[2] - p[2]};
    std::array<std::int32_t, 3> low{};
    std::array<std::int32_t, 3> high{};
    for (std::size_t k = 0; k < 3 && problem_.cell; ++k) {
      const long double fraction = dot(gauges_[k], {apart[0], apart[1], apart[2]});
      const auto middle = static_cast<double>(-fraction);
      low[k] = static_cast<std::int32_t>(std::ceil(middle - static_cast<double>(spans_[k])));
      high[k] = static_cast<std::int32_t>(std::floor(middle + static_cast<double>(spans_[k])));
    }
    for (std::int32_t a = low[0]; a <= high[0]; ++a) {
      for (std::int32_t b = low[1]; b <= high[1]; ++b) {
        for (std::int32_t c = low[2]; c <= high[2]; ++c) {
          if (wanted(i, j, {a, b, c})) add_image(j, apart, {a, b, c}, row);
        }
      }
    }
  }

 private:
  [[nodiscard]] bool wanted(std::size_t i, std::size_t j,
                            const std::array<std::int32_t, 3>& shift) const {
    constexpr std::array<std::int32_t, 3> kNone{};
    if (problem_.queries) return true;
    if (i == j && shift == kNone) return problem_.include_self;
    return !problem_.half || j > i || (j == i && shift > kNone);
  }

  void add_image(std::size_t j, const Point& apart, const std::array<std::int32_t, 3>& s,
                 std::vector<Entry>& row) const {
    Point d{};
    for (std::size_t x = 0; x < problem_.dimension; ++x) {
      d[x] = apart[x] + ((s[0] * vectors_[0][x] + s[1] * vectors_[1][x]) + s[2] * vectors_[2][x]);
    }
    const double squared = (d[0] * d[0] + d[1] * d[1]) + d[2] * d[2];
    const double limit = problem_.radius * problem_.radius;
    if (squared < limit || (problem_.inclusive && squared == limit)) {
      row.push_back({static_cast<std::int32_t>(j), s, std::sqrt(squared), d});
    }
  }

  const Problem& problem_;
  Matrix vectors_{};
  std::array<Wide, 3> gauges_{};
  Wide spans_{};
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
    for (std::size_t j = 0; j < problem.points.size(); ++j) searcher.add_pair(i, j, rows[i]);
  }
  return rows;
}

std::uint64_t count_entries(const Rows& rows) {
  std::uint64_t total = 0;
  for (const auto& row : rows) total += row.size();
  return total;
}

}  // namespace nearcell::test
