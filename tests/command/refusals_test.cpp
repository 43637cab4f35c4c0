// What is too large, or claims to be, is refused within 4 GB of address space and 10 seconds.
#include "command/command.hpp"
#include "command/fixtures.hpp"

namespace nearcell::test {
namespace {

using namespace fixtures;

class Refusals : public CommandTest {
 protected:
  void SetUp() override {
    if (run("info", kCaps).status != 0) GTEST_SKIP() << "a sanitizer needs far more address space";
  }

  void expect_refusal(const std::string& arguments, const std::string& cause) const {
    expect_failure(arguments, 1, cause, kCaps);
  }

  /// The length of a gzipped file is not known in advance, so it may be refused for another cause.
  void expect_refused_file(const std::string& name, const std::string& content,
                           const std::string& cause, const std::string& gzip_cause = "") const {
    write(name, content);
    expect_refusal("within -r 2 " + name, cause);
    ASSERT_EQ(shell("gzip -f " + name).status, 0);
    expect_refusal("within -r 2 " + name + ".gz", gzip_cause.empty() ? cause : gzip_cause);
  }

 private:
  static constexpr const char* kCaps = "ulimit -v 3906250; timeout 10";
};

struct NamedFile {
  std::string name;
  std::string content;
};

/// A file of each format that has a count. Each holds three points, whatever it claims.
std::vector<NamedFile> files_claiming(const std::string& count) {
  const auto claim = [&](std::string text, const std::string& after) {
    return text.replace(text.find("\n3" + after) + 1, 1, count);
  };
  return {{"a.xyz", count + "\n\n" + kAtoms},
          {"a.gro", "title\n" + count + "\n" + kGroAtoms},
          {"a.dump", claim(dump("xy xz yz\n" + kBounds, kDumpAtoms), "\n")},
          {"a.data", claim(data(kAtomic), " atoms")},
          {"text.ply", ply("ascii", count) + kPlyText},
          {"binary.ply", ply("binary_little_endian", count) + ply_bytes(false)},
          {"a.pts", count + "\n" + kRows},
          {"a.npy", npy("<f4", false, "(" + count + ", 3)", std::vector<float>(9))},
          {"frames.npy", npy("<f4", true, "(" + count + ", 3, 3)", std::vector<float>(9))}};
}

TEST_F(Refusals, AHeaderThatClaimsBillionsOfPoints) {
  // One is under the limit of points, and one is past 32 bits.
  for (const std::string count : {"2000000000", "9000000000"}) {
    for (const auto& [name, content] : files_claiming(count))
      expect_refused_file(name, content, count);
  }
}

TEST_F(Refusals, AFileThatIsCutOff) {
  const auto cut = [&](const std::string& name, const std::string& whole, const std::string& before,
                       const std::string& cause) {
    expect_refused_file(name, whole.substr(0, whole.rfind(before)), cause);
  };
  cut("a.xyz", "3\n\n" + kAtoms, " 0\nH", ":4: the file ends after 2 of 3 atoms");
  cut("a.xyz", "3\n\n" + kAtoms, " 0\n", ":5: expected at least 4 columns");
  cut("a.gro", "t\n3\n" + kGroAtoms, "500", ":4: the file ends after 2 of 3 atoms");
  cut("a.pdb", kPdbAtoms, "000   0.000", ":5: the atom's line ends before column 54");
  cut("a.dump", dump_spellings()[0], " 0 0\n", ":13: the file ends after 2 of 3 atoms");
  cut("a.dump", dump_spellings()[0], "0 10 0\n", ":9: the file ends before the box");
  cut("a.data", data(kAtomic), " 0 # oxygen", ":18: the file ends after 2 of 3 atoms");
  cut("a.ply", ply("ascii") + kPlyText, ".25\n9", ":14: the file ends after 2 of 3 vertices");
  cut("a.ply", ply("binary_big_endian") + ply_bytes(true), "\r", "ends within the 3 items");
  cut("a.csv", kRows, ",0.125", ":3: expected 3 columns, but found 2");
  expect_refused_file("a.npy", npy("<f4", false, "(3, 3)", std::vector<float>(8)),
                      "needs 36 bytes of data, but the file has 32",
                      "the file ends before the array of shape (3, 3) does");
}

// Some readers have all that they need before the end. The padding puts that beyond a first read.
TEST_F(Refusals, AGzippedFileThatIsCutOff) {
  const std::string padding(1 << 20, '\n');
  const std::vector<NamedFile> whole = {
      {"a.xyz", "3\n\n" + kAtoms + padding},
      {"a.gro", "t\n3\n" + kGroAtoms + kGroBox + padding},
      {"a.pdb", kPdbAtoms + "END\n" + padding},
      {"a.dump", dump_spellings()[0] + padding},
      {"a.data", data(kAtomic) + padding},
      {"text.ply", ply("ascii") + kPlyText + padding},
      {"binary.ply", ply("binary_big_endian") + ply_bytes(true) + padding},
      {"a.csv", kRows + padding},
      {"a.npy", npy("<f4", false, "(3, 3)", std::vector<float>(9))}};
  for (const auto& [name, content] : whole) {
    write(name, content);
    ASSERT_EQ(shell(message("gzip ", name, " && truncate -s -3 ", name, ".gz")).status, 0);
    expect_refusal("within -r 2 " + name + ".gz", "the gzipped data is cut off");
  }
}

// A table with its coordinates in rows is such a file. No reader may take quadratic time over one.
TEST_F(Refusals, AFileWithVeryLongLines) {
  const auto many = [](const std::string& word) { return joined(std::vector(500'000, word), " "); };
  expect_refused_file("a.txt", many("1.5") + "\n1 2\n", ":1: expected 2 columns");
  expect_refused_file("a.xyz", "3\n" + many("[") + "\n", "ends after 0 of 3 atoms");
  expect_refused_file("a.gro", "t\n0\n" + many("1.1.") + many(" "), "the 3 or 9 numbers");
}

// The periodic cell is about 30 wide.
TEST_F(Refusals, ARadiusAMillionCellsWide) {
  report("generate liquid -n 20000 -o set.xyz");
  for (const std::string search : {"within", "within --periodic xy", "within -o list", "bench"})
    expect_refusal(search + " set.xyz -r 3e7", "is a length in the wrong unit");
  expect_refusal("stats set.xyz -r 3e7", "the periodic images within the radius would take");
  EXPECT_EQ(files(), 1);
}

TEST_F(Refusals, AKTooLargeToHold) {
  report("generate liquid -n 100 -o set.xyz");
  for (const std::string search : {"nearest", "stats"})
    expect_refusal(search + " set.xyz -k 2e9", "the neighbours of one point would take");
  expect_refusal("bench set.xyz -k 2e9 --periodic none", "the result would take about 2.4 TB");
}

// The other commands never hold a whole result.
TEST_F(Refusals, AResultTooLargeToHold) {
  report("generate uniform -n 100000 -o set.npy");
  for (const std::string search : {"-r 10", "-r 10 --csr", "-r 0.2 --vectors", "-k 10000"})
    expect_refusal("bench set.npy " + search, "entries, but the memory limit is");
}

}  // namespace
}  // namespace nearcell::test
