// Runs the molecular-dynamics example. Its motion is chaotic, so a bit that differs at any step
// shows in what it prints.
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

#include "base/message.hpp"
#include "nearcell/settings.hpp"
#include "nearcell/vector.hpp"

namespace nearcell::test {
namespace {

/// The example fails unless it conserves energy.
std::string trajectory(int threads, std::string_view executor, std::string_view simd,
                       double skin = 0.3) {
  const std::string command =
      message("'", NEARCELL_MD_EXAMPLE, "' ", threads, " ", executor, " ", simd, " ", skin);
  FILE* pipe = popen(command.c_str(), "r");
  std::array<char, 4096> text{};
  const std::size_t size = std::fread(text.data(), 1, text.size(), pipe);
  EXPECT_EQ(pclose(pipe), 0) << command;
  return {text.data(), size};
}

TEST(Trajectory, ConservesEnergyAndIsTheSameOnEveryMachine) {
  const std::string expected = trajectory(1, "serial", "portable");
  EXPECT_NE(expected.find("step 1000"), std::string::npos) << expected;
  for (const std::string_view simd : simd_names()) {
    if (simd == "portable") continue;
    EXPECT_EQ(trajectory(1, "serial", simd), expected) << simd;
  }
  for (const std::string_view executor : executor_names()) {
    if (executor == "serial") continue;
    for (const int threads : {2, 7})
      EXPECT_EQ(trajectory(threads, executor, simd_names()[0]), expected) << executor << threads;
  }
  EXPECT_EQ(trajectory(1, "serial", simd_names()[0], 0.7), expected) << "another skin";
}

/// The example's crystal, by velocity Verlet over every pair.
class AllPairsMelt {
 public:
  AllPairsMelt() {
    std::mt19937 random(1);
    const auto draw = [&] { return 4.2 * (std::ldexp(random(), -32) - 0.5); };
    for (int site = 0; site < kRow * kRow * kRow; ++site) {
      const int a = site % kRow, b = site / kRow % kRow, c = site / kRow / kRow;
      if ((a + b + c) % 2 != 0) continue;
      x_.push_back({a * kSide / kRow, b * kSide / kRow, c * kSide / kRow});
      v_.push_back({draw(), draw(), draw()});
    }
    interact();
  }

  void advance() {
    for (std::size_t i = 0; i < x_.size(); ++i) {
      v_[i] += kStep / 2 * forces_[i];
      x_[i] += kStep * v_[i];
      for (double& x : x_[i].components) x -= kSide * std::floor(x / kSide);
    }
    interact();
    for (std::size_t i = 0; i < x_.size(); ++i) v_[i] += kStep / 2 * forces_[i];
  }

  [[nodiscard]] double energy() const {
    double total = potential_;
    for (const Vector<double>& v : v_) total += dot(v, v) / 2;
    return total;
  }
  [[nodiscard]] double first_coordinate() const { return x_[0][0]; }

 private:
  static constexpr int kRow = 18;
  static constexpr double kSide = 9 * 1.6796, kCutoff = 2.5, kStep = 0.004;

  static double nearest_image(double d) {
    return d > kSide / 2 ? d - kSide : d < -kSide / 2 ? d + kSide : d;
  }

  void interact() {
    const double at_cutoff = 4 * (std::pow(kCutoff, -12) - std::pow(kCutoff, -6));
    potential_ = 0;
    forces_.assign(x_.size(), {});
    for (std::size_t i = 0; i < x_.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        const double dz = nearest_image(x_[j][2] - x_[i][2]);
        if (std::abs(dz) >= kCutoff) continue;
        const Vector<double> d = {nearest_image(x_[j][0] - x_[i][0]),
                                  nearest_image(x_[j][1] - x_[i][1]), dz};
        const double r2 = dot(d, d);
        if (r2 >= kCutoff * kCutoff) continue;
        const double s6 = 1 / (r2 * r2 * r2);
        potential_ += 4 * s6 * (s6 - 1) - at_cutoff;
        const Vector<double> push = 24 * s6 * (2 * s6 - 1) / r2 * d;
        forces_[i] -= push;
        forces_[j] += push;
      }
    }
  }

  std::vector<Vector<double>> x_, v_, forces_;
  double potential_ = 0;
};

TEST(Trajectory, FollowsThatOfAllPairs) {
  const std::string text = trajectory(1, "serial", simd_names()[0]);
  const std::size_t line = text.find("step  100");
  ASSERT_NE(line, std::string::npos) << text;
  double energy = 0, x = 0;
  ASSERT_EQ(std::sscanf(&text[line], "step 100 energy %lf x0 %lf", &energy, &x), 2);

  AllPairsMelt melt;
  for (int step = 0; step < 100; ++step) melt.advance();
  EXPECT_NEAR(energy, melt.energy(), 1e-7);
  melt.advance();  // The example prints where the step has taken the atom.
  EXPECT_NEAR(x, melt.first_coordinate(), 1e-11);
}

}  // namespace
}  // namespace nearcell::test
