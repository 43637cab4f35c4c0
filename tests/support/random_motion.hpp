// Checks a Verlet list while a random problem moves.
#pragma once

#include <cmath>
#include <map>
#include <random>

#include "support/harness.hpp"
#include "support/random_problem.hpp"
#include "support/random_rules.hpp"

namespace nearcell::test {

/// Moves, wraps, strains and relabels a problem a little, relative to the skin.
inline void disturb(Problem& problem, double skin, std::mt19937_64& engine) {
  const auto around = [&](double most) {
    return std::uniform_real_distribution(-most, most)(engine);
  };
  const std::size_t n = problem.dimension;
  if (problem.cell && engine() % 3 == 0) {
    const std::size_t from = engine() % n;
    const std::size_t to = engine() % n;
    const double strain = around(0.04);
    for (Point& vector : *problem.cell) vector[to] += strain * vector[from];
    for (std::size_t i = 0, carried = engine() % 4; carried != 0 && i < problem.points.size(); ++i)
      problem.points[i][to] += strain * problem.points[i][from];
  }
  for (Point& p : problem.points) {
    const std::size_t k = engine() % n;
    const double jump = problem.cell && problem.periodic[k] ? std::round(around(1.6)) : 0;
    for (std::size_t c = 0; c < n; ++c)
      p[c] += around(0.1 * skin) + (jump != 0 ? jump * (*problem.cell)[k][c] : 0);
  }
  Labels& labels = problem.labels;
  if (labels.radii.empty()) return;
  labels.radii[engine() % labels.radii.size()] += valid_length(std::abs(around(0.6 * skin)));
  if (engine() % 8 == 0) labels.types[engine() % labels.types.size()] = 0;
}

/// Only if a ghost has the type and radius of its original is the image that an exclusion drops the
/// same with and without the skin.
inline void match_ghosts(Labels& labels) {
  std::map<std::int64_t, std::size_t> originals;
  for (std::size_t i = 0; i < labels.ids.size() && !labels.radii.empty(); ++i) {
    const std::size_t original = originals.try_emplace(labels.ids[i], i).first->second;
    labels.types[i] = labels.types[original];
    labels.radii[i] = labels.radii[original];
  }
}

/// The entries of `padded` that the exact list has must be just as they are there, and the others
/// must lie outside the cutoff.
inline void expect_superset(const Rows& padded, const Rows& exact, const Problem& problem) {
  Rows within_cutoff = padded;
  for (std::size_t i = 0; i < padded.size(); ++i) {
    std::erase_if(within_cutoff[i],
                  [&](const Entry& entry) { return !is_within(problem, i, entry); });
  }
  ASSERT_TRUE(same_rows(within_cutoff, exact));
}

/// Adds random rules, takes ten steps, and returns how many needed no rebuild.
inline std::uint64_t check_verlet(Problem problem, std::uint64_t seed, double skin_share,
                                  const Settings& settings) {
  problem.queries.reset();
  problem = with_random_rules(problem, seed);
  problem.rows.reset();

  const double skin = valid_length(skin_share * problem.radius);
  VerletList verlet(cutoff_of(problem), skin, options_of(problem, true), settings);
  std::mt19937_64 engine(seed);
  CsrList csr;
  for (int step = 0; step < 10 && !::testing::Test::HasFailure(); ++step) {
    SCOPED_TRACE(step);
    match_ghosts(problem.labels);
    const Space space = {options_of(problem, true).cell, options_of(problem, true).periodic};
    const Rows exact = brute_force(problem);
    if (engine() % 3 == 0) {
      verlet.update_exact(points_of(problem), space, csr);
      EXPECT_TRUE(same_rows(to_rows(csr), exact));
    } else {
      const Rows padded = to_rows(verlet.update(points_of(problem), space));
      expect_superset(padded, exact, problem);
      verlet.copy_padded(csr);
      EXPECT_TRUE(same_rows(to_rows(csr), padded));
    }
    disturb(problem, skin, engine);
  }
  return 10 - verlet.rebuilds();
}

}  // namespace nearcell::test
