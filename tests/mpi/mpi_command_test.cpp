// nearcell-mpi beside nearcell, and the MPI example beside the one for a single process.
#include <cmath>
#include <cstdio>
#include <sstream>

#include "command/command.hpp"

namespace nearcell::test {
namespace {

class MpiCommand : public CommandTest {
 protected:
  [[nodiscard]] Outcome on_ranks(int ranks, const std::string& arguments,
                                 const std::string& before = "") const {
    return shell(before + " " MPI_START " " + std::to_string(ranks) + " '" MPI_COMMAND "' " +
                 arguments);
  }

  /// Every frame's summary must be that of one process, with the number of ranks.
  void expect_same(int ranks, const std::string& arguments, const std::string& own = "",
                   const std::string& theirs = "") const {
    SCOPED_TRACE(arguments);
    const Outcome outcome = on_ranks(ranks, arguments + " --json " + own);
    ASSERT_EQ(outcome.status, 0) << outcome.error;
    std::istringstream lines(outcome.out);
    const auto alone = reports(arguments + " " + theirs);
    for (nlohmann::json expected : alone) {
      nlohmann::json actual;
      lines >> actual;
      expected["ranks"] = ranks;
      EXPECT_EQ(actual, expected);
    }
  }

  void expect_same_files(int ranks, const std::string& arguments, const std::string& suffix) const {
    expect_same(ranks, arguments + " --force", "-o ranks" + suffix, "-o alone" + suffix);
    const Outcome difference = shell("diff -r ranks" + suffix + " alone" + suffix);
    EXPECT_EQ(difference.status, 0) << arguments << '\n' << difference.out.substr(0, 500);
  }

