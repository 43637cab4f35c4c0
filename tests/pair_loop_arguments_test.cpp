// Each kind of argument and element that a pass takes, against a loop over brute force's rows.
#include <gtest/gtest.h>

#include <Eigen/Core>
#include <cmath>
#include <deque>
#include <numeric>
#include <random>

#include "support/harness.hpp"

namespace nearcell::test {
namespace {

constexpr std::size_t kSize = 101;
constexpr std::size_t kTypes = 3;

/// Points on a fine lattice, so that separations and small products of them are exact
/// even in float.
Problem exact_problem(std::size_t dimension = 3, std::uint32_t seed = 1) {
  Problem problem{
      .radius = 1.5, .cell = Matrix{{{4, 0, 0}, {1, 4, 0}, {0, -1, 4}}}, .dimension = dimension};
  std::mt19937 engine(seed);
  const auto coordinate = [&] { return static_cast<double>(engine() % 64) / 8; };
  for (std::size_t i = 0; i < kSize; ++i) {
    problem.points.push_back({coordinate(), coordinate(), dimension == 3 ? coordinate() : 0});
    problem.labels.types.push_back(static_cast<std::int32_t>(engine() % kTypes));
  }
  return problem;
}

SearchOptions cell_of(const Problem& problem) { return {.cell = options_of(problem, false).cell}; }

/// Calls use(i, j, d) for each entry.
template <class Use>
void for_each_entry(const Problem& problem, const Use& use) {
  const Rows rows = brute_force(problem);
  ASSERT_GT(count_entries(rows), rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const Entry& entry : rows[i])
      use(i, static_cast<std::size_t>(entry.index), Eigen::Vector3d(entry.vector.data()));
  }
}

template <class Real>
void count_pair(Pair<Real>, Real& count) {
  count = 1;
}

template <class Real>
class PairArguments : public ::testing::Test {};

using Reals = ::testing::Types<float, double>;
TYPED_TEST_SUITE(PairArguments, Reals, );

TYPED_TEST(PairArguments, AreNumbersOfAnyTypeInAnyArray) {
  Problem problem = exact_problem();
  problem.owned = 80;
  Eigen::VectorXd charges(kSize);
  std::deque<std::int16_t> molecules;
  for (std::size_t i = 0; i < kSize; ++i) {
    charges[static_cast<Eigen::Index>(i)] = static_cast<double>(i % 7) - 2.5;
    molecules.push_back(static_cast<std::int16_t>(i % 4 - 2));
  }
  const auto charge = [&](std::size_t i) { return charges[static_cast<Eigen::Index>(i)]; };

  std::vector<float> expected_potentials(kSize, 5);
  std::vector<std::uint64_t> expected_partners(*problem.owned);
  double expected_energy = 0;
  for_each_entry(problem, [&](std::size_t i, std::size_t j, const Eigen::Vector3d& d) {
    expected_potentials[i] += static_cast<float>(charge(j) * d.squaredNorm());
    expected_partners[i] += molecules[i] < molecules[j] ? 1 : 0;
    expected_energy += charge(i) * charge(j);
  });

  PairLoop<TypeParam> loop(problem.radius, 0.3, cell_of(problem));
  loop.update(points_of(problem));
  // An output may have elements for the ghosts too, which stay as they are.
  std::vector<float> potentials(kSize, 5);
  std::vector<std::uint64_t> partners(*problem.owned, 9);
  float energy = 9;
  loop.run(
      [](auto pair, Ends<TypeParam> q, auto molecule, TypeParam& potential, auto& partner,
         auto& e) {
        potential = q.j * pair.r2;
        partner = molecule.i < molecule.j;
        e = q.i * q.j;
      },
      input(charges), input(molecules), add_to(std::span(potentials)), output(partners),
      sum(energy));
  EXPECT_EQ(potentials, expected_potentials);
  EXPECT_EQ(partners, expected_partners);
  EXPECT_EQ(energy, expected_energy);
}

TYPED_TEST(PairArguments, AreVectorsAndVirials) {
  const Problem problem = exact_problem();
  const std::vector<Point> velocities = exact_problem(3, 2).points;
  std::vector<Eigen::Vector3d> expected_torques(kSize, Eigen::Vector3d::Zero());
  std::vector<std::array<float, 6>> expected_stresses(kSize);
  Eigen::Matrix<double, 9, 1> expected_virial = Eigen::Matrix<double, 9, 1>::Zero();
  for_each_entry(problem, [&](std::size_t i, std::size_t j, const Eigen::Vector3d& d) {
    const Eigen::Vector3d v =
        Eigen::Vector3d(velocities[j].data()) - Eigen::Vector3d(velocities[i].data());
    for (int c = 0; c < 3; ++c)
      expected_torques[i][c] -=
          (d[(c + 1) % 3] * v[(c + 2) % 3] - d[(c + 2) % 3] * v[(c + 1) % 3]) / 2;
    for (int c = 0; c < 6; ++c) expected_stresses[i][c] += static_cast<float>(d[c / 3] * v[c % 3]);
    for (int c = 0; c < 9; ++c) expected_virial[c] += d[c / 3] * v[c % 3];
  });

  PairLoop<TypeParam> loop(problem.radius, 0.3, cell_of(problem));
  loop.update(points_of(problem));
  std::vector<Eigen::Vector3d> torques(kSize, Eigen::Vector3d::Ones());
  std::vector<std::array<float, 6>> stresses(kSize);
  Eigen::Matrix<double, 9, 1> virial;
  loop.run(
      [](auto pair, auto velocity, auto& torque, auto& stress, auto& w) {
        const Vector<TypeParam> v = velocity.j - velocity.i;
        torque = -cross(pair.d, v) / 2;
        for (std::size_t c = 0; c < 6; ++c) stress[c] = pair.d[c / 3] * v[c % 3];
        for (std::size_t c = 0; c < 9; ++c) w[c] = pair.d[c / 3] * v[c % 3];
      },
      input(std::span(velocities)), output(torques), output(stresses), sum(virial));
  EXPECT_TRUE(torques == expected_torques);
  EXPECT_EQ(stresses, expected_stresses);
  EXPECT_TRUE(virial == expected_virial);
}

TYPED_TEST(PairArguments, AreTablesAndTwoVectorsWithASecondSet) {
  Problem problem = exact_problem(2);
  const Problem own = exact_problem(2, 2);
  problem.queries.emplace(own.points.begin(), own.points.begin() + 37);
  problem.query_labels.types.assign(own.labels.types.begin(), own.labels.types.begin() + 37);
  std::vector<Eigen::Vector2f> velocities;
  for (std::size_t i = 0; i < 37; ++i) velocities.emplace_back(i % 3, i % 5);
  std::vector<std::array<double, 2>> wall_velocities;
  for (const Point& p : own.points) wall_velocities.push_back({p[0], p[1]});
  std::vector<std::array<double, 2>> parameters;
  for (std::size_t k = 0; k < kTypes * kTypes; ++k) parameters.push_back({1.0 * k, 3.0 - k});

  std::vector<std::array<double, 2>> expected(37);
  for_each_entry(problem, [&](std::size_t i, std::size_t j, const Eigen::Vector3d& d) {
    const std::size_t k = problem.query_labels.types[i] * kTypes + problem.labels.types[j];
    for (int c = 0; c < 2; ++c) {
      expected[i][c] += parameters[k][0] * d[c] + parameters[k][1] * velocities[i][c] +
                        static_cast<double>(k % 2) * wall_velocities[j][c];
    }
  });

  PairLoop<TypeParam, 16> loop(problem.radius, 0, cell_of(problem));
  loop.update(*options_of(problem, false).queries, points_of(problem));
  std::vector<std::array<double, 2>> forces(37);
  double across = 1;
  loop.run(
      [](auto pair, auto v, auto parameter, auto is_odd, auto& force, auto& z) {
        force = parameter[0] * pair.d + parameter[1] * v.i + static_cast<TypeParam>(is_odd) * v.j;
        z = std::abs(pair.d[2]) + std::abs(v.i[2]) + std::abs(v.j[2]);
      },
      input(velocities, wall_velocities), by_type_pair(parameters),
      by_type_pair(std::array{0, 1, 0, 1, 0, 1, 0, 1, 0}), output(forces), sum(across));
  EXPECT_EQ(forces, expected);
  EXPECT_EQ(across, 0);
}

TYPED_TEST(PairArguments, PassOnResultsAndDropWhatOtherLanesGive) {
  Problem problem = exact_problem();
  for (std::int64_t i = 1; i < 60; ++i) problem.exclusions.push_back({i / 8, i + 8});
  PairLoop<TypeParam> loop(problem.radius, 1, options_of(problem, false));
  loop.update(points_of(problem));
  std::vector<double> densities(kSize);
  loop.run(count_pair<TypeParam>, output(densities));

  problem.radius = 1;
  std::vector<double> expected(kSize);
  for_each_entry(problem,
                 [&](std::size_t i, std::size_t j, const auto&) { expected[i] += densities[j]; });
  std::vector<double> smoothed(kSize);
  double total = 0;
  // This function cannot be copied, and gives NaN for the point itself and beyond the cutoff.
  const auto smooth = [nan = std::make_unique<TypeParam>(NAN)](auto pair, auto density, auto& out,
                                                               auto& all) {
    all = out = pair.r2 > 0 && pair.r2 < 1 ? density.j : *nan;
  };
  loop.run(1, smooth, input(densities), output(smoothed), sum(total));
  EXPECT_EQ(smoothed, expected);
  EXPECT_EQ(total, std::accumulate(expected.begin(), expected.end(), 0.0));

  // But a NaN from a pair that counts must show.
  loop.run(smooth, input(densities), output(smoothed), sum(total));
  EXPECT_TRUE(std::isnan(total));
}

TYPED_TEST(PairArguments, IncludeACutoffThatNarrowsAnyRule) {
  Problem problem = exact_problem();
  problem.inclusive = true;
  problem.table = {1, 1.5, 0, 0.5, 2, 1.25, 1.5, 1.5, 0.75};
  for (const std::int32_t type : problem.labels.types) problem.labels.radii.push_back(0.5 * type);
  for (const Rule rule : {Rule::kTypes, Rule::kSum, Rule::kMax, Rule::kOwn}) {
    problem.rule = rule;
    PairLoop<TypeParam> loop(cutoff_of(problem), 0.3, options_of(problem, false));
    loop.update(points_of(problem));
    for (const double cutoff : {0.0, 0.75, 1e100}) {
      std::vector<double> expected(kSize);
      for_each_entry(problem, [&](std::size_t i, std::size_t, const Eigen::Vector3d& d) {
        expected[i] += d.squaredNorm() <= cutoff * cutoff ? 1 : 0;
      });
      std::vector<double> counts(kSize);
      loop.run(cutoff, count_pair<TypeParam>, output(counts));
      EXPECT_EQ(counts, expected) << "rule " << static_cast<int>(rule) << ", cutoff " << cutoff;
    }
  }
}

TEST(PairLoop, CallsABodyOnceForEachIndex) {
  ThreadExecutor executor(3);
  PairLoop<double> loop(1, 0, {}, {.executor = &executor});
  for (const std::size_t size : {0, 1, 50'001}) {
    std::vector<int> calls(size);
    loop.for_each(size, [&](std::size_t i) { ++calls[i]; });
    EXPECT_EQ(calls, std::vector(size, 1));
  }
  EXPECT_GT(executor.loops(), 0);
}

}  // namespace
}  // namespace nearcell::test
