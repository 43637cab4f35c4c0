// Trajectories, pieces, queries, cutoffs by type, and runs that are cut short.
#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/message.hpp"
#include "command/command.hpp"
#include "nearcell/nearcell.hpp"
#include "workloads/workloads.hpp"

namespace nearcell::test {
namespace {

/// In a periodic cube, with atoms of the types A and B in turn.
std::string frame_of(std::size_t size, std::uint64_t seed) {
  std::string text = message(size, "\nLattice=\"1 1 1\"\n");
  std::size_t k = 0;
  for (const auto& [x, y, z] : workloads::generate("uniform", size, seed).points)
    text += message(k++ % 2 == 0 ? "A " : "B ", x, " ", y, " ", z, "\n");
  return text;
}

/// OpenMP starts as many threads as it is asked for, however few the CPUs.
const std::string kManyThreads =
    message(" --threads 5 --executor ", executor_names()[executor_names().size() > 2 ? 1 : 0]);

class BatchJobs : public CommandTest {
 protected:
  /// Frame f has f + 1 points.
  void write_growing_frames(std::size_t count) const {
    std::string text;
    for (std::size_t f = 0; f < count; ++f) text += frame_of(f + 1, f);
    write("run.xyz", text);
  }

  /// The summaries and all arrays, or the CSV.
  std::string everything_from(const std::string& arguments, const std::string& output) const {
    const Outcome outcome = run(arguments + " --force -o " + output);
    EXPECT_EQ(outcome.status, 0) << outcome.error;
    std::string all = outcome.out;
    if (output.ends_with(".csv")) return all + read(output);
    for (const char* name :
         {"frame_offsets", "offsets", "indices", "shifts", "distances", "vectors"})
      all += read(message(output, "/", name, ".npy"));
    return all;
  }