  void generate(const std::string& arguments) const {
    ASSERT_EQ(run("generate " + arguments).status, 0);
  }
};

class OnRanks : public MpiCommand, public ::testing::WithParamInterface<int> {};

TEST_P(OnRanks, GivesTheSummaryOfOneProcess) {
  generate("uniform -n 20000 -o uniform.npy");
  generate("plummer -n 20000 -o plummer.npy");
  write("tiny.xyz", "3\nLattice=\"2 0 0 7.1 2 0 0.4 -0.3 2.5\"\nC 0 0 0\nC 0.7 0.2 9\nO -3 1 1\n");
  for (const char* input : {"uniform.npy -r 0.07 --cell 1,1,1", "plummer.npy -r 0.1 --half",
                            "uniform.npy -r 0.03 --cell 1,1,0.02 --periodic xz", "tiny.xyz -r 6"}) {
    expect_same(GetParam(), std::string("within --shifts ") + input);
  }
  for (const char* input : {"plummer.npy", "uniform.npy --cell 1,1,0.02 --periodic xz", "tiny.xyz"})
    expect_same(GetParam(), std::string("nearest -k 9 --shifts ") + input);
}

INSTANTIATE_TEST_SUITE_P(Ranks, OnRanks, ::testing::Values(1, 2, 3, 4, 8));

TEST_F(MpiCommand, WritesTheFilesOfOneProcess) {
  generate("shuffled -n 50000 -o large.npy");
  generate("uniform -n 7 -o few.npy");
  write("two.dump",
        "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n3\nITEM: BOX BOUNDS pp pp ff\n0 3\n0 3\n0 3\n"
        "ITEM: ATOMS id type x y z\n9 1 0 0 0\n4 2 1 0 0\n6 1 2 1 0\n"
        "ITEM: TIMESTEP\n1\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp pp\n0 2\n0 3\n0 3\n"
        "ITEM: ATOMS id type x y z\n9 1 0 0 0\n4 2 1 0 0\n");
  expect_same_files(3, "within large.npy -r 2.8", "");
  expect_same_files(3, "nearest large.npy -k 3 --queries few.npy --max-distance 1 --vectors", "");
  expect_same_files(8, "within few.npy -r 1.2 --cell 1,1,1 --shifts --distances --vectors", "");
  expect_same_files(3, "within two.dump -r 2 --cutoff 1-2=3.5 --shifts", "");
  expect_same_files(2, "nearest two.dump -k 4 --ids", "");
  expect_same_files(3, "within few.npy -r 0.8 --distances", ".csv");
}

TEST_F(MpiCommand, TimesTheSameList) {
  generate("liquid -n 5000 -o liquid.xyz");
  for (const std::string search : {"--radius 2", "-k 5"}) {
    const Outcome outcome = on_ranks(3, "bench liquid.xyz --repeats 2 --json " + search);
    const auto timed = nlohmann::json::parse(outcome.out);
    EXPECT_EQ(timed["digest"], report("bench liquid.xyz --repeats 1 " + search)["digest"]);
    EXPECT_EQ(timed["ranks"], 3);
    EXPECT_EQ(timed["by_rank"].size(), 3);
  }
}

TEST_F(MpiCommand, FailsOnceAndLeavesNothing) {
  generate("uniform -n 40000 -o good.npy");
  std::string bytes = read("good.npy");
  const double bad = NAN;
  bytes.replace(bytes.size() - sizeof bad, sizeof bad, reinterpret_cast<const char*>(&bad),
                sizeof bad);
  write("bad.npy", bytes);
  const auto expect_one_line = [&](const Outcome& outcome, int status, const std::string& text) {
    EXPECT_EQ(outcome.status, status);
    EXPECT_EQ(std::ranges::count(outcome.error, '\n'), 1) << outcome.error;
    EXPECT_NE(outcome.error.find(text), std::string::npos) << outcome.error;
    EXPECT_EQ(files(), 2);
  };
  expect_one_line(on_ranks(3, "within bad.npy -r 0.1 -o list"), 1, "point 39999 has z = nan");
  expect_one_line(on_ranks(3, "within missing.npy -r 0.1 -o list"), 1, "missing.npy");
  expect_one_line(on_ranks(3, "within good.npy"), 2, "--radius");
  // Only the last rank writes past this size.
  expect_one_line(on_ranks(3, "within good.npy -r 0.1 --distances -o list", "ulimit -f 80000;"), 1,
                  "cannot write");
}

TEST_F(MpiCommand, TheListSurvivesItsSummary) {
  std::string frames;
  for (int frame = 0; frame < 1000; ++frame) frames += "2\n\nH 0 0 0\nH 0 0 1\n";
  write("run.xyz", frames);
  const std::string list = run("within run.xyz -r 2 -o -").out;
  EXPECT_EQ(on_ranks(2, "within run.xyz -r 2 -o piped.csv 2>/dev/null | head -c 5").out, "frame");
  EXPECT_TRUE(read("piped.csv") == list);
  const Outcome closed =
      shell(MPI_START " 1 sh -c \"exec '" MPI_COMMAND "' within run.xyz -r 2 -o closed.csv >&-\"");
  EXPECT_EQ(closed.status, 1);
  EXPECT_TRUE(read("closed.csv") == list);
}

TEST_F(MpiCommand, OpenMpBindingCostsNoThreads) {
  generate("liquid -n 500 -o liquid.xyz");
  const Outcome outcome =
      on_ranks(1, "bench liquid.xyz -r 2 --repeats 1 --json", "OMP_PROC_BIND=true");
  EXPECT_EQ(nlohmann::json::parse(outcome.out)["threads"], report("info")["threads"]);
}

TEST_F(MpiCommand, ExampleMatchesThatOfOneProcess) {
  const Outcome alone = shell("'" MD_EXAMPLE "'");
  const Outcome ranks =
      shell("OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive " MPI_START " 3 '" MPI_EXAMPLE "'");
  ASSERT_EQ(ranks.status, 0) << ranks.error;
  std::array texts = {std::istringstream(alone.out), std::istringstream(ranks.out)};
  for (int step = 0; step <= 1000; step += 100) {
    std::array<double, 2> energy{};
    std::array<double, 2> x{};
    for (std::size_t k = 0; k < 2; ++k) {
      std::string line;
      std::getline(texts[k], line);
      ASSERT_EQ(std::sscanf(line.c_str(), "step %*d energy %lf x0 %lf", &energy[k], &x[k]), 2);
    }
    // The forces are added in another order, and the motion is chaotic.
    EXPECT_NEAR(energy[1], energy[0], 1e-5) << step;
    EXPECT_NEAR(x[1], x[0], 1e-6) << step;
  }
}

TEST_F(MpiCommand, SkipsInvalidPoints) {
  std::string table = "x,y\n";
  for (int i = 0; i < 300; ++i)
    table += i % 7 == 0 || i < 120
                 ? "nan,1\n"
                 : std::to_string(i * 37 % 101) + "," + std::to_string(i % 13) + "\n";
  write("a.csv", table);
  expect_same_files(3, "within a.csv -r 4 --skip-invalid --distances", "");
  expect_same_files(3, "nearest a.csv -k 3 --skip-invalid --queries a.csv", ".csv");
  expect_same_files(2, "nearest a.csv -k 3 --skip-invalid --cell 101,13", ".csv");
}

TEST_F(MpiCommand, RefusesARadiusInTheWrongUnit) {
  generate("liquid -n 200000 -o set.npy");
  const Outcome outcome =
      on_ranks(2, "within set.npy --cell 58.5,58.5,58.5 -r 1000", "ulimit -t 10;");
  EXPECT_NE(outcome.error.find("e+14 entries"), std::string::npos) << outcome.error;
}

}  // namespace
}  // namespace nearcell::test
