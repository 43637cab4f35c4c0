// Tables, PLY and .npy as real programs write them.
#include "command/dialects.hpp"
#include "command/fixtures.hpp"

namespace nearcell::test {
namespace {

using namespace fixtures;

using TableDialects = DialectTest;

/// Rows with 2 entries in 3-D, and 6 in x and y alone. Each starts with `before`.
std::string rows(const std::string& before = "") {
  return message(before, "0.5,0.5,0.5\n", before, "0.5,0.5,9.5\n", before, "0.5,1.5,9.5\n");
}

TEST_F(TableDialects, HeadersOfRealPrograms) {
  for (const std::string& content :
       {"\"Density\",\"Points:0\",\"Points:1\",\"Points:2\"\n" + rows("1000.5,"),
        "area,centroid-0,centroid-1,centroid-2\n" + rows("7,"),
        "ImageNumber,Location_Center_X,Location_Center_Y,Location_Center_Z\n" + rows("1,"),
        "Image,Centroid X µm,Centroid Y µm,Centroid Z µm\n" + rows("a.tif,"),
        "FRAME,POSITION_X,POSITION_Y,POSITION_Z\nFrame,X,Y,Z\n,(micron),(micron),(micron)\n" +
            rows("0,"),
        "id,x,y,z\n,-,-,-\n" + rows("1,"), "x,y,z\n" + rows("row name,"),
        std::string("x y z\n1 0.5 0.5 0.5\n2 0.5 0.5 9.5\n4 0.5 1.5 9.5\n")})
    EXPECT_EQ(entries("a.csv", content), Entries{2}) << content;
  EXPECT_EQ(entries("a.csv", "Width,X,Y,Height\n" + rows("3,")), Entries{6});
  expect_doubt("a.csv", "id,x,y\n" + rows("1,"), ":1: the rows have one more column",
               "--columns 2,3,4", {2});
}

TEST_F(TableDialects, AThirdCoordinateIsNotDropped) {
  for (const char* name : {"height_m", "Ground Elevation (ft)", "depthKm", "h_m", "z_error"}) {
    expect_doubt("a.csv", message("x_m,y_m,", name, "\n", rows()), ":1: '", "--columns 1,2,3", {2});
  }
}

TEST_F(TableDialects, AFrameColumnDividesTheRows) {
  const std::string tracks = "10,0,1.5,1.5\n9,0,1.5,1.5\n10,1,8.5,8.5\n9,1,2.5,1.5\n";
  EXPECT_EQ(entries("a.csv", "frame,particle,x,y\n" + tracks), (Entries{2, 0}));
  EXPECT_EQ(entries("a.csv", "frame,particle,x,y\n" + tracks, "--frame-column none"), Entries{6});
  EXPECT_EQ(entries("a.csv", tracks, "--frame-column 1 --columns 3,4"), (Entries{2, 0}));
  for (const char* name : {"t", "time (s)", "time_ps", "Step", "ImageNumber"}) {
    const std::string content = message(name, ",id,x,y\n", tracks);
    expect_doubt("a.csv", content, message(":1: '", name, "' may divide"), "--frame-column 1",
                 {2, 0});
    EXPECT_EQ(entries("a.csv", content, "--frame-column none"), Entries{6});
  }
  expect_doubt("a.csv", "Image,x,y\nb.tif,0,0\nb.tif,0,1\na.tif,0,0\n", ":1: 'Image' may divide",
               "--frame-column image", {2, 0});
  // A temperature, and a time for each point.
  EXPECT_EQ(entries("a.csv", "T,id,x,y\n" + tracks), Entries{6});
  EXPECT_EQ(entries("a.csv", "time,x,y\n1,0,0\n2,0,1\n"), Entries{2});
}

TEST_F(TableDialects, ADoubtIsJudgedBeyondTheSample) {
  std::string grid;
  for (int k = 0; k < 300; ++k) grid += message("0.0,", 3 * k, ".5,0.5,7.5\n");
  expect_broken("a.csv", grid, ":1: no header names x and y");
  EXPECT_EQ(entries("a.csv", grid + "0.5,0.5,0.5,7.5\n"), Entries{2});
  expect_broken("a.csv", "time,x,y,z\n" + grid + "1.0,0.5,0.5,7.5\n", ":1: 'time' may divide");
}

TEST_F(TableDialects, ColumnsBeforeXStop) {
  expect_doubt("a.csv", rows("1.000e+00,"), ":1: no header names x and y", "--columns 2,3,4", {2});
  EXPECT_EQ(entries("a.csv", rows("1.0,"), "--type-column 1 --cutoff 1.0-1.0=2"), Entries{2});
  expect_doubt("a.txt", "0 1 1 0.5 0.5 0.5\n0 2 1 0.5 0.5 9.5\n", ":1: no header names x and y",
               "--columns 4,5,6", {0});
  expect_doubt("a.txt", "0.1 1.5 0 0\n0.2 1.6 0 3\n0.3 1.7 0 6\n0.4 1.8 0 9\n0.5 1.9 0 12\n",
               ":1: no header names x and y, and column 1 looks like times", "--columns 2,3,4",
               {0});
  for (const char* content :
       {"0 0 0 0.5\n0 0 1 9.5\n", "5000.0 7000.0 0.5 9\n5000.0 7001.0 0.5 99\n",
        "N 0.5 0.5 0.5\n1HB 0.5 0.5 1.5\n"})
    EXPECT_EQ(entries("a.txt", content), Entries{2}) << content;
}

TEST_F(TableDialects, APointInEachColumn) {
  const std::string zeros = "0.5 0.5 0.5 0.5 0.5 0.5 0.5 0.5\n";
  const std::string xs = "0.5 1.5 6 9 12 15 18 21\n";
  for (const std::string& content : {message(xs, zeros, zeros), message("x ", xs, "y ", zeros)})
    expect_doubt("a.txt", content, ":1: there are 8 numbers in a row", "--transpose", {2});
  EXPECT_EQ(entries("a.txt", zeros + zeros + zeros + xs, "--transpose --columns 4,1,2"),
            Entries{2});
  for (const bool fortran : {false, true}) {
    const std::vector<double> by_rows = {0, 1, 5, 9, 0, 0, 0, 0};
    const std::vector<double> by_columns = {0, 0, 1, 0, 5, 0, 9, 0};
    expect_doubt("a.npy", npy("<f8", fortran, "(2, 4)", fortran ? by_columns : by_rows),
                 ": the array's shape is (2, 4)", "--transpose", {2});
  }
}

TEST_F(TableDialects, FirstRowsAreNotTakenForTitles) {
  for (const char* first : {"NA,NA,NA", "null,null,null", "*****,*****,*****", "?,?,?"}) {
    expect_broken("a.csv", message(first, "\n", first, "\n", rows()), ":1: x is '");
    expect_broken("a.csv", message(first, "\n", rows()), ":1: x is '", "--columns 1,2,3");
  }
  expect_broken("a.csv", "name,x,y,z\nP,-,-,-\n" + rows("Q,"), ":2: x is '-'");
  EXPECT_EQ(search("a.csv", "A,0.5,0.5,0.5\nB,0.5,0.5,9.5,ok\nC,0.5,1.5,9.5,ok\n")["points"], 3);
}

TEST_F(TableDialects, NpyOfEveryIntegerAndFloatType) {
  const auto distance = [&]<class T>(const char* type, const std::vector<T>& values) {
    return search("a.npy", npy(type, false, "(2, 2)", values))["distance_sum"];
  };
  EXPECT_EQ(distance("|i1", std::vector<std::int8_t>{-1, 0, 0, 0}), 1);
  EXPECT_EQ(distance("|u1", std::vector<std::uint8_t>{127, 0, 128, 0}), 1);
  EXPECT_EQ(distance(">i2", std::vector<std::int16_t>{-1, 300, 0, 300}), 1);
  EXPECT_EQ(distance("<u2", std::vector<std::uint16_t>{32767, 0, 32768, 0}), 1);
  EXPECT_EQ(distance("<i4", std::vector<std::int32_t>{-1, 0, 0, 0}), 1);
  EXPECT_EQ(distance(">u4", std::vector<std::uint32_t>{INT32_MAX, 0, 1U << 31, 0}), 1);
  EXPECT_EQ(distance("<i8", std::vector<std::int64_t>{-1, 0, 0, 0}), 1);
  EXPECT_EQ(distance("<u8", std::vector<std::uint64_t>{UINT32_MAX, 0, 1ULL << 32, 0}), 1);
  // Half precision: -0.5 and 1.25, with the smallest number as y.
  EXPECT_EQ(distance("<f2", std::vector<std::uint16_t>{0xB800, 1, 0x3D00, 1}), 1.75);
  EXPECT_EQ(distance(message("<f", sizeof(long double)).c_str(),
                     std::vector<long double>{-0.5, 0, 1.25, 0}),
            1.75);
}

TEST_F(TableDialects, NpyColumnsAreChosen) {
  for (const std::string& content : {npy<float>("<f4", false, "(2, 4)", {0, 0, 0, 0, 1, 5, 0, 0}),
                                     npy<int>("<i4", true, "(2, 4)", {0, 1, 0, 5, 0, 0, 0, 0})}) {
    expect_doubt("a.npy", content, ": the array's shape is (2, 4)", "--columns 1,2,3", {0});
    for (const char* columns : {"1,3", "1,3,4", "4,3,1", "3,4"})
      EXPECT_EQ(entries("a.npy", content, message("--columns ", columns)), Entries{2}) << columns;
    expect_broken("a.npy", content, ": there is no column 5", "--columns 1,5");
  }
}

TEST_F(TableDialects, PlyWithMoreOrLessThanItDeclares) {
  const auto header = [](const char* format, int faces) {
    return message("ply\nformat ", format, " 1.0\nelement vertex 2\nproperty uchar x\n",
                   "property uchar y\nelement face ", faces,
                   "\nproperty list uchar uchar vertex_indices\nend_header\n");
  };
  const std::string binary = header("binary_little_endian", 2) + "\1\1\1\2";
  for (const char* faces : {"", "\n", "\2\1\1\2\1\1", "\2\1\1\3\1\1\1\n"})
    EXPECT_EQ(entries("a.ply", binary + faces), Entries{2});
  expect_broken("a.ply", binary + "\2\1\1\2\1\1\1", ": there is more data than the header");
  expect_broken("a.ply", binary + "\2\1\1\2\1", ": the file ends within the 2 items");
  expect_broken("a.ply", header("binary_big_endian", 0) + "\1\1\1\2\1\1", ": there is more data");
  const std::string text = header("ascii", 2) + "1 1\n1 2\n";
  EXPECT_EQ(entries("a.ply", text + "2 0 1\n2 1 0\n"), Entries{2});
  expect_broken("a.ply", text + "1 3\n2 0 1\n2 1 0\n", ":13: there are more lines");
  expect_broken("a.ply", text + "2 0 1\n", ":11: the file ends after 1 of the 2 lines");
}

}  // namespace
}  // namespace nearcell::test
