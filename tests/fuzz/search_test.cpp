// The differential fuzzer: one seed chooses a kind of search, its input and the machine it runs on.
#include <gtest/gtest.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <iostream>

#include "support/random_batch.hpp"
#include "support/random_motion.hpp"
#include "support/random_queries.hpp"

namespace nearcell::test {
namespace {

class Trial {
 public:
  Trial(std::uint64_t seed, const EveryMachine& every)
      : engine_(seed), machine_(every.settings[below(every.settings.size())]) {}

  void run() {
    static constexpr std::array<std::pair<const char*, void (Trial::*)()>, 5> kKinds = {
        {{"radius", &Trial::radius},
         {"nearest", &Trial::nearest},
         {"grid", &Trial::grid},
         {"verlet", &Trial::verlet},
         {"batch", &Trial::batch}}};
    const auto [name, kind] =
        below(100) == 0 ? decltype(kKinds)::value_type{"large", &Trial::large} : kKinds[below(5)];
    SCOPED_TRACE(name + (", " + machine_.first));
    EXPECT_NO_THROW((this->*kind)());
  }

 private:
  std::size_t below(std::size_t count) { return engine_() % count; }
  double power(double low, double high) {
    return std::pow(10, std::uniform_real_distribution(low, high)(engine_));
  }
  [[nodiscard]] const Settings& settings() const { return machine_.second; }

  /// Mostly small, since brute force is quadratic. Threads start at about 2,000 points.
  std::size_t size(std::size_t most) {
    return below(below(40) == 0 ? most : below(5) == 0 ? 500 : below(3) == 0 ? 12 : 100);
  }
  Problem draw(std::size_t size) { return random_problem(engine_(), size, Draws::kExtreme); }

  /// Two problems, so that the second lands on what the first left.
  void radius() {
    Searcher searcher(settings());
    Results results;
    for (int round = 0; round < 2; ++round) {
      Problem problem = draw(size(4000));
      if (below(2) == 0) problem = with_random_rules(problem, engine_());
      expect_all_forms(searcher, results, problem, brute_force(problem));
    }
  }

  void nearest() {
    Problem problem = draw(size(3000));
    if (below(4) == 0) problem = with_random_rules(problem, engine_());
    const std::size_t k = 1 + below(below(8) != 0 ? 40 : problem.points.size() < 12 ? 5000 : 300);
    const auto most = below(3) == 0 ? std::optional(problem.radius) : std::nullopt;
    expect_nearest(settings(), problem, k, most, brute_force_nearest(problem, k, most));
  }

  void grid() {
    const std::size_t points = size(12'000);
    const Exercise exercise(engine_(), points, Draws::kExtreme);
    const Problem& problem = exercise.problem;
    Grid grid(settings());
    const double width = problem.radius * (below(3) == 0 ? power(-15, 15) : power(-1.5, 1));
    for (const auto forced : {std::optional(std::clamp(width, 1e-100, 1e100)), {}}) {
      grid.rebuild(view(problem.points, problem.dimension), exercise.grid_options(forced));
      exercise.check_single_queries(grid);
      exercise.check_batches(grid, settings());
    }
  }

  void verlet() {
    const Problem problem = draw(below(400) == 0 ? 2100 : size(1000) / 2);
    const double skin_share = below(10) == 0 ? 0 : power(below(4) == 0 ? -12 : -1.5, 0);
    check_verlet(problem, engine_(), skin_share, settings());
  }

  void batch() {
    std::vector<std::size_t> sizes(below(below(10) == 0 ? 60 : 6));
    for (std::size_t& points : sizes) points = size(1000) / 2;
    Searcher searcher(settings());
    Systems(engine_(), sizes, Draws::kExtreme).check(searcher);
  }

  /// Of many tiles. Brute force checks a sample of the rows.
  void large() {
    Problem problem = draw(10'000 + below(15'000));
    problem.queries.reset();
    const std::size_t k = 1 + below(40);
    const auto list = solve<NeighborList>(problem, false, settings());
    const Rows near = to_rows(nearcell::nearest(points_of(problem), static_cast<std::int64_t>(k),
                                                nearest_options_of(problem), settings()));
    for (std::size_t i = below(500); i < list.size(); i += 500) {
      problem.rows = {i, i + 1};
      ASSERT_TRUE(std::ranges::equal(list[i], brute_force(problem)[0], {}, {}, &Entry::index)) << i;
      ASSERT_TRUE(same_rows({near[i]}, brute_force_nearest(problem, k))) << i;
    }
  }

  std::mt19937_64 engine_;
  const std::pair<std::string, Settings>& machine_;
};

std::optional<std::uint64_t> number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text == nullptr ? std::nullopt : std::optional(std::stoull(text));
}

/// With NEARCELL_FUZZ_SEED it runs that seed, and the next ones for any NEARCELL_FUZZ_SECONDS.
TEST(FuzzSearch, AgreesWithBruteForce) {
  using Clock = std::chrono::steady_clock;
  const EveryMachine every;
  const auto chosen = number_in("NEARCELL_FUZZ_SEED");
  const auto end =
      Clock::now() + std::chrono::seconds(number_in("NEARCELL_FUZZ_SECONDS").value_or(0));
  std::uint64_t seed = chosen.value_or(0);
  do {
    // A crash or a hang must leave its seed too.
    std::cout << "seed " << seed << '\n' << std::flush;
    alarm(600);
    Trial(seed++, every).run();
  } while (!HasFailure() && (chosen ? Clock::now() < end : seed < 300));
  alarm(0);
}

// Points 1 and 2 share an id, and the nearer lies exactly at its own cutoff.
TEST(FuzzFinding, AnExclusionPassesOverAnImageThatIsNoEntry) {
  Problem problem{.points = {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}},
                  .rule = Rule::kMax,
                  .labels = {.radii = {0, 1, 3}, .ids = {5, 7, 7}},
                  .exclusions = {{5, 7}},
                  .owned = 1};
  EXPECT_EQ(count_entries(checked(problem)), 0);
  problem.inclusive = true;
  EXPECT_EQ(count_entries(checked(problem)), 1);
}

// No periods times negative components give -0, and taking that off a -0 would give +0.
TEST(FuzzFinding, WrappingKeepsTheSignOfZero) {
  const Problem problem{.points = {{0, -0.0, 0}, {0, -0.0, 0}, {50, 3, 1}},
                        .cell = Matrix{{{9, -1, 0}, {0, -9, 0}, {0, -1, 9}}},
                        .periodic = {true, true, true}};
  expect_nearest({}, problem, 2, std::nullopt, brute_force_nearest(problem, 2));
}

}  // namespace
}  // namespace nearcell::test
