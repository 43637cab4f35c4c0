// The file formats, in the forms that programs and people save them.
#include <algorithm>
#include <bit>

#include "base/message.hpp"
#include "command/command.hpp"

namespace nearcell::test {
namespace {

class Formats : public CommandTest {
 protected:
  nlohmann::json search(const std::string& name, const std::string& content) const {
    write(name, content);
    return report("within " + name + " -r 2 --shifts");
  }

  void expect_broken(const std::string& name, const std::string& content,
                     const std::string& text) const {
    write(name, content);
    expect_failure("within " + name + " -r 2", 1, name + text);
  }
};

const std::string kAtoms = "H 0.5 0 0\nO 9.5 0 0\nH 1 1 0\n";
const std::string kLattice = "Lattice=\"10 0 0 1 10 0 0 0 10\"";

TEST_F(Formats, XyzIsReadHoweverItIsSpelled) {
  const auto expected = search("clean.xyz", "3\n" + kLattice + "\n" + kAtoms);
  ASSERT_EQ(expected["pairs"], 3);
  for (const std::string& content : std::vector<std::string>{
           "\xEF\xBB\xBF"
           "3\r\n" +
               kLattice + "\r\nH 0.5 0 0\r\nO 9.5 0 0\r\nH 1 1 0",
           "3\r" + kLattice + "\rH 0.5 0 0\rO 9.5 0 0\rH 1 1 0\r",
           "\n   3 \n" + kLattice + "\n\tH\t+.5  0. -0 extra\n8 0.95D+01 0 0\nH 1E0 1 0\n\n \n",
           "3\nlattice = [[10,0,0], [1, 10, 0], [0,0,10]] pbc=[True, true, T] flag\n" + kAtoms,
           "3\nnote=\"pbc=\\\"F F F\\\" isn't meant\" Lattice={10 0 0 1 10 0 0 0 10} pbc=T\n" +
               kAtoms,
           "3\nTom's run " + kLattice +
               " Properties=id:I:2:pos:R:3:species:S:1\n1 1 .5 0 0 H\n2 2 9.5 0 0 O\n3 3 1 1 0 "
               "H\n"}) {
    EXPECT_EQ(search("saved.XYZ", content), expected) << content;
  }
}

TEST_F(Formats, FreeTextIsNoCell) {
  for (const std::string comment :
       {"", "cell: 10 10 10", "lattice=fcc a = 4 pbc=no \"unclosed", "= = [", "pbc=\"F F F\""}) {
    const auto summary = search("plain.xyz", message("3\n", comment, "\n", kAtoms));
    EXPECT_TRUE(summary["cell"].is_null()) << comment;
    EXPECT_EQ(summary["pairs"], 1);
  }
  EXPECT_EQ(search("none.extxyz", "0\n\n")["points"], 0);
}

TEST_F(Formats, BrokenXyzGetsItsLineAndCause) {
  expect_broken("a.xyz", "", ": the file is empty");
  expect_broken("a.xyz", "1.5 2.5 3.5\n", ":1: expected the number of atoms");
  expect_broken("a.xyz", "2\n\n" + kAtoms, ":5: expected the number of atoms of another frame");
  expect_broken("a.xyz", "2000000000\n\n" + kAtoms, ":5: the file ends after 3 of 2000000000");
  expect_broken("a.xyz", "9000000000\n\n", ":1: the frame has 9000000000 atoms");
  expect_broken("a.xyz", "1\n\nH 1 2\n", ":3: expected a label and three coordinates");
  expect_broken("a.xyz", "1\n\nH 1 2,5 3\n", ":3: y is '2,5'");
  expect_broken("a.xyz", "1\n\nH 1 2 nan\n", ":3: z is 'nan'");
  expect_broken("a.xyz", "3\nLattice=\"1 2 3 4\"\n" + kAtoms, ":2: Lattice must be 9 numbers");
  expect_broken("a.xyz", "3\nLattice=\"10 0 0 0 10 0 0 0 10\n" + kAtoms,
                ":2: Lattice must be 9 numbers");
  expect_broken("a.xyz", "3\n" + kLattice + " pbc=\"T T\"\n" + kAtoms, ":2: pbc must be");
  expect_broken("a.xyz", "3\nProperties=species:S:1:velo:R:3\n" + kAtoms,
                ":2: Properties has no pos");
  expect_broken("a.xyz", "3\nProperties=species:S:1:pos:R:3:q:R:1\n" + kAtoms,
                ":3: expected the 5 columns");
  expect_broken("a.xyz",
                std::string("\xFF\xFE"
                            "3\0\n\0",
                            6),
                ":1: this is not UTF-8");
  expect_broken("a.dat", "1 2 3\n", ": unknown format");
}

template <class T>
std::string npy(const std::string& type, bool fortran, const std::string& shape,
                const std::vector<T>& values, char version = 1) {
  const std::string header = "{'shape': " + shape +
                             ", 'fortran_order': " + (fortran ? "True" : "False") + ", 'descr': '" +
                             type + "'}\n";
  std::string bytes = std::string("\x93NUMPY") + version + '\0' + static_cast<char>(header.size()) +
                      std::string(version == 1 ? 1 : 3, '\0') + header;
  for (const T value : values) {
    auto item = std::bit_cast<std::array<char, sizeof(T)>>(value);
    if (type[0] == '>') std::ranges::reverse(item);
    bytes.append(item.begin(), item.end());
  }
  return bytes;
}

TEST_F(Formats, NpyInEveryTypeAndOrder) {
  const auto expected = search("clean.xyz", "2\n\nH 1 2 3\nH 1.5 3 4\n");
  ASSERT_EQ(expected["distance_sum"], 1.5);
  EXPECT_EQ(search("a.npy", npy<double>("<f8", false, "(2, 3)", {1, 2, 3, 1.5, 3, 4})), expected);
  EXPECT_EQ(search("a.npy", npy<double>(">f8", true, "(2L, 3L)", {1, 1.5, 2, 3, 3, 4})), expected);
  EXPECT_EQ(search("a.npy", npy<float>(">f4", false, "(1, 2, 3)", {1, 2, 3, 1.5, 3, 4}, 2)),
            expected);
  EXPECT_EQ(search("a.npy", npy<float>("<f4", false, "(0, 3)", {}))["points"], 0);
}

TEST_F(Formats, NpyFramesInTwoDimensions) {
  for (const std::string& content :
       {npy<double>("<f8", false, "(2, 2, 2)", {0, 0, 3, 4, 1, 1, 1, 9}),
        npy<float>("<f4", true, "(2, 2, 2)", {0, 1, 3, 1, 0, 1, 4, 9})}) {
    write("a.npy", content);
    const auto frames = reports("within a.npy -r 6 --cell 100,10");
    ASSERT_EQ(frames.size(), 2);
    EXPECT_EQ(frames[0]["distance_sum"], 5.0);
    EXPECT_EQ(frames[1]["distance_sum"], 2.0);
  }
}

TEST_F(Formats, BrokenNpyGetsItsCause) {
  expect_broken("a.npy", "1 2 3\n4 5 6\n", ": this is not a .npy file");
  expect_broken("a.npy", "\x93NUM", ": the .npy header is cut off");
  expect_broken("a.npy", npy<int>("<i4", false, "(1, 3)", {1, 2, 3}),
                ": the array's type is '<i4'");
  expect_broken("a.npy", npy<float>("<f4", false, "(1, 4)", {1, 2, 3, 4}),
                ": the array's shape is (1, 4)");
  expect_broken("a.npy", npy<float>("<f4", false, "(2000000000, 3)", {1, 2, 3}),
                ": shape (2000000000, 3) needs");
  expect_broken("a.npy", npy<float>("<f4", false, "(2, 1, 2)", {1, 2, 3, NAN}),
                ", frame 1: point 0 has y = nan");
}

}  // namespace
}  // namespace nearcell::test
