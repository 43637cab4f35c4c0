// nearcell-lmp must print what stock LAMMPS prints.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "lammps_run.hpp"
#include "scripts.hpp"

namespace nearcell::test {
namespace {

using Builders = std::vector<std::string>;

const std::string ours = "nearcell";
const std::string derived = "LAMMPS, because it is derived from another list";

/// Runs both programs. Thermo output must agree to 1e-10, which is relative for numbers above 1,
/// the lists must be equally long, and nearcell must have built `lists` of them at every rebuild.
LammpsRun expect_as_stock(const std::string& script, const Builders& builders = {ours},
                          const Launch& launch = {}, int lists = 1) {
  const LammpsRun stock = run_lammps(STOCK_LMP, script, launch);
  LammpsRun actual = run_lammps(NEARCELL_LMP, script, launch);
  EXPECT_TRUE(stock.succeeded) << stock.output;
  EXPECT_TRUE(actual.succeeded) << actual.output;

  EXPECT_EQ(actual.builders, builders);
  EXPECT_GT(stock.rebuilds, 2);
  EXPECT_EQ(actual.built_by_nearcell, lists * stock.rebuilds);
  EXPECT_EQ(actual.neighbors, stock.neighbors);
  EXPECT_GT(stock.thermo.size(), 1);
  EXPECT_EQ(actual.thermo.size(), stock.thermo.size());
  for (std::size_t line = 0; line < std::min(actual.thermo.size(), stock.thermo.size()); ++line) {
    const std::vector<double>& expected = stock.thermo[line];
    EXPECT_GE(expected.size(), 9);
    for (std::size_t c = 0; c < expected.size(); ++c) {
      EXPECT_NEAR(actual.thermo[line].at(c), expected[c],
                  1e-10 * std::max(1.0, std::abs(expected[c])))
          << "line " << line << ", column " << c;
    }
  }
  return actual;
}

void expect_left_to_lammps(const std::string& script, const std::string& reason) {
  expect_as_stock(script, {"LAMMPS, because " + reason}, {}, 0);
}

TEST(Lammps, Melt) { expect_as_stock(melt() + run(50)); }

TEST(Lammps, MeltOnFourRanks) { expect_as_stock(melt() + run(50), {ours}, {.ranks = 4}); }

TEST(Lammps, MeltOnTwoThreads) { expect_as_stock(melt() + run(30), {ours}, {.threads = 2}); }

TEST(Lammps, NewtonOff) { expect_as_stock(melt("newton off") + run(50), {ours}, {.ranks = 2}); }

TEST(Lammps, TriclinicNpt) {
  expect_as_stock(melt("", "prism 0 6 0 6 0 6 2 -1 1") + "unfix move\n" +
                      "fix move all npt temp 2 2 0.5 tri 4 4 2\n" + run(50, "xy xz yz"),
                  {ours}, {.ranks = 2});
}

TEST(Lammps, CutoffsByType) {
  expect_as_stock(melt() + "pair_coeff 1 2 1.2 0.9 1.6\npair_coeff 2 2 0.6 1 3.1\n" + run(50));
}

TEST(Lammps, Eam) {
  expect_as_stock(
      crystal("fcc 3.615", "pair_style eam\npair_coeff 1 1 ${data}/potentials/Cu_u3.eam") +
      run(50));
}

TEST(Lammps, Tersoff) {
  expect_as_stock(crystal("diamond 5.43",
                          "pair_style tersoff\npair_coeff * * ${data}/potentials/Si.tersoff Si") +
                  run(50));
}

TEST(Lammps, Peptide) {
  expect_as_stock(peptide("pair_style lj/charmm/coul/long 8 10\nkspace_style pppm 1e-4") +
                      "fix rigid all shake 1e-6 20 0 m 1.008 a 31\n" + run(20),
                  {ours}, {.ranks = 2});
}

// Without a long-range solver, partners are dropped from the rows and not tagged.
TEST(Lammps, PeptideWithPartnersDropped) {
  expect_as_stock(peptide("pair_style lj/charmm/coul/charmm 6 8") + run(20));
}

TEST(Lammps, LatticeWithPairsAtTheCutoff) {
  const std::string script = R"(
lattice sc 1
region cell block 0 6 0 6 0 6
create_box 1 cell
create_atoms 1 box
mass 1 1
pair_style lj/cut 1.5
pair_coeff * * 1 0.9
neighbor 0.5 bin
neigh_modify delay 0 every 5 check no
)";
  // Each of the 216 atoms has 32 others within 2, and only 26 nearer than that.
  EXPECT_EQ(expect_as_stock(script + run(10)).neighbors, std::vector<double>{3456});
}

TEST(Lammps, PartnersAndTheirFarImages) {
  expect_as_stock(small_net() + "special_bonds lj 0 0.3 0.6\n" + run(30) +
                  "special_bonds lj 0.2 1 0\n" + run(30));
}

TEST(Lammps, TwoDimensions) {
  const std::string script = R"(
dimension 2
lattice hex 0.8
region cell block 0 12 0 8 -0.25 0.25
create_box 1 cell
create_atoms 1 box
mass 1 1
velocity all create 2 4711 loop geom
pair_style lj/cut 2.5
pair_coeff * * 1 1
neigh_modify delay 0
fix move all nve
fix flat all enforce2d
)";
  expect_as_stock(script + run(50));
}

TEST(Lammps, EmptyRanksAndTiles) {
  expect_as_stock(melt("boundary p p f\nprocessors 1 1 3") +
                      "change_box all z final -1 40 units box\n" + run(20) +
                      "comm_style tiled\nbalance 1 rcb\n" + run(20),
                  {ours}, {.ranks = 3});
}

