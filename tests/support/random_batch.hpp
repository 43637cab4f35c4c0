// Checks a batch of random problems.
#pragma once

#include <random>
#include <vector>

#include "support/harness.hpp"
#include "support/random_problem.hpp"

namespace nearcell::test {

/// Random systems that share their options, as one batch and as the rows that it must give.
class Systems {
 public:
  Systems(std::uint64_t seed, const std::vector<std::size_t>& sizes, Draws draws = Draws::kUsual) {
    std::mt19937_64 engine(seed);
    all_ = {.radius = 1.3, .dimension = seed % 3 == 0 ? 2U : 3U, .half = seed % 4 == 1};
    if (seed % 4 == 2) all_.queries.emplace();
    if (seed % 2 == 1) all_.rule = Rule::kMax;
    for (const std::size_t size : sizes) {
      Problem system;
      do {
        system = random_problem(engine(), size, draws);
      } while (system.dimension != all_.dimension || system.radius > 10 || system.radius < 0.3);
      add(system, engine);
    }
  }

  void check(Searcher& searcher) const {
    const Batch batch = {points_of(all_), offsets_, cells_, periodic_,
                         all_.queries ? std::span(query_offsets_) : Batch().query_systems};
    CsrList list;
    searcher.within(batch, cutoff_of(all_), options_of(all_, true), list);
    EXPECT_TRUE(same_rows(to_rows(list), within_));
    NearestList near;
    searcher.nearest(batch, 3, nearest_options_of(all_, 4), near);
    EXPECT_TRUE(same_rows(to_rows(near), nearest_));
  }

 private:
  void add(const Problem& drawn, std::mt19937_64& engine) {
    Problem system = {.points = drawn.points,
                      .radius = all_.radius,
                      .cell = drawn.cell.value_or(Matrix{}),
                      .periodic = drawn.cell ? drawn.periodic : std::array<bool, 3>{},
                      .dimension = all_.dimension,
                      .half = all_.half,
                      .rule = all_.rule,
                      .first_number = static_cast<std::int32_t>(all_.points.size())};
    if (all_.queries) system.queries = drawn.queries.value_or(drawn.points);
    for (std::size_t i = 0; i < system.points.size(); ++i)
      system.labels.radii.push_back(engine() % 2 == 0 ? 1.3 : 0.2);
    const auto append = [](auto& to, const auto& more) {
      to.insert(to.end(), more.begin(), more.end());
    };
    append(within_, brute_force(system));
    append(nearest_, brute_force_nearest(system, 3, 4));
    append(all_.points, system.points);
    append(all_.labels.radii, system.labels.radii);
    if (all_.queries) append(*all_.queries, *system.queries);
    offsets_.push_back(std::ssize(all_.points));
    query_offsets_.push_back(std::ssize(within_));
    cells_.push_back(*options_of(system, false).cell);
    periodic_.push_back(*options_of(system, false).periodic);
  }

  Problem all_;
  std::vector<std::int64_t> offsets_ = {0};
  std::vector<std::int64_t> query_offsets_ = {0};
  std::vector<Cell> cells_;
  std::vector<Periodic> periodic_;
  Rows within_;
  Rows nearest_;
};

}  // namespace nearcell::test
