// What holds for the input whatever its format.
#include <cmath>

#include "command/dialects.hpp"
#include "command/fixtures.hpp"
#include "geometry/point_reader.hpp"
#include "io/frames.hpp"
#include "parallel/team.hpp"

namespace nearcell::test {
namespace {

using namespace fixtures;

using Reading = DialectTest;

TEST_F(Reading, OnlyAnotherMemberMayFollowAGzipMember) {
  write("a.xyz", "3\n\n" + kAtoms);
  ASSERT_EQ(shell("gzip a.xyz").status, 0);
  const std::string member = read("a.xyz.gz");
  EXPECT_EQ(entries("b.xyz.gz", member + member), (Entries{2, 2}));
  for (const std::string& rest : {"X" + member.substr(1) + member, "3\n\n" + kAtoms,
                                  std::string(512, '\0') + member, member.substr(0, 1)}) {
    expect_broken("b.xyz.gz", member + rest, ": the gzipped data is ");
    expect_failure("within - --format xyz -r 2", 1, "the gzipped data is ", "cat b.xyz.gz |");
  }
}

TEST_F(Reading, AnUnsupportedFormatIsNamed) {
  using namespace std::string_literals;
  for (const auto& [name, content, cause] :
       {std::tuple{"a.xtc", "\0\0\x07\xCB\0\0\0\3"s, ": this is XTC"},
        {"data.h5", "\x89HDF\r\n\x1A\n\0\0"s, ": this is HDF5"},
        {"a.txt", "LASF\0\0\0\0"s, ": this is LAS"},
        {"a.pdb", "data_1ABC\nloop_\n_atom_site.id\nATOM 1\n"s, ": this is CIF or mmCIF"},
        {"a.sdf", "water\n"s, ": this is SDF"},
        {"POSCAR", "water\n"s, ": this is VASP"},
        {"a.xlsx", "PK\3\4\0\0"s, ": this is a spreadsheet"},
        {"a.npz", "PK\3\4\0\0"s, ": this is an archive (zip)"},
        {"a.bin", "\1\0\0\0\2"s, ": this binary format is not supported"}}) {
    expect_broken(name, content, cause);
    EXPECT_EQ(run(message("within -r 2 ", name)).error.find("--format"), std::string::npos);
  }
  expect_broken("a", "LASF\0\0\0\0"s, ": this is LAS", "--format table");
  EXPECT_EQ(entries("a.csv", "PAR1,x,y\n5,0,0\n5,0,1\n"), Entries{2});
  expect_broken("a.ply", ply("ascii") + kPlyText, ": this is read as ply, which takes no --columns",
                "--columns 1,2");
}

TEST_F(Reading, MessagesEchoTextAsItIs) {
  expect_broken("a.csv", "x,y,Höhe µm\n" + kRows, ":1: 'Höhe µm' may or may not be z");
  expect_broken("a.xyz", "1\n\nH 0 0 a\x1b\xff\xC2\x9B\n", ":3: z is 'a???\?'");
  const std::string forty = joined(std::vector<std::string>(40, "Å"), "");
  expect_broken("a.xyz", "1\n\nH 0 0 Å" + forty + "\n", ":3: z is '" + forty + "...'");
}

TEST_F(Reading, AMistypedTypeFailsBeforeAnySummary) {
  const std::string water = "3\n\n" + kAtoms;
  write("a.xyz", joined(std::vector(300, water), "") + "2\n\nF 0 0 0\nH 0 0 1\n");
  for (const char* input : {"a.xyz", "- --format xyz <a.xyz"}) {
    const Outcome outcome = run(message("within --cutoff H-Fe=2 ", input));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.out, "");
    EXPECT_TRUE(outcome.error.ends_with(
        "no point has the type 'Fe' of --cutoff; the types present are 'F', 'H', 'O'\n"))
        << outcome.error;
    const auto frames = reports(message("within --cutoff H-F=2 ", input));
    ASSERT_EQ(frames.size(), 301);
    EXPECT_EQ(frames[299]["frame"], 299);
    EXPECT_EQ(frames[300]["entries"], 2);
  }
  expect_failure("bench a.xyz --cutoff H-Fe=2", 1, "the types present are 'H', 'O'");
}

/// Three points, of which the first is invalid and the last has x = 2.5.
std::vector<std::pair<std::string, std::string>> files_with_an_invalid_point() {
  const std::string ply_start =
      " 1.0\nelement vertex 3\nproperty float x\nproperty float y\nend_header\n";
  std::string ply_values;
  for (const float value : {NAN, 0.F, 1.F, 0.F, 2.5F, 0.F}) ply_values += binary(value, false);
  const std::string pdb_start = "ATOM      1  O   HOH A   1    ";
  return {{"a.xyz", "3\n\nH -nan 0 0\nH 1 0 0\nH 2.5 0 0\n"},
          {"a.gro",
           "t\n3\n    1SOL     OW    1     nan     nan     nan\n"
           "    1SOL     OW    2   1.000   0.000   0.000\n"
           "    1SOL     OW    3   2.500   0.000   0.000\n9 9 9\n"},
          {"a.pdb", message(pdb_start, "********   0.000   0.000\n", pdb_start,
                            "   1.000   0.000   0.000\n", pdb_start, "   2.500   0.000   0.000\n")},
          {"a.dump", dump("xy xz yz\n" + kBounds, "x y z\ninf 0 0\n1 0 0\n2.5 0 0\n")},
          {"a.data", data("\n\n1 1 nan 0 0\n2 1 1 0 0\n3 1 2.5 0 0\n")},
          {"a.csv", "x,y\n,0\n1,0\n2.5,0\n"},
          {"b.csv", "NA,NA\n1,0\n2.5,0\n"},
          {"text.ply", "ply\nformat ascii" + ply_start + "nan nan\n1 0\n2.5 0\n"},
          {"binary.ply", "ply\nformat binary_little_endian" + ply_start + ply_values},
          {"a.npy", npy<double>("<f8", false, "(3, 2)", {INFINITY, 0, 1, 0, 2.5, 0})}};
}

TEST_F(Reading, AnInvalidPointRecommendsSkipInvalid) {
  for (const auto& [name, content] : files_with_an_invalid_point()) {
    write(name, content);
    expect_failure("within -r 2 " + name, 1, "--skip-invalid");
  }
  write("good.csv", kRows);
  expect_failure("nearest good.csv -k 1 --queries a.xyz", 1, "--skip-invalid");
  expect_failure("stats a.xyz -r 2", 1, "which is not a finite number\n");
  expect_broken("a.csv", "x,y\n1,0\nten,0\n", ":3: x is 'ten'", "--skip-invalid");
}

TEST_F(Reading, AnInvalidPointKeepsItsNumberOnRequest) {
  auto files = files_with_an_invalid_point();
  files.emplace_back("c.csv", "x,y\n,\n1,0\n\n2.5,0\n");
  files.emplace_back("d.csv", ",\n1,0\n2.5,0\n");
  Team team({});
  team.assemble(0);
  for (const auto& [name, content] : files) {
    SCOPED_TRACE(name);
    write(name, content);
    io::ReadOptions options;
    options.path = folder() / name;
    options.skip_invalid = true;
    io::Frame frame;
    if (const auto pending = io::open_frames(options)->next()) pending->parse(frame, team);
    const PointReader points(frame.points);
    ASSERT_EQ(points.size(), 3);
    EXPECT_FALSE(std::isfinite(points[0][0]));
    EXPECT_EQ(points[2][0], 2.5);
  }
}

class SkippedPoints : public CommandTest {};

TEST_F(SkippedPoints, KeepTheirNumbersAlsoInPieces) {
  write("a.csv", "x,y\n0,0\nnan,0\n1,0\n2,0\n0,inf\n");
  for (const std::string limit : {"", " --memory-limit 8"}) {
    EXPECT_EQ(run("within a.csv -r 1.5 --skip-invalid -o -" + limit).out,
              "frame,i,j\n0,0,2\n0,2,0\n0,2,3\n0,3,2\n");
    EXPECT_EQ(run("nearest a.csv -k 1 --skip-invalid -o -" + limit).out,
              "frame,i,j,distance\n0,0,2,1\n0,2,0,1\n0,3,2,1\n");
  }
}

}  // namespace
}  // namespace nearcell::test
