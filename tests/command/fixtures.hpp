// Small files of every format, for the tests of the command and as seeds for the fuzzers.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <string>
#include <tuple>
#include <vector>

#include "base/message.hpp"

namespace nearcell::test::fixtures {

inline const std::string kAtoms = "H 0.5 0 0\nO 9.5 0 0\nH 1 1 0\n";
inline const std::string kLattice = "Lattice=\"10 0 0 1 10 0 0 0 10\"";

inline std::vector<std::string> xyz_spellings() {
  return {
      "\xEF\xBB\xBF"
      "3\r\n" +
          kLattice + "\r\nH 0.5 0 0\r\nO 9.5 0 0\r\nH 1 1 0",
      "3\r" + kLattice + "\rH 0.5 0 0\rO 9.5 0 0\rH 1 1 0\r",
      "\n   3 \n" + kLattice + "\n\tH\t+.5  0. -0 extra\n8 0.95D+01 0 0\nH 1E0 1 0\n\n \n",
      "3\nlattice = [[10,0,0], [1, 10, 0], [0,0,10]] pbc=[True, true, T] flag\n" + kAtoms,
      "3\nnote=\"pbc=\\\"F F F\\\" isn't meant\" Lattice={10 0 0 1 10 0 0 0 10} pbc=T\n" + kAtoms,
      "3\nTom's run " + kLattice +
          " Properties=id:I:2:pos:R:3:species:S:1\n1 1 .5 0 0 H\n2 2 9.5 0 0 O\n3 3 1 1 0 "
          "H\n"};
}

inline const std::string kGroAtoms =
    "    1SOL    HW1    7   0.500   0.000   0.000\n"
    "    1SOL     OW    8   9.500   0.000   0.000-10.1227  0.1000  0.1000\n"
    "    1SOL    HW2    9   1.000   1.000   0.000\n";
inline const std::string kGroBox = "10 10 10 0 0 1 0 0 0\n";

inline const std::string kPdbAtoms =
    "ATOM      1  H1  HOH A   1       0.500   0.000   0.000  1.00  0.00           H\n"
    "ANISOU    1  H1  HOH A   1     2406   1892   1614    198    519   -328       H\n"
    "HETATM    2  O   HOH A   1       9.500   0.000   0.000\n"
    "TER\n"
    "ATOM 100000  H2 BHOH A   1       1.000   1.000   0.000  0.50  0.00           H\n";
inline const std::string kCube =
    "CRYST1   10.000   10.000   10.000  90.00  90.00  90.00 P 1           1\n";

inline const std::string kTurnedScale =
    "SCALE1      0.060000  0.080000  0.000000        0.00000\n"
    "SCALE2     -0.080000  0.060000  0.000000        0.00000\n"
    "SCALE3      0.000000  0.000000  0.100000        0.00000\n";

inline std::string dump(const std::string& box, const std::string& atoms) {
  return "ITEM: UNITS\nlj\nITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n3\nITEM: BOX BOUNDS " + box +
         "ITEM: ATOMS " + atoms;
}

inline const std::string kBounds = "0 11 1\n0 10 0\n0 10 0\n";
inline const std::string kDumpAtoms = "id type x y z\n30 1 0.5 0 0\n10 2 9.5 0 0\n20 1 1 1 0\n";

inline std::vector<std::string> dump_spellings() {
  return {
      dump("xy xz yz pp pp pp\n" + kBounds, kDumpAtoms), dump("xy xz yz\n" + kBounds, kDumpAtoms),
      dump("abc origin pp pp pp\n10 0 0 -1\n1 10 0 -2\n0 0 10 -3\n", kDumpAtoms),
      dump("xy xz yz\n" + kBounds, "zu xs xu yu\n0 9 0.5 0\n0 9 9.5 0\n0 9 1 1\n"),
      dump("xy xz yz\n" + kBounds, "xu yu zu x y z\n9 9 9 0.5 0 0\n9 9 9 9.5 0 0\n9 9 9 1 1 0\n")};
}

inline std::string data(
    const std::string& atoms,
    const std::string& box = "0 10 xlo xhi\n-5 5 ylo yhi # note\n0 10 zlo zhi\n1 0 0 xy xz yz\n") {
  return "3 atoms of water\n\n3 atoms\n2 atom types\n" + box + "\nMasses\n\n1 1\n2 16\n\n Atoms" +
         atoms + "\nVelocities\n\n1 0 0 0\n";
}

inline const std::string kAtomic = "\n\n3 1 0.5 0 0\n1 2 9.5 0 0 # oxygen\n2 1 1 1 0\n";
inline const std::string kSixColumns = "\n\n1 1 1 0.5 0 0\n2 1 2 9.5 0 0\n3 1 1 1 1 0\n";
inline const std::string kSpin =
    "\n\n1 1 0.5 0 0 0 0 1 2.2\n2 1 9.5 0 0 0 0 1 2.2\n3 1 1 1 0 0 0 1 2.2\n";

inline std::vector<std::string> data_spellings() {
  return {data(kAtomic),
          data(kSixColumns),
          data(" # spin/kk" + kSpin),
          data("\n\n1 1 0.5 0 0 1 -1 0\n2 2 9.5 0 0 0 0 0\n3 1 1 1 0 0 0 0\n"),
          data("\n\n1 1 H 0.4 0.5 0 0\n2 1 O -0.8 9.5 0 0\n3 1 H 0.4 1 1 0\n"),
          data(kAtomic, "10 0 0 avec\n1 10 0 bvec\n0 0 10 cvec\n0 0 0 abc origin\n")};
}

inline const std::string kRows = "0.5,1.25,-1\n1.5,1.25,-1\n2.25,0.5,0.125\n";

template <class T>
std::string binary(T value, bool big_endian) {
  auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
  if (big_endian) std::ranges::reverse(bytes);
  return {bytes.begin(), bytes.end()};
}

inline std::string utf16(const std::string& ascii) {
  std::string text = "\xFF\xFE";
  for (const char c : ascii) text += {c, '\0'};
  return text;
}

inline std::vector<std::string> table_spellings() {
  return {kRows,
          "x,y,z\n" + kRows,
          "V1,V2,V3\n" + kRows,
          "% Nodes: 3\n% x y z\n" + kRows,
          "\"x\" \"y\" \"z\"\n\"1\" 0.5 1.25 -1\n\"2\" 1.5 1.25 -1\n\"3\" 2.25 0.5 0.125\n",
          "3\n" + kRows,
          "//X,Y,Z\n3\n" + kRows,
          "Scan 12 of 40\n\n" + kRows + ",,\n \n",
          "Exported,2024\nX (mm),Y (mm),Z (mm)\n" + kRows,
          "pos_x,pos_y,pos_z\nmm,mm,mm\n" + kRows,
          "\uFEFFsep=;\r\nID;Z;Y;X;\r\n1;-1;1,25;0,5;\r\n;;;;\r\n" +
              std::string("2;\u22121;1,25;1,5;\r\n3;0,125;0,5;2,25;"),
          "x,y,z\r0.5 , 1.25 , -1\r1.5, 1.25, -1\r# a note\r2.25e0,+.5,0.125\r",
          "x,y,z\r\r\n0.5,1.25,-1\r\r\n1.5,1.25,-1\r\r\n2.25,0.5,0.125\r\r\n",
          std::string("\"x\",\"y\",\"z\"\n\"0,5\",\"1,25\",\"-1\"\n\"1,5\",\"1,25\",-1\n\"2,25\","
                      "\"0,5\",\"0,"
                      "125\"\n"),
          "note,x,y,z,more\n\"a, \"\"b\"\"\n1,2,3\",0.5,1.25,-1\n" +
              std::string("\"#2\",1.5,1.25,-1,ok\n,2.25,0.5,0.125\n"),
          "# z y x\n  -1  1.25 0.5\n\t-1 1.25\t1.5 # a note\n0.125 0.5 2.25\n",
          "0,5 1,25 -1\n1,5 1,25 -1\n2,25 0,5 0,125\n",
          "0.5\t\t1.25\t-1\n1.5\t\t1.25\t\t-1\n2.25\t0.5\t0.125\n",
          "A 0.5 1.25 -1 255 0 0\nB 1.5 1.25 -1 255 0 0\nC 2.25 0.5 0.125 255 0 0\n",
          utf16("name\tx\ty\tz\r\nP 1\t0.5\t1.25\t-1\r\nP 2\t1.5\t1.25\t-1\r\nP "
                "3\t2.25\t0.5\t0.125\r\n")};
}

inline std::string ply(const std::string& format, const std::string& count = "3") {
  return "ply\nformat " + format +
         " 1.0\ncomment made by hand\nelement face 1\n"
         "property list uchar int vertex_indices\nelement vertex " +
         count +
         "\nproperty uchar red\n"
         "property double z\nproperty float x\nproperty float32 y\nend_header\n";
}

inline const std::string kPlyText = "3 0 1 2\n9 -1 0.5 1.25\n9 -1 1.5 1.25\n9 0.125 2.25 0.5\n";

inline std::string ply_bytes(bool big) {
  std::string bytes = "\2" + binary(13, big) + binary(10, big);
  for (const auto& [x, y, z] :
       {std::tuple{0.5F, 1.25F, -1.0}, {1.5F, 1.25F, -1.0}, {2.25F, 0.5F, 0.125}})
    bytes += message("\r", binary(z, big), binary(x, big), binary(y, big));
  return bytes;
}

template <class T>
std::string npy(const std::string& type, bool fortran, const std::string& shape,
                const std::vector<T>& values, char version = 1) {
  const std::string header = "{'shape': " + shape +
                             ", 'fortran_order': " + (fortran ? "True" : "False") + ", 'descr': '" +
                             type + "'}\n";
  std::string bytes = std::string("\x93NUMPY") + version + '\0' + static_cast<char>(header.size()) +
                      std::string(version == 1 ? 1 : 3, '\0') + header;
  for (const T value : values) bytes += binary(value, type[0] == '>');
  return bytes;
}

}  // namespace nearcell::test::fixtures
