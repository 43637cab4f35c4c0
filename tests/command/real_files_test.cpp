// Public particle files, against answers that were computed independently. The files belong to
// others and are not part of the project, so these tests are skipped without them.
#include <cmath>
#include <fstream>

#include "command/command.hpp"
#include "io/frames.hpp"
#include "nearcell/nearcell.hpp"
#include "parallel/team.hpp"

namespace nearcell::test {
namespace {

using nlohmann::json;

class RealFiles : public CommandTest {
 protected:
  void SetUp() override {
    std::ifstream file(NEARCELL_REAL_FILES "/answers.json");
    if (!file) GTEST_SKIP() << "no real files in " NEARCELL_REAL_FILES;
    answers_ = json::parse(file);
  }

  static std::string path_of(const json& answer) {
    return NEARCELL_REAL_FILES "/files/" + answer["file"].get<std::string>();
  }

  /// Calls check(recorded result, half list) for each of NIST's cutoffs on files named `prefix`*.
  template <class Check>
  int for_nist_results(std::string_view prefix, const Check& check) const {
    int results = 0;
    for (const json& answer : answers_) {
      if (!answer["file"].get<std::string>().starts_with(prefix)) continue;
      SCOPED_TRACE(answer["file"]);
      io::ReadOptions file;
      file.path = path_of(answer);
      Team team({});
      team.assemble(0);
      io::Frame frame;
      if (const auto pending = io::open_frames(file)->next()) pending->parse(frame, team);
      const json& cell = answer["cell"];
      const WithinOptions options{
          .cell = Cell::from_vectors(cell[0], cell[1], cell[2]), .half = true, .distances = true};
      for (const json& result : answer["nist"]["results"]) {
        check(result, within(frame.points, result["r_cut"].get<double>(), options));
        ++results;
      }
    }
    return results;
  }

  json answers_;
};

void expect_close(double actual, double expected, double relative) {
  EXPECT_NEAR(actual, expected, std::abs(expected) * relative);
}

TEST_F(RealFiles, GiveTheirRecordedAnswers) {
  int checked = 0;
  for (const json& answer : answers_) {
    SCOPED_TRACE(answer["file"]);
    std::string arguments = " '" + path_of(answer) + "'";
    if (answer["cell_in_file"] == false && !answer["cell"].is_null()) {
      std::string cell = answer["cell"].dump();
      std::erase_if(cell, [](char c) { return c == '[' || c == ']'; });
      arguments += " --cell " + cell;
    }
    const auto frames = reports("within" + arguments + " --radius " + answer["radius"].dump());
    ASSERT_EQ(frames.size(), answer["frames"]);
    EXPECT_EQ(frames[0]["points"], answer["n"]);
    ASSERT_EQ(frames[0]["cell"].size(), answer["cell"].size());
    std::string axes;
    for (std::size_t k = 0; k < answer["cell"].size(); ++k) {
      for (std::size_t c = 0; c < 3; ++c)
        expect_close(frames[0]["cell"][k][c], answer["cell"][k][c], 1e-12);
      if (answer["pbc"][k]) axes += "xyz"[k];
    }
    EXPECT_EQ(frames[0]["periodic"], axes.empty() ? "none" : axes);
    EXPECT_EQ(frames[0]["dimension"], answer["dim"]);
    EXPECT_EQ(frames[0]["pairs"], answer["pairs"]);
    EXPECT_EQ(frames[0]["simd"], simd_names().front());
    expect_close(frames[0]["distance_sum"], answer["distance_sum"], 1e-9);
    const json nearest = report("nearest" + arguments + " --frames 0 -k " + answer["k"].dump());
    ASSERT_EQ(nearest["kth_distance_sum"].is_null(), answer["kth_distance_sum"].is_null());
    if (!answer["kth_distance_sum"].is_null())
      expect_close(nearest["kth_distance_sum"], answer["kth_distance_sum"], 1e-9);
    ++checked;
  }
  EXPECT_GE(checked, 33);
}

TEST_F(RealFiles, GiveNistsLennardJonesEnergiesAndVirials) {
  const int results = for_nist_results("nist_lj", [](const json& result, const NeighborList& list) {
    double energy = 0;
    double virial = 0;
    for (std::size_t i = 0; i < list.size(); ++i) {
      for (const double r : list.distances(i)) {
        energy += 4 * (std::pow(r, -12) - std::pow(r, -6));
        virial += 48 * std::pow(r, -12) - 24 * std::pow(r, -6);
      }
    }
    expect_close(energy, result["U"], 1e-9);
    expect_close(virial, result["W"], 1e-9);
    // NIST prints five digits.
    if (!result["U_published"].is_null()) expect_close(energy, result["U_published"], 5e-5);
    if (!result["W_published"].is_null()) expect_close(virial, result["W_published"], 5e-5);
  });
  EXPECT_EQ(results, 8);
}

TEST_F(RealFiles, GiveNistsDispersionEnergiesOfWater) {
  const int results =
      for_nist_results("nist_spce", [](const json& result, const NeighborList& list) {
        double energy = 0;
        for (std::size_t oxygen = 0; oxygen < list.size(); oxygen += 3) {
          for (std::size_t k = 0; k < list[oxygen].size(); ++k) {
            const double sixth = std::pow(3.16555789 / list.distances(oxygen)[k], 6);
            if (list[oxygen][k] % 3 == 0) energy += 4 * 78.19743111 * (sixth * sixth - sixth);
          }
        }
        expect_close(energy, result["E_disp"], 1e-9);
      });
  EXPECT_EQ(results, 6);
}

}  // namespace
}  // namespace nearcell::test
