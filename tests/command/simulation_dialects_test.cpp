// PDB, GROMACS and LAMMPS files as real programs write them.
#include "command/dialects.hpp"

namespace nearcell::test {
namespace {

using SimulationDialects = DialectTest;

/// `name` fills columns 13 to 16.
std::string atom(const std::string& name, const std::string& position,
                 const std::string& element = "", const std::string& residue = "ALA") {
  return "ATOM      1 " + name + " " + residue + " A   1    " + position +
         "  1.00  0.00          " + element + "\n";
}

const std::string kFirst = "   0.500   1.000   1.000";
const std::string kAcross = "   9.600   1.000   1.000";
const std::string kNear = "   1.700   1.400   1.200";
const std::string kOxygens = atom(" O  ", kFirst) + atom(" O  ", kAcross) + atom(" O  ", kNear);
const std::string kCubeCryst1 = "CRYST1   10.000   10.000   10.000  90.00  90.00  90.00";

TEST_F(SimulationDialects, OnlyP1IsPeriodic) {
  for (const char* group : {"", " P 1           1", " P1", " P 1 1", "               1"})
    EXPECT_EQ(entries("a.pdb", message(kCubeCryst1, group, "\n", kOxygens)), Entries{4}) << group;
  for (const char* group : {" P 21 21 21    4", " P -1", " P 1 21 1", " P 1 1 2", " C 1 2 1"}) {
    const std::string content = message(kCubeCryst1, group, "\n", kOxygens);
    EXPECT_EQ(entries("a.pdb", content), Entries{2}) << group;
    EXPECT_EQ(entries("a.pdb", content, "--periodic xyz"), Entries{4}) << group;
  }
}

TEST_F(SimulationDialects, TheModelsOfAnAssemblyAreOneStructure) {
  const std::string models = "MODEL        1\n" + atom(" O  ", kFirst) +
                             "ENDMDL\nMODEL        2\n" + atom(" O  ", kNear) + "ENDMDL\n";
  for (const char* name : {"a.pdb1", "A.PDB12"})
    EXPECT_EQ(entries(name, models + "END\n"), Entries{2});
  EXPECT_EQ(entries("a.pdb", models), (Entries{0, 0}));
  EXPECT_EQ(entries("a.pdb2", models, "--format pdb"), (Entries{0, 0}));
  expect_broken("a.pdb1", models.substr(0, models.rfind("ENDMDL")), ":5: the file ends within");
}

TEST_F(SimulationDialects, PdbCells) {
  // SCALE has beta = 80 degrees, which is not the same cell turned.
  EXPECT_EQ(entries("a.pdb",
                    "CRYST1   10.000   10.000   10.000  90.00 100.00  90.00 P 1\n"
                    "SCALE1      0.100000  0.000000 -0.017633        0.00000\n"
                    "SCALE2      0.000000  0.100000  0.000000        0.00000\n"
                    "SCALE3      0.000000  0.000000  0.101543        0.00000\n" +
                        atom(" O  ", "   3.000   5.000   0.500") +
                        atom(" O  ", "   1.500   5.000   9.300")),
            Entries{2});
  EXPECT_EQ(entries("a.pdb",
                    "TITLE   positions{angstrom} cell{atomic_unit}\n"
                    "CRYST1   18.897   18.897   18.897  90.00  90.00  90.00 P 1\n" +
                        kOxygens),
            Entries{4});
  for (const std::string& cryst1 : {kCubeCryst1.substr(0, 50), kCubeCryst1.substr(0, 33),
                                    kCubeCryst1.substr(0, 33) + "  10.00  10.00 170.00"})
    expect_cell_in_doubt("a.pdb", message(cryst1, "\n", kOxygens), ":1: ");
}

TEST_F(SimulationDialects, PdbCoordinatesTooWideForTheirColumns) {
  const auto distance = [&](const char* first, const char* second) {
    return search("a.pdb", atom(" O  ", first, " O") + atom(" O  ", second, " O"),
                  "--cutoff O-O=2")["distance_sum"];
  };
  EXPECT_NEAR(distance("10001.2561432.6851460.403", "10001.2561432.6851461.407"), 1.004, 1e-9);
  EXPECT_NEAR(distance("   1.000   1.000-1000.004", "   1.000   1.000-999.000"), 1.004, 1e-9);
  EXPECT_NEAR(distance("10001.2510001.2510001.25", "10001.2510001.2510002.50"), 1.25, 1e-9);
  expect_broken("a.pdb", atom(" O  ", " " + kFirst), ":1: x, y and z are not in columns");
}

TEST_F(SimulationDialects, PdbElementsHaveNoCaseAndNamesKeepTheirs) {
  EXPECT_EQ(
      entries("a.pdb", atom("CL  ", kFirst, "CL") + atom("CL  ", kNear, "Cl"), "--cutoff Cl-Cl=2"),
      Entries{2});
  const std::string names = atom(" CA ", kFirst) + atom(" CA ", kNear) + atom("Ca  ", kNear);
  EXPECT_EQ(entries("a.pdb", names, "--cutoff CA-CA=2"), Entries{2});
  EXPECT_EQ(entries("a.pdb", names, "--cutoff CA-Ca=2"), Entries{4});

  const std::string carbons = atom(" CA ", kFirst) + atom(" C  ", kNear) + atom("CA  ", kNear) +
                              atom(" CL ", kNear, "", " CL");
  expect_broken("a.pdb", carbons, ":1: the atom 'CA' has no element", "--cutoff C-C=2");
  EXPECT_EQ(entries("a.pdb", carbons, "--cutoff C-C=2 --type-column element"), Entries{2});
  EXPECT_EQ(entries("a.pdb", carbons, "--cutoff C-C=2 --type-column name"), Entries{0});
  EXPECT_EQ(entries("a.pdb", atom(" CA ", kFirst, " C") + atom(" CB ", kNear, " C"),
                    "--cutoff CA-CB=2 --type-column name"),
            Entries{2});
}

TEST_F(SimulationDialects, GroBoxes) {
  const std::string start = "t\n3\n    1SOL     OW    1" + kFirst + "\n    1SOL     OW    2" +
                            kAcross + "\n    1SOL     OW    3" + kNear + "\n";
  for (const char* box : {"  10.00000  10.00000  10.00000", "10.5 10.5 10",
                          "  10.00000  10.00000  20\n", "  10.0000040000.0000040000.00000\n"})
    EXPECT_EQ(entries("a.gro", start + box), Entries{4}) << box;
  EXPECT_EQ(search("a.gro", start + "40000.0000050000.0000060000.00000\n")["cell"][1][1], 50000);
  for (const char* box : {"  10.00000  10.00000  1", "  10.00000  10.00000  10.0", "  10.00000  1",
                          "********** 1 1\n"})
    expect_cell_in_doubt("a.gro", start + box, ":6: ");
  std::string wide = start;
  wide.replace(wide.find(kNear), kNear.size(), "10001.2561432.6851460.403");
  expect_broken("a.gro", wide + "9 9 9\n", ":5: a coordinate is too wide");
}

/// Three atoms in a cube of edge 10. Each has `before` between its id and x, and `after` z.
std::string data_file(const std::string& heading, const std::string& before,
                      const std::string& after,
                      const std::string& box = "0 10 xlo xhi\n0 10 ylo yhi\n0 10 zlo zhi\n") {
  return message("title\nwhich goes on\n\n3 atoms\n2 atom types\n", box, "\nAtoms", heading, "\n1 ",
                 before, " 0.5 1 1 ", after, "\n2 ", before, " 9.6 1 1 ", after, "\n3 ", before,
                 " 1.7 1.4 1.2 ", after, "\n");
}

TEST_F(SimulationDialects, LammpsStylesPlaceTheTypeAndThePosition) {
  for (const auto& [style, before, after] :
       {std::tuple{"template", "1 1 1 2", ""},
        {"dielectric: id mol type q", "1 2 0", "0 0 1 1 0 1 1 0"},
        {"rheo", "2 0 1.0", "0 0 0"},
        {"rheo/thermal", "2 0 1.0 0.5", ""},
        {"amoeba", "1 2 0.4", ""},
        {"mesont", "1 2 -1 2 976 6.7 10 0", ""},
        {"Full/kk/device", "1 2 0.4", ""},
        {"hybrid sphere dipole", "2", "1 1 0 0 0 1"},
        {"id type x y z", "2", ""}}) {
    EXPECT_EQ(
        entries("a.data", data_file(message(" # ", style, "\n"), before, after), "--cutoff 2-2=2"),
        Entries{4})
        << style;
  }
  EXPECT_EQ(entries("a.data", data_file("\nid type x y z", "1", "")), Entries{4});
}

TEST_F(SimulationDialects, AnUnknownLammpsStyleIsNeverGuessed) {
  for (const char* heading : {" # mine\n", " # sph/mine\n"}) {
    expect_doubt("a.data", data_file(heading, "1", "7 7"), ":12: atom style '", "--columns 3,4,5",
                 {4});
    EXPECT_EQ(entries("a.data", data_file(heading, "2", "7 7"),
                      "--columns 3,4,5 --type-column 2 --cutoff 2-2=2"),
              Entries{4});
  }
  for (const char* after : {"1", "-0.5", "1.0 2.5"}) {
    expect_doubt("a.data", data_file("\n", "1", after), ":12: the atom style cannot be told",
                 "--atom-style hybrid", {4});
  }
  EXPECT_EQ(entries("a.data", data_file("\n", "1 -0.5", "")), Entries{4});
}

TEST_F(SimulationDialects, ABrokenLammpsBoxIsADoubt) {
  expect_cell_in_doubt("a.data", data_file("\n", "1", "", ""), ":7: the header gives no box");
  expect_cell_in_doubt("a.data", data_file("\n", "1", "", "10 xlo xhi\n"),
                       ":6: expected 2 numbers");
  const auto dump = [](const char* box, const char* names) {
    return message("ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n3\n", box, "ITEM: ATOMS ", names,
                   "\n0.5 1 1\n9.6 1 1\n1.7 1.4 1.2\n");
  };
  for (const char* box :
       {"", "ITEM: BOX BOUNDS\n0 10\n0 10\n", "ITEM: BOX BOUNDS pp\n0 10\n0 10\n0 10\n"})
    expect_cell_in_doubt("a.dump", dump(box, "x y z"), ":");
  expect_broken("a.dump", dump("", "xs ys zs"),
                ":5: the frame has no ITEM: BOX BOUNDS, and the scaled", "--periodic none");
}

}  // namespace
}  // namespace nearcell::test
