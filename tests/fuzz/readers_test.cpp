// A short, seeded run of what `./dev prove fuzz-readers` does with libFuzzer.
#include <gtest/gtest.h>

#include <array>
#include <random>

#include "fuzz/reader_target.hpp"

namespace nearcell::test {
namespace {

void mutate(std::string& input, const std::string& other, std::mt19937_64& engine) {
  static constexpr std::array kWords = {"\n",
                                        "\r",
                                        " ",
                                        "\t",
                                        ",",
                                        "\"",
                                        "#",
                                        "-",
                                        "0",
                                        "nan",
                                        "1e999",
                                        "\x1b",
                                        "\xEF\xBB\xBF",
                                        "2147483647",
                                        "18446744073709551615"};
  const std::size_t at = engine() % (input.size() + 1);
  const std::size_t length = engine() % (engine() % 4 == 0 ? 80 : 3);
  switch (engine() % 5) {
    case 0:
      input.replace(at, 1, 1, static_cast<char>(engine()));
      break;
    case 1:
      input.replace(at, length, kWords[engine() % kWords.size()]);
      break;
    case 2:
      input.insert(at, other, engine() % other.size(), length);
      break;
    case 3:
      input.erase(at, length);
      break;
    default:  // Other options.
      if (!input.empty()) input.back() = static_cast<char>(engine());
  }
}

class FuzzReader : public ::testing::TestWithParam<std::string> {};

TEST_P(FuzzReader, ReadsOrRefusesMutatedFiles) {
  const std::vector<std::string> seeds = reader_seeds(GetParam());
  for (const std::string& seed : seeds) ASSERT_TRUE(check_reader(GetParam(), seed)) << seed;
  std::mt19937_64 engine(1);
  std::array<int, 2> outcomes{};
  for (int round = 0; round < 2000; ++round) {
    std::string input = seeds[engine() % seeds.size()];
    for (std::size_t left = 1 + engine() % 4; left > 0; --left)
      mutate(input, seeds[engine() % seeds.size()], engine);
    ASSERT_NO_THROW(++outcomes[check_reader(GetParam(), input)]) << ::testing::PrintToString(input);
  }
  EXPECT_GT(std::min(outcomes[0], outcomes[1]), 20) << "nearly all inputs fare alike";
}

INSTANTIATE_TEST_SUITE_P(Each, FuzzReader, ::testing::ValuesIn(reader_names()));

}  // namespace
}  // namespace nearcell::test
