// With little memory left, a search succeeds or is refused with its size. It never runs out.
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include <cmath>

#include "support/harness.hpp"
#include "workloads/workloads.hpp"

namespace nearcell::test {
namespace {

/// Many workers that take the tasks in turn, on one thread.
class RoundRobin final : public Executor {
 public:
  [[nodiscard]] int concurrency() const override { return 256; }
  void run(std::size_t count, Task& task) override {
    for (std::size_t index = 0; index < count; ++index) task(index, next_++ % 256);
  }

 private:
  int next_ = 0;
};

/// Leaves the process 1 GB more address space than it has.
class MemoryCap : public ::testing::Test {
 protected:
  void SetUp() override {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const rlim_t mapped = pages * sysconf(_SC_PAGESIZE);
    getrlimit(RLIMIT_AS, &before_);
    if (mapped > 100e9) GTEST_SKIP() << "a sanitizer needs far more address space";
    const rlimit cap = {mapped + 1'000'000'000, before_.rlim_max};
    ASSERT_EQ(setrlimit(RLIMIT_AS, &cap), 0);
  }
  void TearDown() override { setrlimit(RLIMIT_AS, &before_); }

  const Settings serial = {.executor = "serial"};

 private:
  rlimit before_{};
};

TEST_F(MemoryCap, AListOfAboutAllThatIsLeft) {
  const auto set = workloads::generate("uniform", 100'000, 1);
  const auto check = [&]<class List>(List) {
    int refusals = 0;
    for (const double bytes : {0.7e9, 0.85e9, 0.95e9, 1e9}) {
      const double radius = std::cbrt(bytes / 4 / 1e10 / 4.18879);
      try {
        const auto list = within<List>(set.points, radius, {.cell = Cell{1, 1, 1}}, serial);
        EXPECT_NEAR(4.0 * list.entries(), bytes, 0.01 * bytes);
      } catch (const LimitError& error) {
        EXPECT_GT(bytes, 0.7e9) << error.what();
        EXPECT_NE(std::string(error.what()).find('B'), std::string::npos) << error.what();
        ++refusals;
      }
    }
    EXPECT_GT(refusals, 0);
  };
  check(NeighborList());
  check(CsrList());
}

TEST_F(MemoryCap, OnePointWithMillionsOfImages) {
  const std::vector<Point> one = {{0, 0, 0}};
  for (const double radius : {105, 200}) {
    EXPECT_TRUE(fails_with<LimitError>(
        [&] { within<CsrList>(one, radius, {.cell = Cell{1, 1, 1}, .vectors = true}, serial); },
        {"would take"}));
  }
}

// The bound on steps stands for one on time: counting the batch would take 400,000.
TEST_F(MemoryCap, ABatchInTheWrongUnit) {
  auto set = workloads::generate("uniform", 100'000, 1);
  std::vector<std::int64_t> offsets;
  for (std::int64_t first = 0; first <= 100'000; first += 10) offsets.push_back(first);
  int steps = 0;
  Searcher searcher({.executor = "serial", .should_stop = [&] { return ++steps > 3000; }});
  CsrList list;
  EXPECT_TRUE(fails_with<LimitError>(
      [&] { searcher.within({set.points, offsets}, 30, {.cell = Cell{1, 1, 1}}, list); },
      {"e+11 entries"}));
}

TEST_F(MemoryCap, OneLargeSphereOnManyWorkers) {
  const auto set = workloads::generate("uniform", 1'000'000, 1);
  std::vector<double> radii(set.points.size(), 0.002);
  radii[0] = 2;
  RoundRobin workers;
  Searcher searcher({.executor = &workers});
  NeighborList list;
  for (int step = 0; step < 3; ++step) {
    searcher.within(Points(set.points).with_radii(radii), Cutoff::sum_of_radii(), {}, list);
    EXPECT_EQ(list[0].size(), set.points.size() - 1);
  }
}

}  // namespace
}  // namespace nearcell::test
