// The command's options, reports and output files.
#include "command/command.hpp"

#include <cmath>

#include "nearcell/nearcell.hpp"
#include "workloads/workloads.hpp"

namespace nearcell::test {
namespace {

using nlohmann::json;

class Command : public CommandTest {
 protected:
  Command() {
    write("pair.xyz",
          "3\nLattice=\"10 0 0 0 10 0 0 0 10\" pbc=\"T F F\"\nH 0.5 0 0\nH 9.5 0 0\nH 0.5 9.5 0\n");
    write("plain.xyz", "2\n\nH 0 0 0\nH 0 0 3\n");
  }
};

TEST_F(Command, InfoListsWhatCanBeChosen) {
  const json info = report("info");
  EXPECT_EQ(info["version"], version());
  EXPECT_EQ(info["simd"], json(simd_names()));
  EXPECT_EQ(info["executors"], json(executor_names()));
}

TEST_F(Command, OpenMpBindingCostsNoThreads) {
  for (const char* binding : {"OMP_PROC_BIND=true", "OMP_PLACES=cores"})
    EXPECT_EQ(run("info", binding).out, run("info").out) << binding;
}

TEST_F(Command, CellAndPeriodicOverrideTheFile) {
  for (const auto& [options, axes, pairs] : {std::tuple{"", "x", 1},
                                             {"--periodic xy", "xy", 3},
                                             {"--periodic none", "none", 0},
                                             {"--cell 20,10,10", "x", 0},
                                             {"--cell 10,0,0,0,1,0,0,0,1", "x", 1}}) {
    const json summary = report(std::string("within pair.xyz --radius 2 ") + options);
    EXPECT_EQ(summary["periodic"], axes) << options;
    EXPECT_EQ(summary["pairs"], pairs) << options;
  }
  const json summary = report("within --cell 4,4,4 plain.xyz --radius 2");
  EXPECT_EQ(summary["periodic"], "xyz");
  EXPECT_EQ(summary["distance_sum"], 1.0);
}

TEST_F(Command, RulesChangeTheEntries) {
  EXPECT_EQ(report("within plain.xyz -r 3")["entries"], 0);
  EXPECT_EQ(report("within plain.xyz -r 3 --inclusive")["entries"], 2);
  EXPECT_EQ(report("within plain.xyz -r 3 --inclusive --half")["entries"], 1);
  EXPECT_EQ(report("within plain.xyz -r 3 --include-self")["entries"], 2);
}

TEST_F(Command, GeneratesWhatTheBenchmarkSearches) {
  for (const std::string_view kind : workloads::kinds()) {
    const auto set = workloads::generate(kind, 1234, 5);
    const json made =
        report("generate " + std::string(kind) + " -n 1234 --seed 5 -o set.xyz --force");
    const json found = report("within set.xyz --radius " + made["radius"].dump());
    const auto expected = within<Summary>(set.points, set.radius, {.cell = set.cell});
    EXPECT_EQ(found["points"], 1234);
    EXPECT_GT(found["pairs"], 1234);
    EXPECT_EQ(found["distance_sum"], expected.distance_sum);
    EXPECT_EQ(std::stoull(found["digest"].get<std::string>(), nullptr, 16), expected.digest);
  }
}

TEST_F(Command, HowItRunsChangesNothing) {
  report("generate plummer -n 9000 -o set.npy");
  json expected = report("within set.npy -r 0.2 --threads 1");
  for (const std::string_view simd : simd_names()) {
    for (const std::string_view executor : executor_names()) {
      const std::string options = " set.npy -r 0.2 --threads 7 --simd " + std::string(simd) +
                                  " --executor " + std::string(executor);
      expected["simd"] = simd;
      EXPECT_EQ(report("within" + options), expected);
      const json timed = report("bench --repeats 2" + options);
      EXPECT_EQ(timed["digest"], expected["digest"]);
      EXPECT_EQ(timed["simd"], simd);
      EXPECT_GT(timed["ns_per_point"], 0);
    }
  }
  EXPECT_EQ(report("bench set.npy -r 0.2 --csr --repeats 1")["digest"], expected["digest"]);
}

TEST_F(Command, BenchShowsRatesAndScaling) {
  report("generate liquid -n 4000 -o set.xyz");
  const json timed = report("bench set.xyz -r 2");
  const double pairs = report("within set.xyz -r 2")["pairs"];
  const double points_per_second = timed["points_per_second"];
  EXPECT_NEAR(timed["pairs_per_second"].get<double>() / points_per_second, pairs / 4000, 0.01);
  EXPECT_NEAR(points_per_second * timed["ns_per_point"].get<double>(), 1e9, 1e7);
  EXPECT_GT(timed["peak_mb"], 0);
  EXPECT_EQ(timed["by_threads"].front()["threads"], 1);
  EXPECT_EQ(timed["by_threads"].back()["threads"], timed["threads"]);
  EXPECT_EQ(timed["by_simd"].size(), simd_names().size());
  EXPECT_FALSE(report("bench set.xyz -r 2 --repeats 1").contains("by_simd"));
}

TEST_F(Command, WritesArraysOfAllFrames) {
  write("both.xyz", read("pair.xyz") + read("plain.xyz"));
  EXPECT_EQ(reports("within both.xyz -r 4 --shifts --distances --vectors -o list/").size(), 2);
  const auto header = [](const char* type, const char* shape) {
    return std::string("{'descr': '") + type + "', 'fortran_order': False, 'shape': " + shape +
           ", }";
  };
  EXPECT_EQ(array<std::int64_t>("list/frame_offsets.npy", header("<i8", "(3,)")),
            (std::vector<std::int64_t>{0, 3, 5}));
  EXPECT_EQ(array<std::int64_t>("list/offsets.npy", header("<i8", "(6,)")),
            (std::vector<std::int64_t>{0, 1, 2, 2, 3, 4}));
  EXPECT_EQ(array<int>("list/indices.npy", header("<i4", "(4,)")), (std::vector{1, 0, 1, 0}));
  EXPECT_EQ(array<int>("list/shifts.npy", header("<i4", "(4, 3)")),
            (std::vector{-1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0}));
  EXPECT_EQ(array<double>("list/distances.npy", header("<f8", "(4,)")),
            (std::vector<double>{1, 1, 3, 3}));
  EXPECT_EQ(array<double>("list/vectors.npy", header("<f8", "(4, 3)")),
            (std::vector<double>{-1, 0, 0, 1, 0, 0, 0, 0, 3, 0, 0, -3}));
}

TEST_F(Command, FindsTheNearest) {
  const json summary = report("nearest pair.xyz -k 2 --shifts -o list");
  EXPECT_EQ(summary["kth_distance_sum"], 9 + 9 + std::hypot(1, 9.5));
  EXPECT_EQ(
      array<int>("list/indices.npy", "{'descr': '<i4', 'fortran_order': False, 'shape': (3, 2), }"),
      (std::vector{1, 1, 0, 0, 0, 1}));
  EXPECT_EQ(array<int>("list/shifts.npy",
                       "{'descr': '<i4', 'fortran_order': False, 'shape': (3, 2, 3), }")[0],
            -1);
  EXPECT_EQ(report("bench pair.xyz -k 2 --shifts --repeats 1")["digest"], summary["digest"]);

  EXPECT_TRUE(
      report("nearest pair.xyz -k 2 --max-distance 5 -o list.csv")["kth_distance_sum"].is_null());
  EXPECT_EQ(report("nearest plain.xyz -k 010")["k"], 10);
  EXPECT_EQ(report("nearest plain.xyz -k 1e13")["entries"], 2);
  EXPECT_EQ(read("list.csv"), "frame,i,j,distance\n0,0,1,1\n0,1,0,1\n");
}

TEST_F(Command, StatsAgreeWithTheSearchAndTheModel) {
  report("generate water -n 8000 -o water.xyz");
  const json stats = report("stats water.xyz --radius 5");
  EXPECT_NEAR(stats["per_query"][0]["mean"],
              report("within water.xyz -r 5")["entries"].get<double>() / 8000, 0.01);
  EXPECT_NEAR(stats["model_spacing"], std::cbrt(1 / 0.1002), 0.4);  // From a small sample.
  int cells = 0;
  for (const json& bin : stats["points_per_cell"]) cells += bin["cells"].get<int>();
  EXPECT_EQ(stats["occupied_cells"], cells);
  const json& chosen = stats["widths"][6];
  EXPECT_EQ(chosen["chosen"], true);
  EXPECT_NEAR(chosen["tests"].get<double>() / chosen["model_tests"].get<double>(), 1, 0.4);

  const json forced = report("stats --widths 2,3 water.xyz -k 7");
  EXPECT_EQ(forced["widths"].size(), 3);
  EXPECT_EQ(forced["per_query"][0]["max"], 7);
  EXPECT_NE(run("stats water.xyz -k 7").out.find("model_tests"), std::string::npos);
}

TEST_F(Command, WritesCsv) {
  report("within pair.xyz -r 2 --half --shifts --distances --vectors -o list.csv");
  EXPECT_EQ(read("list.csv"),
            "frame,i,j,shift_a,shift_b,shift_c,distance,dx,dy,dz\n0,0,1,-1,0,0,1,-1,0,0\n");
}

TEST_F(Command, ReplacesOnlyItsOwnOutputAndOnlyWhenForced) {
  report("within pair.xyz -r 2 --shifts -o list");
  expect_failure("within pair.xyz -r 2 -o list", 1, "--force");
  report("within pair.xyz -r 2 -o list --force");
  EXPECT_FALSE(std::filesystem::exists(folder() / "list/shifts.npy"));

  write("list/notes.txt", "mine");
  expect_failure("within pair.xyz -r 2 -o list --force", 1, "notes.txt");
  expect_failure("within pair.xyz -r 2 -o plain.xyz --force", 1, "not a folder");
  expect_failure("generate sph -o plain.xyz", 1, "--force");
  EXPECT_EQ(read("list/notes.txt"), "mine");
}

TEST_F(Command, AFailureLeavesEarlierOutputAlone) {
  write("list.csv", "earlier");
  write("broken.xyz", read("pair.xyz") + "2\n\nH 0 0 0\n");
  report("generate liquid -n 500 -o large.xyz");
  const std::ptrdiff_t before = files();
  expect_failure("within broken.xyz -r 2 -o list.csv --force", 1, "broken.xyz:8");
  expect_failure("within large.xyz -r 3 -o list.csv --force", 1, "list.csv: cannot write",
                 "ulimit -f 8;");
  expect_failure("within large.xyz -r 3 -o missing/list", 1, "missing/list: cannot write");
  EXPECT_EQ(read("list.csv"), "earlier");
  EXPECT_EQ(files(), before);
}

TEST_F(Command, WrongUsageExitsWithTwo) {
  for (const auto& [arguments, text] :
       {std::pair{"", "command"},
        {"frobnicate", "frobnicate"},
        {"nearest pair.xyz -k 0", "-k"},
        {"generate sph -o a.npy --seed -1", "whole number"},
        {"within pair.xyz -r 1 --memory-limit -1", "negative"},
        {"stats pair.xyz -k 1 --widths nan", "nan"},
        {"stats pair.xyz", "--radius or -k"},
        {"bench pair.xyz -r 1 -k 1", "excludes"},
        {"bench pair.xyz -k 1 --half", "excludes"},
        {"within - -r 1", "--format"},
        {"within pair.xyz -r 1 --format doc", "lammps-dump"},
        {"within pair.xyz -r 1 --frames 5:2", "'5:2'"},
        {"within pair.xyz -r 1 --frames ::0", "'::0'"},
        {"within pair.xyz -r 1 --columns 1", "two or three"},
        {"within pair.xyz --cutoff H=1", "O-H=1.2"},
        {"within pair.xyz --cutoff H-O=1,O-H=2", "two lengths"},
        {"within pair.xyz -r 1 --half --queries plain.xyz", "excludes"},
        {"within pair.xyz -r 1 -o list.npy", "name a folder"},
        {"within pair.xyz -r 1 -o pair.xyz --force", "replace the input"},
        {"within pair.xyz", "--radius"},
        {"within pair.xyz -r -1", "radius is -1"},
        {"within pair.xyz -r 2,5", "'2,5'"},
        {"within pair.xyz -r 2 --cell 1,2,3,4,5", "5 were given"},
        {"within pair.xyz -r 2 --periodic q", "'q'"},
        {"within pair.xyz -r 2 --threads 0", "--threads"},
        {"bench pair.xyz -r 2 --simd mmx", "portable"},
        {"generate gas -o gas.xyz", "liquid"},
        {"generate sph -o sph.txt", ".npy"}}) {
    expect_failure(arguments, 2, text);
  }
  EXPECT_NE(run("within --help").out.find("Examples:"), std::string::npos);
}

TEST_F(Command, OtherFailuresExitWithOne) {
  expect_failure("within 'no\nsuch.xyz' -r 2", 1, "No such file");
  expect_failure("within plain.xyz -r 2 --periodic x", 1, "--cell");
  expect_failure("within plain.xyz -r 2 --cell 1,1", 1, "plain.xyz: the cell is 2-D");
  expect_failure("within plain.xyz -r 1e6 --cell 1,1,1", 1, "entry limit");
  expect_failure("within plain.xyz -r 1e5 --cell 1,1,1 --entry-limit 9e15 -o list", 1,
                 "disk has no room");
  expect_failure("nearest plain.xyz -k 1e15 --entry-limit 9e15 -o list", 1, "the disk has no room");
  expect_failure("bench plain.xyz -r 20 --cell 1,1,1 --memory-limit 100kB", 1, "limit is 100 kB");
}

}  // namespace
}  // namespace nearcell::test
