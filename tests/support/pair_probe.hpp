// Runs a Problem through a pair loop, and holds each pair that contributes against brute force.
#pragma once

#include <memory>

#include "support/harness.hpp"

namespace nearcell::test {

enum class Precision { kFloat, kDouble };

/// The c of the documented bound.
double largest_cutoff(const Problem& problem);

/// The entries that a pair loop may or must find, given the documented bound on its rounding.
struct Expectation {
  Expectation(const Problem& problem, Precision precision);

  struct Candidate {
    std::int32_t index;  ///< From 0.
    Point vector;
    bool is_certain;  ///< Otherwise it is within the bound of the cutoff.
  };

  std::vector<std::vector<Candidate>> rows;
  double cutoff;
  double bound;    ///< Of each component of a separation.
  double epsilon;  ///< Of the precision.
  bool is_symmetric;
};

/// What one pass gave.
struct Findings {
  enum Tally { kCertain, kHashOfCertain, kDoubtful, kUnexpected, kTallies };

  bool operator==(const Findings&) const = default;

  std::vector<std::array<std::int32_t, kTallies>> tallies;
  /// The sum of a row's separations, then that of terms whose order matters, both over the cutoff.
  std::vector<std::array<double, 4>> totals;
  std::int64_t entries = 0;
  std::int64_t asymmetry = 0;  ///< Hashes, which cancel between opposite separations.
  double grand_total = 0;      ///< Of the terms whose order matters.
};

::testing::AssertionResult meets(const Findings& findings, const Expectation& expectation);

/// A PairLoop of any precision and width, so that those are compiled only once.
class PairProbe {
 public:
  static std::unique_ptr<PairProbe> make(const Problem& problem, Precision precision,
                                         std::size_t lanes, double skin,
                                         const Settings& settings = {});
  virtual ~PairProbe() = default;

  /// The problem's queries are the loop's points, and its points then the second set, for which
  /// `grid` can stand in.
  virtual Findings step(const Problem& problem, const Expectation& expectation,
                        const Grid* grid = nullptr) = 0;
  [[nodiscard]] virtual std::uint64_t rebuilds() const = 0;
};

}  // namespace nearcell::test
