#include "support/random_rules.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "support/random_problem.hpp"

namespace nearcell::test {

namespace {

class RuleMaker {
 public:
  RuleMaker(Problem& problem, std::uint64_t seed) : problem_(problem), engine_(~seed) {}

  void make() {
    const std::size_t size = problem_.points.size();
    const std::size_t asking = problem_.queries ? problem_.queries->size() : size;
    spread_ = below(4);
    if (chance(0.3)) problem_.first_number = chance(0.5) ? 1 : 1 << 30;
    if (chance(0.4)) problem_.owned = below(asking + 1);
    if (chance(0.5)) draw_ids();
    if (chance(0.8)) draw_cutoffs();
    if (chance(0.5) && size > 0 && (!problem_.queries || !problem_.labels.ids.empty()))
      draw_exclusions();
    if (chance(0.2)) {
      const std::size_t rows = problem_.owned.value_or(asking);
      const auto [begin, end] = std::minmax({below(rows + 1), below(rows + 1)});
      problem_.rows = {begin, end};
    }
  }

 private:
  double uniform() { return std::uniform_real_distribution(0.0, 1.0)(engine_); }
  bool chance(double probability) { return uniform() < probability; }
  std::size_t below(std::size_t count) { return engine_() % count; }

  /// The whole cutoff often, so that ties at the radius stay ties.
  double draw_share() {
    if (chance(0.02)) return 0;
    switch (spread_) {
      case 0:
        return chance(0.6) ? 1 : 0.5;
      case 1:
        return 0.6 + 0.4 * uniform();
      case 2:
        return chance(0.05) ? 1 : 0.01;
      default:
        return std::pow(1e-3, uniform() * (chance(0.05) ? 5 : 1));
    }
  }

  void draw_ids() {
    const std::int64_t step = chance(0.5) ? 1 : chance(0.5) ? 1024 : (std::int64_t{1} << 45) + 1;
    const std::size_t size = problem_.points.size();
    const std::size_t distinct = problem_.queries ? size : problem_.owned.value_or(size);
    const auto draw = [&](Labels& labels, std::size_t count) {
      labels.ids.resize(count);
      std::iota(labels.ids.begin(), labels.ids.end(), -3);
      std::shuffle(labels.ids.begin(), labels.ids.end(), engine_);
      for (std::size_t i = std::max<std::size_t>(distinct, 1); i < count; ++i)
        labels.ids[i] = chance(0.5) ? labels.ids[below(i)] : labels.ids[i];
      for (std::int64_t& id : labels.ids) id *= step;
    };
    draw(problem_.labels, size);
    if (problem_.queries) draw(problem_.query_labels, problem_.queries->size());
    problem_.half_by_id = size > 0 && problem_.half && chance(0.7);
    for (std::size_t i = 0, with = below(2); with != 0 && i < size; ++i)
      problem_.labels.images.push_back({0, static_cast<int>(below(3)) - 1, static_cast<int>(i)});
    if (problem_.queries && problem_.queries->empty()) problem_.labels = {};
  }

  void draw_cutoffs() {
    problem_.rule = static_cast<Rule>(1 + below(problem_.half ? 3 : 4));
    const std::size_t types = 1 + below(chance(0.7) ? 4 : 40);
    auto& table = problem_.table;
    table.resize(types * types);
    for (double& cutoff : table) cutoff = valid_length(draw_share() * problem_.radius);
    for (std::size_t k = 0; problem_.half && k < table.size(); ++k)
      table[k % types * types + k / types] = table[k];

    const double largest = problem_.radius / (problem_.rule == Rule::kSum ? 2 : 1);
    const auto draw = [&](Labels& labels, std::size_t count) {
      for (std::size_t i = 0; i < count; ++i) {
        labels.types.push_back(static_cast<std::int32_t>(below(types)));
        labels.radii.push_back(valid_length(draw_share() * largest));
      }
    };
    draw(problem_.labels, problem_.points.size());
    if (problem_.queries) draw(problem_.query_labels, problem_.queries->size());
  }

  /// Mostly pairs that are neighbours.
  void draw_exclusions() {
    const auto key = [&](const Labels& labels, std::size_t i) {
      return labels.ids.empty() ? static_cast<std::int64_t>(i) + problem_.first_number
                                : labels.ids[i];
    };
    const Rows near = brute_force(problem_);
    for (std::size_t i = 0; i < near.size(); ++i) {
      const std::int64_t own = key(problem_.queries ? problem_.query_labels : problem_.labels, i);
      for (std::size_t k = chance(0.01) ? 300 : below(4); k > 0; --k) {
        const std::size_t j = near[i].empty() || chance(0.1)
                                  ? below(problem_.points.size())
                                  : static_cast<std::size_t>(near[i][below(near[i].size())].index -
                                                             problem_.first_number);
        problem_.exclusions.push_back({own, key(problem_.labels, j)});
      }
    }
  }

  Problem& problem_;
  std::mt19937_64 engine_;
  std::size_t spread_ = 0;
};

}  // namespace

Problem with_random_rules(Problem problem, std::uint64_t seed) {
  RuleMaker(problem, seed).make();
  return problem;
}

}  // namespace nearcell::test
