#include "support/pair_probe.hpp"

#include <bit>
#include <cmath>
#include <numeric>

#include "base/hash.hpp"
#include "geometry/images.hpp"

namespace nearcell::test {

namespace {

using Candidate = Expectation::Candidate;

Space space_of(const Problem& problem) {
  const SearchOptions options = options_of(problem, false);
  return {options.cell, options.periodic};
}

/// Each point and each cell vector of the shift is rounded to half a quantum. In a cell, wrapping
/// and the formula itself also round, in double.
double rounding_bound(const Problem& problem, Precision precision, double cutoff) {
  const Lattice lattice(space_of(problem), problem.dimension);
  const Vec3 periods = lattice.max_periods(image_range(lattice, cutoff));
  const double share = precision == Precision::kFloat ? 2.4e-7 : 5e-16;
  constexpr double kSquaresToZero = 1e-160;  // Such a separation is within a cutoff of 0.
  const double in_fixed_point =
      (2 + periods[0] + periods[1] + periods[2]) * share * cutoff + kSquaresToZero;
  if (!lattice.is_periodic()) return in_fixed_point;

  double magnitude = 0;
  for (const auto& points : {problem.points, problem.queries.value_or(std::vector<Point>())}) {
    for (const Point& p : points) {
      const Vec3 fractions = lattice.fractions(p);
      for (std::size_t c = 0; c < 3; ++c) {
        double moved = 0;
        for (std::size_t k = 0; k < 3; ++k)
          moved += (std::abs(fractions[k]) + periods[k]) * std::abs(lattice.vectors()[k][c]);
        magnitude = std::max({magnitude, moved, std::abs(p[c])});
      }
    }
  }
  return in_fixed_point + 4e-15 * magnitude;
}

/// Short, so that no row's sum overflows.
std::int32_t short_hash(std::uint64_t number) {
  return static_cast<std::int32_t>(scramble(number + kGoldenStep) >> 50);
}

std::int32_t hash_of(std::int64_t i, std::int64_t j, const Point& d) {
  auto hash = static_cast<std::uint64_t>((i << 32) + j);
  for (const double x : d) hash = scramble(hash) + std::bit_cast<std::uint64_t>(x + 0.0);
  return short_hash(hash);
}

/// Those of one pair, as Findings::Tally.
[[gnu::noinline]] std::array<std::int32_t, Findings::kTallies> classify(
    const Expectation& expectation, std::size_t i, std::int32_t j, const Point& d) {
  const std::vector<Candidate>& row = expectation.rows[i];
  for (auto image = std::ranges::lower_bound(row, j, {}, &Candidate::index);
       image != row.end() && image->index == j; ++image) {
    const auto is_near = [&](std::size_t c) {
      return std::abs(d[c] - image->vector[c]) <= expectation.bound;
    };
    if (!is_near(0) || !is_near(1) || !is_near(2)) continue;
    if (!image->is_certain) return {0, 0, 1, 0};
    return {1, short_hash(static_cast<std::uint64_t>(image - row.begin())), 0, 0};
  }
  return {0, 0, 0, 1};
}

template <class Real, std::size_t kLanes>
class Probe final : public PairProbe {
 public:
  Probe(const Problem& problem, double skin, const Settings& settings)
      : loop_(cutoff_of(problem), skin,
              {.inclusive = problem.inclusive,
               .include_self = problem.include_self,
               .exclusions = Exclusions(problem.exclusions)},
              settings) {}

  Findings step(const Problem& problem, const Expectation& expectation, const Grid* grid) override {
    const std::optional<Points> queries = options_of(problem, false).queries;
    if (grid != nullptr) {
      loop_.update(*queries, *grid);
    } else if (queries) {
      loop_.update(*queries, points_of(problem), space_of(problem));
    } else {
      loop_.update(points_of(problem), space_of(problem));
    }

    const std::size_t size = problem.points.size();
    std::vector<std::int32_t> numbers(std::max(size, queries ? queries->size() : 0));
    std::ranges::iota(numbers, 0);
    const std::span own(numbers.data(), queries ? queries->size() : size);
    const std::span other(numbers.data(), size);
    auto indices = input(own, other);
    indices.has_other = queries.has_value();  // Halves the time that this takes to compile.

    const double scale = expectation.cutoff > 0 ? 1 / expectation.cutoff : 0;
    const auto function = [&](Pair<Real> pair, auto index, auto& tallies, auto& totals,
                              auto& entries, auto& asymmetry, Real& grand_total) {
      const Point d = {pair.d[0], pair.d[1], pair.d[2]};
      std::ranges::copy(classify(expectation, static_cast<std::size_t>(index.i),
                                 static_cast<std::int32_t>(index.j), d),
                        tallies.components);
      for (std::size_t c = 0; c < 3; ++c) totals[c] = static_cast<Real>(d[c] * scale);
      grand_total = totals[3] = static_cast<Real>(1 / (0.3 + pair.r2 * scale * scale));
      entries = 1;
      asymmetry = hash_of(index.i, index.j, d) - hash_of(index.j, index.i, {-d[0], -d[1], -d[2]});
    };
    // What an output held before must not show.
    const std::size_t rows = expectation.rows.size();
    Findings found{{rows, {7, 7, 7, 7}}, {rows, {7, 7, 7, 7}}, 7, 7, 7};
    loop_.run(function, indices, output(found.tallies), output(found.totals), sum(found.entries),
              sum(found.asymmetry), sum(found.grand_total));
    return found;
  }

