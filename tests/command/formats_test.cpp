// The formats of simulations, in the forms that programs and people save them.
#include <cmath>

#include "base/message.hpp"
#include "command/command.hpp"
#include "command/fixtures.hpp"

namespace nearcell::test {
namespace {

using namespace fixtures;

using Formats = CommandTest;

TEST_F(Formats, XyzIsReadHoweverItIsSpelled) {
  const auto expected = search("clean.xyz", "3\n" + kLattice + "\n" + kAtoms);
  ASSERT_EQ(expected["pairs"], 3);
  for (const std::string& content : xyz_spellings()) {
    EXPECT_EQ(search("saved.XYZ", content), expected) << content;
  }
}

TEST_F(Formats, FreeTextIsNoCell) {
  for (const std::string comment :
       {"", "lattice=fcc a = 4 pbc=no \"unclosed", "= = [", "pbc=\"F F F\""}) {
    const auto summary = search("plain.xyz", message("3\n", comment, "\n", kAtoms));
    EXPECT_TRUE(summary["cell"].is_null()) << comment;
    EXPECT_EQ(summary["pairs"], 1);
  }
  EXPECT_EQ(search("none.extxyz", "0\n\n")["points"], 0);
}

TEST_F(Formats, BrokenXyzGetsItsLineAndCause) {
  expect_broken("a.xyz", "", ": the file is empty");
  expect_broken("a.xyz", "3 atoms\n\n" + kAtoms, ":1: expected the number of atoms");
  expect_broken("a.xyz", "2\n\n" + kAtoms, ":5: there are more atoms than");
  expect_broken("a.xyz", "3\n\n" + kAtoms + "end\n", ":6: expected the number of atoms of another");
  expect_broken("a.xyz", "4\n\n" + kAtoms, ":5: the file ends after 3 of 4 atoms");
  expect_broken("a.xyz", "2000000000\n\n" + kAtoms, ":2: the file is too short for 2000000000");
  expect_broken("a.xyz", "9000000000\n\n", ":1: the frame has 9000000000 atoms");
  expect_broken("a.xyz", "1\n\nH 1 2\n", ":3: expected at least 4 columns");
  expect_broken("a.xyz", "1\n\n0.5 1 2 255\n", ":3: expected an atom's label");
  expect_broken("a.xyz", "1\n\n1 2 0.5 0.5 0.5\n", ":3: this may be an id and a type");
  expect_broken("a.xyz", "1\n\nH 1 2,5 3\n", ":3: y is '2,5'");
  expect_broken("a.xyz", "1\n\nH 1 2 nan\n", ":3: z is 'nan'");
  expect_broken("a.xyz", "3\nLattice=\"1 2 3 4\"\n" + kAtoms, ":2: Lattice must be 9 numbers");
  expect_broken("a.xyz", "3\nLattice=\"10 0 0 0 10 0 0 0 10\n" + kAtoms,
                ":2: Lattice must be 9 numbers");
  expect_broken("a.xyz", "3\n" + kLattice + " pbc=\"T T\"\n" + kAtoms, ":2: pbc must be");
  expect_broken("a.xyz", "3\nProperties=species:S:1:velo:R:3\n" + kAtoms,
                ":2: Properties has no pos");
  expect_broken("a.xyz", "3\nProperties=species:S:1:pos:R:3:q:R:1\n" + kAtoms,
                ":3: expected 5 columns");
  expect_broken("a.xyz", std::string("3\0\n\0", 4), ":1: this is not text");
  expect_broken("a.doc", "1 2 3\n", ": unknown format; give --format");
}

/// Each fixture below holds the same three atoms in the same cell.
class SameAtoms : public CommandTest {
 protected:
  nlohmann::json expected_ = search("clean.xyz", "3\n" + kLattice + "\n" + kAtoms);
};

TEST_F(SameAtoms, Gro) {
  for (const std::string title : {"water, t= 0.0", "", "12"})
    EXPECT_EQ(search("a.gro", message(title, "\n 3\n", kGroAtoms, kGroBox, "\n")), expected_)
        << title;
  EXPECT_EQ(search("a.gro",
                   "five decimals\n3\n"
                   "99999WATERHW12399999   0.50000   0.00000   0.00000\n"
                   "    0WATER   OW    0   9.50000   0.00000   0.00000\n"
                   "    0WATER  HW2    1   1.00000   1.00000   0.00000\n"
                   "  10.00000  10.0000010.0000000   0.00000   0.00000   1.00000   0.00000   "
                   "0.00000   0.00000"),
            expected_);
  write("two.gro", "\n3\n" + kGroAtoms + kGroBox + "\n3\n" + kGroAtoms + "0 0 0\n");
  const auto frames = reports("within two.gro --cutoff OW-HW1=2 --ids --half -o pairs.csv");
  ASSERT_EQ(frames.size(), 2);
  EXPECT_TRUE(frames[1]["cell"].is_null());
  EXPECT_EQ(read("pairs.csv"), "frame,i,j\n0,7,8\n");

  expect_broken("a.gro", "t\n3\n" + kGroAtoms, ":5: the box is missing");
  expect_broken("a.gro", "t\n3\n" + kGroAtoms + "\n", ":6: the box is missing");
  for (const char* end : {"", "\n"}) {
    write("open.gro", "t\n3\n" + kGroAtoms + end);
    EXPECT_EQ(report("within open.gro -r 1 --periodic none")["points"], 3);
  }
  expect_broken("a.gro", "t\n2\n" + kGroAtoms + kGroBox, ":5: there are more atoms than");
  expect_broken("a.gro", "t\n1\n1SOL OW 1 0.5 0.25 0.5\n1 1 1\n",
                ":3: expected x, y and z in columns");
}

TEST_F(Formats, Pdb) {
  const auto expected = search("clean.xyz", "3\nLattice=\"10 10 10\"\n" + kAtoms);
  EXPECT_EQ(search("a.pdb", "REMARK CRYST1 1 1 1\n" + kCube + kPdbAtoms + "END\n"), expected);
  report("within a.pdb --cutoff O-H=2 --ids --half -o pairs.csv");
  EXPECT_EQ(read("pairs.csv"), "frame,i,j\n0,1,2\n0,2,100000\n");

  const std::string model = "MODEL        1\n" + kPdbAtoms + "ENDMDL\n";
  for (const std::string& content :
       {message(kCube, model, model, "END\n"), message(kCube, kPdbAtoms, "END\n", kPdbAtoms),
        message(kCube, kPdbAtoms, kCube, kPdbAtoms)}) {
    write("a.pdb", content);
    const auto frames = reports("within a.pdb -r 2 --shifts");
    ASSERT_EQ(frames.size(), 2) << content;
    EXPECT_EQ(frames[1]["digest"], expected["digest"]);
  }
  expect_broken("a.pdb", "MODEL 1\n" + kPdbAtoms, ":6: the file ends within a MODEL");
  expect_broken("a.pdb", kPdbAtoms.substr(0, 52), ":1: the atom's line ends before column 54");
  expect_broken("a.pdb", " " + kPdbAtoms, ":1: ATOM and HETATM must be");
  expect_broken("a.pdb", "HEADER\n", ": there are no ATOM or HETATM records");
}

TEST_F(Formats, PdbCells) {
  const auto cell = [&](const std::string& records) {
    return search("a.pdb", records + kPdbAtoms)["cell"];
  };
  EXPECT_TRUE(cell("CRYST1    1.000    1.000    1.000  90.00  90.00  90.00 P 1\n").is_null());
  EXPECT_TRUE(cell("CRYST1    0.000    0.000    0.000   0.00   0.00   0.00 P 1\n").is_null());
  const auto primitive = cell("CRYST1   10.000   10.000   10.000  60.00  60.00  60.00 P 1\n");
  EXPECT_NEAR(primitive[1][0], 5, 1e-12);
  EXPECT_NEAR(primitive[2][1], 5 / std::sqrt(3), 1e-12);
  EXPECT_NEAR(primitive[2][2], 10 * std::sqrt(2.0 / 3), 1e-12);
  const auto turned = cell(kCube + kTurnedScale);
  EXPECT_NEAR(turned[0][1], 8, 1e-12);
  EXPECT_NEAR(turned[1][0], -8, 1e-12);
}

TEST_F(SameAtoms, LammpsDump) {
  for (const std::string& content : dump_spellings()) {
    EXPECT_EQ(search("a.lammpstrj", content), expected_) << content;
  }
  EXPECT_EQ(search("dump.melt", dump("xy xz yz\n" + kBounds, kDumpAtoms)), expected_);
  report("within dump.melt --cutoff 1-2=2 --ids -o list");
  EXPECT_EQ(array<std::int64_t>("list/ids.npy"), (std::vector<std::int64_t>{30, 10, 20}));
  EXPECT_EQ(array<std::int64_t>("list/indices.npy"), (std::vector<std::int64_t>{10, 30, 20, 10}));
}

TEST_F(Formats, LammpsDumpBoxes) {
  // The cell is 8 wide from (1, 2, 3), with the tilts -2, -4 and -1.
  write("a.dump", dump("xy xz yz pp fs mm\n-5 9 -2\n1 10 -4\n3 11 -1\n",
                       "xs ys zs\n0 0 0\n0.5 0.25 0.5\n1 1 1\n"));
  write("probe.csv", "2.5,3.5,7\n");
  const auto summary = report("nearest a.dump -k 1 --queries probe.csv");
  EXPECT_EQ(summary["cell"].dump(), "[[8.0,0.0,0.0],[-2.0,8.0,0.0],[-4.0,-1.0,8.0]]");
  EXPECT_EQ(summary["periodic"], "x");
  EXPECT_EQ(summary["kth_distance_sum"], 0.0);

  const auto flat =
      search("a.dump", dump("pp pp pp\n0 10\n0 10\n-0.5 0.5\n", "x y\n0.5 0\n9.5 0\n1 1\n"));
  EXPECT_EQ(flat["periodic"], "xy");
  EXPECT_EQ(flat["pairs"], 3);

  expect_broken("a.dump", dump("pp pp pp\n" + kBounds, kDumpAtoms),
                ":8: expected 2 numbers of the box");
  expect_broken("a.dump", dump("xy xz yz\n" + kBounds, "id vx vy vz\n"),
                ":11: ITEM: ATOMS names no positions");
  expect_broken("a.dump", dump("xy xz yz\n" + kBounds, "x y z\n1 2 3\n1 2\n1 2 3\n"),
                ":13: expected 3 columns");
  expect_broken("a.dump", dump("xy xz yz\n" + kBounds, kDumpAtoms + "4 1 0 0 0\n"),
                ":15: expected the ITEM:");
}

TEST_F(SameAtoms, LammpsData) {
  for (const std::string& content : data_spellings()) {
    EXPECT_EQ(search("a.data", content), expected_) << content;
  }
  EXPECT_EQ(search("a.lmp", data(kSpin), "--atom-style spin"), expected_);
  EXPECT_EQ(search("a.lmp", data(kSixColumns), "--atom-style bond --cutoff 1-2=0")["pairs"], 1);
  EXPECT_EQ(search("data.flat", data(kAtomic, "0 10 xlo xhi\n0 10 ylo yhi\n"))["periodic"], "xy");

  expect_broken("a.data", data(kSpin), ":17: the atom style cannot be told");
  expect_broken("a.data", data(kSixColumns), ":17: the atom style cannot be told",
                "--cutoff 1-2=1");
  expect_broken("a.data", data(" # full" + kAtomic),
                ":17: atom style 'full' does not have 5 columns");
  expect_broken("a.data", data(kAtomic + "4 1 0 0 0\n"), ":20: there are more atoms than the 3");
  expect_broken("a.data", data("\n\n1 1 0 0 0\n"), ":19: the Atoms section ends after 1 of 3");
}

TEST_F(SameAtoms, GzippedAndPiped) {
  EXPECT_EQ(run("within a.xyz.gz -r 2 --shifts --json", "gzip <clean.xyz >a.xyz.gz;").out,
            run("within clean.xyz -r 2 --shifts --json").out);
  for (const char* name : {"clean.xyz", "a.xyz.gz"}) {
    const Outcome piped =
        run("within - --format extxyz -r 2 --shifts --json", message("cat ", name, " |"));
    EXPECT_EQ(nlohmann::json::parse(piped.out), expected_);
  }
  std::string zipped = read("a.xyz.gz");
  expect_broken("b.xyz.gz", zipped.substr(0, zipped.size() - 3), ": the gzipped data is cut off");
  zipped[zipped.size() - 6] ^= 1;
  expect_broken("b.xyz.gz", zipped, ": the gzipped data is damaged");
  expect_failure("within - --format xyz -r 2", 1,
                 "standard input:3: the file ends after 1 of 2000000000",
                 R"(printf '2000000000\n\nH 0 0 0\n' |)");
}

}  // namespace
}  // namespace nearcell::test
