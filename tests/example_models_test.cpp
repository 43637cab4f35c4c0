// The water and the dam break of docs/examples, against the textbook formulas over every pair.
#include <gtest/gtest.h>

#include "docs/examples/dam_break.hpp"
#include "docs/examples/water.hpp"

namespace nearcell::test {
namespace {

using Vectors = std::vector<Vector<double>>;

double length_of(const Vector<double>& a) { return std::sqrt(dot(a, a)); }

/// The tolerance is a fraction of the longest vector.
void expect_near_vectors(const Vectors& found, const Vectors& expected, double tolerance) {
  ASSERT_EQ(found.size(), expected.size());
  double longest = 0;
  for (const Vector<double>& a : expected) longest = std::max(longest, length_of(a));
  for (std::size_t i = 0; i < found.size(); ++i)
    ASSERT_LT(length_of(found[i] - expected[i]), tolerance * longest) << "point " << i;
}

/// Sets the forces between molecules, and returns their energy.
double water_over_all_pairs(water::Box& box) {
  using namespace water;
  double energy = 0;
  box.forces.assign(box.x.size(), {});
  for (std::size_t i = 0; i < box.x.size(); ++i) {
    for (std::size_t j = 0; j < i / 3 * 3; ++j) {
      Vector<double> d = box.x[i] - box.x[j];
      for (double& c : d.components) c -= box.side * std::round(c / box.side);
      const double r = length_of(d);
      if (r >= kCutoff) continue;
      const auto [c6, c12] = kC6AndC12[2 * box.types[i] + box.types[j]];
      const double product = kCoulomb * box.charges[i] * box.charges[j];
      for (const auto& [at, sign] : {std::array{r, 1.0}, {kCutoff, -1.0}})
        energy += sign * (product * (1 / at + kField * at * at) + c12 / std::pow(at, 12) -
                          c6 / std::pow(at, 6));
      const double push = product * (1 / (r * r) - 2 * kField * r) + 12 * c12 / std::pow(r, 13) -
                          6 * c6 / std::pow(r, 7);
      box.forces[i] += push / r * d;
      box.forces[j] -= push / r * d;
    }
  }
  return energy;
}

template <class Real>
void check_water(double tolerance) {
  water::Box box = water::lattice(6);
  water::PairForces<Real> pair_forces(box);
  for (int step = 1; step <= 60; ++step) {
    water::advance(box, pair_forces);
    if (step % 20 != 0) continue;
    pair_forces.compute(box);
    water::Box expected = box;
    const double energy = water_over_all_pairs(expected);
    expect_near_vectors(box.forces, expected.forces, tolerance);
    EXPECT_NEAR(pair_forces.energy(box), energy, 10 * tolerance * std::abs(energy));
  }
}

TEST(WaterExample, MatchesAllPairsInDouble) { check_water<double>(1e-12); }
// The Lennard-Jones force jumps at the cutoff, and rounding may put a pair on either side.
TEST(WaterExample, MatchesAllPairsInFloat) { check_water<float>(5e-5); }

TEST(WaterExample, BondedForcesAreTheGradientOfTheirEnergy) {
  water::Box box = water::lattice(1);
  box.x[1] += {0.01, -0.02, 0.005};
  water::add_bonded_forces(box);
  Vectors expected(3);
  for (std::size_t k = 0; k < 9; ++k) {
    for (const double nudge : {-1e-6, 1e-6}) {
      water::Box moved = box;
      moved.x[k / 3][k % 3] += nudge;
      expected[k / 3][k % 3] -= water::add_bonded_forces(moved) / (2 * nudge);
    }
  }
  expect_near_vectors(box.forces, expected, 1e-8);
}

/// Sets the densities and the accelerations. Returns the number of contacts with walls.
int tank_over_all_pairs(dam_break::Tank& tank) {
  using namespace dam_break;
  constexpr double kH = kSupport / 2, kNorm = 21 / (16 * std::numbers::pi * kH * kH * kH);
  const std::size_t fluid = tank.x.size();
  Vectors all = tank.x;
  all.insert(all.end(), tank.walls.begin(), tank.walls.end());
  const auto each_pair = [&](const auto& add) {
    for (std::size_t i = 0; i < fluid; ++i) {
      for (std::size_t j = 0; j < all.size(); ++j) {
        const Vector<double> away = all[i] - all[j];
        if (const double r = length_of(away); r < kSupport) add(i, j, away, r);
      }
    }
  };

  tank.density.assign(fluid, 0);
  each_pair([&](std::size_t i, std::size_t, const Vector<double>&, double r) {
    tank.density[i] += kNorm * std::pow(1 - r / kH / 2, 4) * (2 * r / kH + 1);
  });

  int contacts = 0;
  const double c = tank.sound_speed;
  tank.acceleration.assign(fluid, {});
  each_pair([&](std::size_t i, std::size_t j, const Vector<double>& away, double r) {
    double push = stress_at(tank.density[i], c);
    if (j < fluid) {
      const double mu = kH * dot(tank.v[i] - tank.v[j], away) / (r * r + 0.02);
      push += stress_at(tank.density[j], c);
      if (mu < 0) push -= kViscosity * c * mu / ((tank.density[i] + tank.density[j]) / 2);
    } else if (r < kContact) {
      tank.acceleration[i] += std::pow(c * (kContact * kContact - r * r), 2) * away;
      ++contacts;
    }
    tank.acceleration[i] += push * 5 * kNorm / (kH * kH) * std::pow(1 - r / kH / 2, 3) * away;
  });
  return contacts;
}

template <class Real>
void check_dam_break(double tolerance) {
  dam_break::Tank tank = dam_break::column(6);
  dam_break::Forces<Real> forces(tank);
  int contacts = 0;
  for (int step = 1; step <= 300; ++step) {
    dam_break::advance(tank, forces);
    if (step % 100 != 0) continue;
    forces.compute(tank);
    dam_break::Tank expected = tank;
    contacts += tank_over_all_pairs(expected);
    for (std::size_t i = 0; i < tank.x.size(); ++i)
      ASSERT_NEAR(tank.density[i], expected.density[i], tolerance) << "point " << i;
    // The pressure comes from a density's small excess over 1, which magnifies its error.
    expect_near_vectors(tank.acceleration, expected.acceleration, 200 * tolerance);
  }
  EXPECT_GT(contacts, 0);
}

TEST(DamBreakExample, MatchesAllPairsInDouble) { check_dam_break<double>(1e-13); }
TEST(DamBreakExample, MatchesAllPairsInFloat) { check_dam_break<float>(3e-6); }

}  // namespace
}  // namespace nearcell::test