TEST(Lammps, ClearRestartsAndNewSettings) {
  // The skin is set before the box exists, and so before the adapter takes over.
  expect_as_stock(melt("neighbor 0.45 nsq") + run(20) + "write_restart saved\nclear\n" +
                      "read_restart saved\nneigh_modify delay 0\nfix move all nve\n" + run(20) +
                      "pair_coeff * * 1 1 3\n" + run(20) + "if '1 > 0' then clear\n" + melt() +
                      run(20),
                  {ours, ours, ours});
}

TEST(Lammps, ListsDerivedFromOurs) {
  const std::string hybrid = R"(
pair_style hybrid lj/cut 2.5 morse 2.2
pair_coeff 1 * lj/cut 1 1
pair_coeff 2 2 morse 1 4 1.1
)";
  expect_as_stock(melt() + hybrid + run(30), {derived, derived, ours});
  const std::string half_from_full = R"(
pair_style hybrid/overlay tersoff lj/cut 3
pair_coeff * * tersoff ${data}/potentials/Si.tersoff Si
pair_coeff * * lj/cut 0.01 2
)";
  expect_as_stock(crystal("diamond 5.43", half_from_full) + run(30), {ours, derived});
}

// This one needs LAMMPS's bins to be kept up, although nearcell builds the pair style's list.
TEST(Lammps, OccasionalListBesideOurs) {
  const std::string count =
      "compute near all coord/atom cutoff 1.4\ncompute total all reduce sum c_near\n";
  expect_as_stock(melt() + count + run(30, "c_total"), {ours, "LAMMPS, because it is occasional"});
}

TEST(Lammps, HandsAListBackAndTakesItAgain) {
  const std::string script = melt() + run(20) + "neigh_modify exclude type 1 2\n" + run(10) +
                             "neigh_modify exclude none\n" + run(0);
  const LammpsRun stock = run_lammps(STOCK_LMP, script, {});
  const LammpsRun actual = run_lammps(NEARCELL_LMP, script, {});
  EXPECT_EQ(actual.builders,
            (Builders{ours, "LAMMPS, because neigh_modify exclude is in use", ours}));
  EXPECT_EQ(actual.neighbors, stock.neighbors);
  EXPECT_EQ(actual.neighbors.size(), 3);
}

TEST(Lammps, LeavesSettingsThatItCannotServe) {
  expect_left_to_lammps(melt() + "neigh_modify exclude type 2 2\n" + run(30),
                        "neigh_modify exclude is in use");
  expect_left_to_lammps(
      melt("atom_modify first some") + "group some type 1\nneigh_modify include some\n" + run(30),
      "atom_modify first is in use");
  expect_left_to_lammps(melt("atom_modify id no") + run(30), "newton is on and atoms have no IDs");
  expect_left_to_lammps(melt("neighbor 0.3 multi") + run(30),
                        "the neighbor style or the communication mode is multi");
}

TEST(Lammps, LeavesListsThatItCannotServe) {
  expect_left_to_lammps(melt() + "run_style respa 2 2 inner 1 1.2 1.6 outer 2\n" + run(30),
                        "it has rRESPA levels");
  const std::string grains = R"(
atom_style sphere
comm_modify vel yes
lattice sc 0.95
region cell block 0 6 0 6 0 6
create_box 1 cell
create_atoms 1 box
velocity all create 2 4711 loop geom
pair_style gran/hooke 200 NULL 1 NULL 0.5 0
pair_coeff * *
neigh_modify delay 0 every 10 check no
fix move all nve/sphere
)";
  expect_left_to_lammps(grains + run(30), "it is granular");
  expect_left_to_lammps(
      crystal("diamond 3.6", "pair_style rebo\npair_coeff * * ${data}/potentials/CH.rebo C") +
          "neighbor 0.1 bin\n" + run(20),
      "it has rows for ghosts");
}

// LAMMPS builds a list with its own cutoff in the same way as any other, so only a look inside the
// builder tells them apart. This example model of the KIM API asks for two.
TEST(Lammps, LeavesListsWithTheirOwnCutoffs) {
  const std::string own_cutoff = "LAMMPS, because it has its own cutoff";
  expect_as_stock(
      crystal("fcc 5.3", "pair_style kim ex_model_Ar_P_Morse_MultiCutoff\npair_coeff * * Ar") +
          run(50),
      {own_cutoff, own_cutoff}, {}, 0);
}

TEST(Lammps, LeavesMoleculeTemplates) {
  const std::string script = R"(
molecule dimer ${data}/examples/deposit/molecule.dimer
atom_style template dimer
lattice sc 0.12
region cell block 0 4 0 4 0 4
create_box 3 cell bond/types 1
create_atoms 0 box mol dimer 4711
mass * 1
pair_style lj/cut 2.5
pair_coeff * * 1 1
bond_style harmonic
bond_coeff 1 50 0.9
neigh_modify delay 0 every 5 check no
fix move all nve
)";
  expect_left_to_lammps(script + run(10), "bonds come from molecule templates");
}

TEST(Lammps, ReportsAFailedSearchAsALammpsError) {
  const std::string script = melt("boundary f f f\natom_modify sort 0 0\nneighbor 0.3 nsq") +
                             "pair_coeff * * 1 1 1e120\n" + run(0);
  const LammpsRun actual = run_lammps(NEARCELL_LMP, script, {});
  EXPECT_FALSE(actual.succeeded);
  EXPECT_NE(actual.output.find("ERROR on proc 0: nearcell: "), std::string::npos) << actual.output;
}

}  // namespace
}  // namespace nearcell::test
