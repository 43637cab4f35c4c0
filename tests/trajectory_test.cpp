// Runs the molecular-dynamics example. Its motion is chaotic, so a bit that differs at any step
// shows in what it prints.
#include <gtest/gtest.h>

#include <array>
#include <cstdio>

#include "base/message.hpp"
#include "nearcell/settings.hpp"

namespace nearcell::test {
namespace {

/// The example fails unless it conserves energy.
std::string trajectory(int threads, std::string_view executor, std::string_view simd) {
  const std::string command =
      message("'", NEARCELL_MD_EXAMPLE, "' ", threads, " ", executor, " ", simd);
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
}

}  // namespace
}  // namespace nearcell::test