  /// Starts a search of standard input, which is left open, with standard error on `error`.
  pid_t start_on_pipe(int& input, int error) const {
    std::array<int, 2> ends{};
    EXPECT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
    const std::string output = folder() / "list.csv";
    const pid_t child = fork();
    if (child == 0) {
      dup2(ends[0], STDIN_FILENO);
      dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
      dup2(error, STDERR_FILENO);
      std::signal(SIGINT, SIG_DFL);
      execl(NEARCELL_COMMAND, "nearcell", "within", "-", "--format", "xyz", "-r", "0.01", "--force",
            "-o", output.c_str(), nullptr);
      _exit(127);
    }
    close(ends[0]);
    input = ends[1];
    // This is more than a pipe holds, so the command is reading by the time it is written.
    const std::string text = frame_of(20'000, 1);
    EXPECT_EQ(::write(input, text.data(), text.size()), text.size());
    return child;
  }
};

TEST_F(BatchJobs, SelectsFrames) {
  write_growing_frames(10);
  for (const auto& [option, expected] : {std::pair{"3", "3"},
                                         {"2:5", "2 3 4"},
                                         {"::4", "0 4 8"},
                                         {"8:99", "8 9"},
                                         {"last", "9"},
                                         {"7,:2,last", "0 1 7 9"},
                                         {"9,last", "9"}}) {
    std::vector<int> frames;
    for (const auto& summary : reports(message("within run.xyz -r 0.5 --frames ", option))) {
      frames.push_back(summary["frame"]);
      EXPECT_EQ(summary["points"], frames.back() + 1);
    }
    EXPECT_EQ(joined(frames, " "), expected);
  }
  EXPECT_EQ(report("bench run.xyz -k 1 --repeats 1 --frames 4")["points"], 5);
  expect_failure("within run.xyz -r 0.5 --frames 2,10", 1, "more than the frames 0 to 9");
  expect_failure("within run.xyz -r 0.5 --frames 10:", 1, "more than the frames 0 to 9");
}

TEST_F(BatchJobs, ThreadsAndBudgetChangeNoByte) {
  write_growing_frames(200);
  write("run.xyz", read("run.xyz") + frame_of(0, 0) + frame_of(6000, 1) + frame_of(30, 2));
  for (const char* search :
       {"within run.xyz -r 0.1 --shifts --distances --vectors",
        "within run.xyz --cutoff A-B=0.1 --half", "nearest run.xyz -k 3 --shifts"}) {
    for (const char* output : {"list", "list.csv"}) {
      const std::string expected = everything_from(message(search, " --threads 1"), output);
      EXPECT_TRUE(expected.starts_with(run(search).out)) << search;
      EXPECT_TRUE(everything_from(search + kManyThreads, output) == expected) << search;
      EXPECT_TRUE(everything_from(search + kManyThreads + " --memory-limit 60kB", output) ==
                  expected)
          << search;
    }
  }
}

TEST_F(BatchJobs, PiecesJoinIntoTheLibrarysList) {
  write("large.xyz", frame_of(30'000, 3));
  const auto expected = within<CsrList>(workloads::generate("uniform", 30'000, 3).points, 0.06,
                                        {.cell = Cell{1, 1, 1}});
  report("within large.xyz -r 0.06 --memory-limit 500kB -o list" + kManyThreads);
  EXPECT_TRUE(std::ranges::equal(array<std::int64_t>("list/offsets.npy"), expected.offsets()));
  EXPECT_TRUE(std::ranges::equal(array<std::int32_t>("list/indices.npy"), expected.indices()));
}

TEST_F(BatchJobs, AListMayBeLargerThanTheProcessMayBe) {
  const std::string cap = "ulimit -v 160000;";
  if (run("info", cap).status != 0) GTEST_SKIP() << "a sanitizer needs far more address space";
  write("large.xyz", frame_of(30'000, 3));
  const std::string search = "within large.xyz -r 0.125 --vectors --json";
  const Outcome capped = run(search + " -o list" + kManyThreads, cap);
  ASSERT_EQ(capped.out, run(search).out) << capped.error;
  EXPECT_GT(std::filesystem::file_size(folder() / "list/vectors.npy"), 160'000 * 1024);
}

TEST_F(BatchJobs, LinesMayStraddleBlocksInAnyEncoding) {
  const std::string clean = frame_of(20'000, 1);
  write("clean.xyz", clean);
  const auto expected = report("within clean.xyz -r 0.02");
  std::string windows;
  std::string mac;
  std::string utf16 = "\xFE\xFF";
  for (const char c : clean) {
    windows += c == '\n' ? "\r\n" : std::string(1, c);
    mac += c == '\n' ? '\r' : c;
    utf16 += c == 'B' ? std::string("\xD8\x3D\xDE\x00", 4) : std::string{'\0', c};
  }
  for (const std::string& content : {windows, mac, utf16}) {
    write("saved.xyz", content);
    EXPECT_EQ(report("within saved.xyz -r 0.02" + kManyThreads), expected);
  }
  expect_broken("saved.xyz", windows + "end\r\n", ":20003: expected the number", "--frames 1");
}

TEST_F(BatchJobs, ASmallFrameMayHaveALargeList) {
  const std::string sparse = "1\nLattice=\"9 9 9\"\nA 0 0 0\n";
  write("run.xyz", sparse + sparse + frame_of(20, 1) + sparse);
  EXPECT_TRUE(everything_from("within run.xyz -r 3 --memory-limit 50kB" + kManyThreads, "list") ==
              everything_from("within run.xyz -r 3 --threads 1", "list"));
}

TEST_F(BatchJobs, ReportsTheFirstErrorInTheFile) {
  write_growing_frames(150);
  const std::string good = read("run.xyz");
  const auto line = std::ranges::count(good, '\n') + 3;
  write("run.xyz", good + "1\n\nA 0 0 first\n" + good + "1\n\nA 0 0 second\n5\n\n");
  const Outcome outcome = run("within run.xyz -r 0.1 --json -o list" + kManyThreads);
  EXPECT_EQ(outcome.error,
            message("nearcell: run.xyz:", line, ": z is 'first', which is not a finite number\n"));
  EXPECT_EQ(std::ranges::count(outcome.out, '\n'), 150);
  EXPECT_EQ(files(), 1);

  std::string large = frame_of(20'000, 1);
  large.insert(large.rfind("\nA ") + 3, "x");
  expect_broken("large.xyz", large, ":20001: x is 'x", kManyThreads);
}

TEST_F(BatchJobs, QueriesAreOneFrameOrOneForEach) {
  write("run.xyz", "2\n\nA 0 0 0\nB 4 0 0\n2\n\nA 4 0 0\nB 0 0 0\n");
  write("one.csv", "9,3,0,0\n");
  write("two.xyz", "1\n\nA 1 0 0\n2\n\nA 0.5 0 0\nB 9 0 0\n");
  const Outcome piped = run("nearest run.xyz -k 1 --queries one.csv --query-columns 2,3,4 -o -");
  EXPECT_EQ(piped.out, "frame,i,j,distance\n0,0,1,1\n1,0,0,1\n");
  EXPECT_NE(piped.error.find("kth_distance_sum"), std::string::npos);
  EXPECT_EQ(run("within run.xyz -r 2 --queries two.xyz -o -").out, "frame,i,j\n0,0,0\n1,0,1\n");
  EXPECT_EQ(run("within run.xyz --cutoff B-B=10 --queries two.xyz --frames 1 -o -").out,
            "frame,i,j\n1,1,1\n");
  EXPECT_EQ(reports("within run.xyz -r 2 --queries two.xyz --frames ::2").size(), 1);

  write("three.xyz", read("two.xyz") + "0\n\n");
  expect_failure("within run.xyz -r 2 --queries three.xyz", 1, "three.xyz: has more frames");
  expect_failure("within three.xyz -r 2 --queries run.xyz", 1, "run.xyz: has 2 frames");
}

TEST_F(BatchJobs, CutoffsByType) {
  write("salt.xyz", "4\n\nNa+ 0 0 0\nCl- 2 0 0\nNa+ 4 0 0\nO 5 0 0\n");
  const auto pairs = [&](const char* options) {
    return run(message("within salt.xyz --half -o - ", options)).out;
  };
  EXPECT_EQ(pairs("--cutoff Cl--Na+=2.5"), "frame,i,j\n0,0,1\n0,1,2\n");
  EXPECT_EQ(pairs("--cutoff Na+-Cl-=2 --cutoff Na+-Na+=4.5 -r 1.5"), "frame,i,j\n0,0,2\n0,2,3\n");
  expect_failure("within salt.xyz --cutoff Na-O=2", 1, "no point has the type 'Na'");
}

TEST_F(BatchJobs, ForceReplacesNothingButAList) {
  ASSERT_EQ(
      run("generate uniform -n 9 -o u/vectors.npy", "mkdir u empty && mkdir -m 700 own &&").status,
      0);
  write("in.csv", "0.5,0\n1.5,0\n");
  expect_failure("within u/vectors.npy -r 1 -o u --force", 2, "must not replace the input");
  expect_failure("within - --format csv -r 1 -o in.csv --force <in.csv", 2, "must not replace");
  expect_failure("within in.csv -r 1 -o u --force", 1, "so it is not a list");
  EXPECT_EQ(shell("(cd empty && '" NEARCELL_COMMAND "' within ../in.csv -r 1 -o .)").status, 1);
  EXPECT_EQ(run("within in.csv -r 1 -o own").status, 0);
  EXPECT_EQ(std::filesystem::status(folder() / "own").permissions(),
            std::filesystem::perms::owner_all);
}

TEST_F(BatchJobs, AsksWhetherALayerInAThinBoxIsFlat) {
  const std::string dump =
      "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp pp\n0 9\n0 9\n-0.5 0.5\n"
      "ITEM: ATOMS id type x y z\n1 1 1 1 0\n2 1 2 1 0\n";
  const std::string data =
      "title\n\n2 atoms\n1 atom types\n0 9 xlo xhi\n0 9 ylo yhi\n-0.5 0.5 zlo zhi\n\n"
      "Atoms # atomic\n\n1 1 1 1 0\n2 1 2 1 0\n";
  for (const auto& [name, content] : {std::pair{"a.dump", dump}, {"a.data", data}}) {
    expect_broken(name, content, ": all z are equal");
    EXPECT_EQ(search(name, content, "--periodic xy")["pairs"], 1);
  }
}

TEST_F(BatchJobs, ASignalLeavesEarlierOutputAndNoStagingFolder) {
  write("list.csv", "earlier");
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGVTALRM, SIGPROF, SIGIO,
                           SIGPWR, SIGRTMIN, SIGRTMAX}) {
    int input = -1;
    const pid_t child = start_on_pipe(input, STDERR_FILENO);
    EXPECT_EQ(files(), 2);
    kill(child, signal);
    int status = 0;
    waitpid(child, &status, 0);
    close(input);
    EXPECT_EQ(WTERMSIG(status), signal);
    EXPECT_EQ(files(), 1);
    EXPECT_EQ(read("list.csv"), "earlier");
  }
}

TEST_F(BatchJobs, AHarmlessSignalChangesNothing) {
  int input = -1;
  const pid_t child = start_on_pipe(input, STDERR_FILENO);
  for (const int signal : {SIGCHLD, SIGURG, SIGWINCH, SIGCONT}) kill(child, signal);
  close(input);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_TRUE(read("list.csv").starts_with("frame,i,j\n"));
}

TEST_F(BatchJobs, LongWorkShowsABarOnATerminal) {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  if (terminal < 0 || unlockpt(terminal) != 0) GTEST_SKIP() << "no pseudo-terminals here";
  const int screen = open(ptsname(terminal), O_WRONLY | O_NOCTTY);
  int input = -1;
  const pid_t child = start_on_pipe(input, screen);
  close(screen);
  pollfd drawn = {terminal, POLLIN, 0};
  EXPECT_EQ(poll(&drawn, 1, 60'000), 1);
  close(input);
  std::string shown;
  for (char c = 0; ::read(terminal, &c, 1) == 1;) shown += c;
  waitpid(child, nullptr, 0);
  close(terminal);
  EXPECT_NE(shown.find("] frame 0"), std::string::npos) << shown;
  EXPECT_TRUE(shown.ends_with("\r\x1b[K"));
  EXPECT_TRUE(read("list.csv").starts_with("frame,i,j\n"));
}

}  // namespace
}  // namespace nearcell::test