  [[nodiscard]] std::uint64_t rebuilds() const override { return loop_.rebuilds(); }

 private:
  PairLoop<Real, kLanes> loop_;
};

template <class Real>
std::unique_ptr<PairProbe> make_probe(const Problem& problem, std::size_t lanes, double skin,
                                      const Settings& settings) {
  if (lanes == 4) return std::make_unique<Probe<Real, 4>>(problem, skin, settings);
  if (lanes == 8) return std::make_unique<Probe<Real, 8>>(problem, skin, settings);
  return std::make_unique<Probe<Real, 16>>(problem, skin, settings);
}

}  // namespace

double largest_cutoff(const Problem& problem) {
  const auto largest = [](const std::vector<double>& lengths) {
    return lengths.empty() ? 0 : std::ranges::max(lengths);
  };
  const double other = largest(problem.labels.radii);
  const double own = problem.queries ? largest(problem.query_labels.radii) : other;
  switch (problem.rule) {
    case Rule::kTypes:
      return largest(problem.table);
    case Rule::kSum:
      return own + other;
    case Rule::kMax:
      return std::max(own, other);
    case Rule::kOwn:
      return own;
    default:
      return problem.radius;
  }
}

Expectation::Expectation(const Problem& problem, Precision precision)
    : cutoff(largest_cutoff(problem)),
      bound(rounding_bound(problem, precision, cutoff)),
      epsilon(precision == Precision::kFloat ? 0x1p-23 : 0x1p-52),
      is_symmetric(!problem.queries && !problem.owned && problem.rule != Rule::kTypes &&
                   problem.rule != Rule::kOwn) {
  // Three components, and the rounding of the two squares.
  const double band = 2 * bound + 2 * epsilon * cutoff;
  Problem wide = problem;
  wide.radius += band;
  for (double& length : wide.table) length += band;
  for (Labels* labels : {&wide.labels, &wide.query_labels}) {
    for (double& radius : labels->radii) radius += problem.rule == Rule::kSum ? band / 2 : band;
  }
  for (const std::vector<Entry>& entries : brute_force(wide)) {
    std::vector<Candidate>& row = rows.emplace_back();
    for (const Entry& entry : entries) {
      const double farthest = entry.distance + band;
      row.push_back({entry.index - problem.first_number, entry.vector,
                     is_within(problem, rows.size() - 1, {entry.index, {}, farthest, {farthest}})});
    }
  }
}

::testing::AssertionResult meets(const Findings& findings, const Expectation& expectation) {
  std::int64_t entries = 0;
  long double grand_total = 0;
  for (std::size_t i = 0; i < expectation.rows.size(); ++i) {
    const std::vector<Candidate>& row = expectation.rows[i];
    std::int32_t certain = 0;
    std::int32_t hash = 0;
    Point total{};
    for (std::size_t k = 0; k < row.size(); ++k) {
      if (!row[k].is_certain) continue;
      ++certain;
      hash += short_hash(k);
      for (std::size_t c = 0; c < 3; ++c) total[c] += row[k].vector[c];
    }
    const auto [got, got_hash, doubtful, unexpected] = findings.tallies[i];
    if (got != certain || got_hash != hash || got + doubtful > std::ssize(row) || unexpected != 0) {
      return ::testing::AssertionFailure()
             << "row " << i << " has " << got << " of " << certain << " certain entries, "
             << doubtful << " of " << std::ssize(row) - certain << " doubtful ones and "
             << unexpected << " others; its hash is " << got_hash << " for " << hash;
    }
    const double tolerance =
        certain * (expectation.bound + certain * expectation.epsilon * expectation.cutoff);
    for (std::size_t c = 0; c < 3 && doubtful == 0; ++c) {
      const double added = findings.totals[i][c] * expectation.cutoff;
      if (!(std::abs(added - total[c]) <= tolerance))
        return ::testing::AssertionFailure()
               << "row " << i << " adds up to " << added << ", not " << total[c];
    }
    entries += got + doubtful;
    grand_total += findings.totals[i][3];
  }
  if (findings.entries != entries ||
      !(std::abs(findings.grand_total - grand_total) <= 1e-15 * grand_total))
    return ::testing::AssertionFailure() << "a sum is not that of the points' totals";
  if (expectation.is_symmetric && findings.asymmetry != 0)
    return ::testing::AssertionFailure() << "a separation is not opposite from the other end";
  return ::testing::AssertionSuccess();
}

std::unique_ptr<PairProbe> PairProbe::make(const Problem& problem, Precision precision,
                                           std::size_t lanes, double skin,
                                           const Settings& settings) {
  return precision == Precision::kFloat ? make_probe<float>(problem, lanes, skin, settings)
                                        : make_probe<double>(problem, lanes, skin, settings);
}

}  // namespace nearcell::test
