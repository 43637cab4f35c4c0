// Tables, PLY and .npy, in the forms that programs and people save them.
#include <cmath>

#include "command/command.hpp"
#include "command/fixtures.hpp"

namespace nearcell::test {
namespace {

using namespace fixtures;

class PointClouds : public CommandTest {
 protected:
  nlohmann::json expected_ =
      search("clean.xyz", "3\n\nH 0.5 1.25 -1\nH 1.5 1.25 -1\nH 2.25 0.5 0.125\n");
};

TEST_F(PointClouds, TablesAreReadHoweverTheyAreSaved) {
  ASSERT_EQ(expected_["pairs"], 2);
  for (const std::string& content : table_spellings()) {
    EXPECT_EQ(search("a.csv", content), expected_) << content;
  }
  EXPECT_EQ(search("cloud.xyz", "0.5 1.25 -1 9\n1.5 1.25 -1 9\n2.25 0.5 0.125 9\n"), expected_);
  EXPECT_EQ(search("a.csv", "Y,X,intensity\n" + kRows)["dimension"], 2);
  EXPECT_EQ(search("a.txt", "0 0 0\n0 0 1\n0 1 0\n1 0 0\n")["pairs"], 6);
  EXPECT_EQ(search("a.csv", "x,y,z\n")["points"], 0);
}

TEST_F(PointClouds, AmbiguousTablesNameTheOptionThatSettlesThem) {
  const std::string numbered = "1,0.5,1.25,-1\n2,1.5,1.25,-1\n3,2.25,0.5,0.125\n";
  for (const auto& [content, cause, options] :
       {std::tuple{numbered,
                   ":1: no header names x and y, and column 1 looks like ids; name the coordinates "
                   "with --columns, such as 2,3,4",
                   "--columns 2,3,4"},
        {",0,1,2\n" + numbered, ":1: no header names x and y, and column 1 looks like ids",
         "--columns 2,3,4"},
        {"east,north,up\n" + kRows, ":1: the header 'east, north, up' does not name",
         "--columns EAST,north,3"},
        {"x,y,height\n" + kRows, ":1: 'height' may or may not be z", "--columns x,y,height"},
        {"X,Y,Slice\n" + kRows, ":1: 'Slice' may or may not be z", "--columns 1,2,3"},
        {"x,x,y,z\n" + numbered, ":1: several columns could be x", "--columns 2,y,z"}}) {
    expect_broken("a.csv", content, cause);
    EXPECT_EQ(search("a.csv", content, options), expected_) << content;
  }
  expect_broken("a.csv", "7,0.5,1.5\n3,1.5,2.5\n7,2.5,3.5\n", ":1: no header names x and y");
  for (const char* comment : {"# time rx ry rz\n", "# columns: mass x y z\n"})
    expect_broken("a.txt", comment + std::string("0.1 2.5 4.7 0.7\n"), ":2: the comment");
  expect_broken("a.csv", "N:0,N:1,N:2,P:0,P:1,P:2\n0.1,0.2,0.3,1.5,2.5,3.5\n", ":1: the header");
  expect_broken("a.txt", "7 1 2.5 4.7 0.7\n3 2 4.7 1.5 2.1\n", ":1: no header names x and y");
  expect_broken("a.csv", "n,x,y\nP,1,2\nAverage,1,2\nRange,0,0\n", ":3: the row 'Average'");
  expect_broken("a.txt", "[ 0.5 1.5 2.5]\n", ":1: '2.5]' is not a plain number");
  expect_broken("a.csv", "0,1,2\n0.5,1.0,2.0\n0.25,1.0,2.0\n", ":1: this line may be a header");
  expect_broken("a.tsv", "1,250\t2,000\n2,250\t2,000\n",
                ": the comma in '1,250' may mark decimals");
  EXPECT_EQ(report("within a.tsv -r 2 --decimal-mark comma")["distance_sum"], 1.0);
}

TEST_F(PointClouds, BrokenTablesGetTheirLineAndCause) {
  expect_broken("a.csv", "n/a,1,2\n" + kRows, ":1: x is 'n/a'");
  expect_broken("a.csv", kRows + "#N/A,1,2\n", ":4: x is '#N/A'");
  expect_broken("a.csv", kRows + "1,,2\n", ":4: y is missing");
  expect_broken("a.csv", kRows + "1,2,\n", ":4: z is missing");
  expect_broken("a.csv", "1.5,2\n" + kRows, ":1: expected 3 columns, but found 2");
  expect_broken("a.csv", "x,y\n1,5,2,5\n", ":2: expected 2 columns, but found 4");
  expect_broken("a.csv", "x;y\n1,5;2,5\n1.234;2\n",
                ":3: x is '1.234', but the table's decimal mark");
  expect_broken("a.csv", "1,5;2,5;1 234,5\n", ":1: z is '1 234,5'; save numbers without thousands");
  expect_broken("a.csv", "name,x,y\nA,1,2\nTotal,1,2\n", ":3: the row 'Total' is not a point");
  expect_broken("a.csv", "x,y,name\n1,2,A\n1,2,Total\n", ":3: the row 'Total' is not a point");
  expect_broken("a.txt", "x y z\n1 2 3\n#N/A 1 2\n", ":3: x is '#N/A'");
  expect_broken("a.csv", "id,x,y\n#1,2,3\n2,2,3\n", ":2: this may be a row or a comment");
  expect_broken("a.txt", "0 1 0.5 0.5 0.5\n0 2 5.5 0.5 0.9\n",
                ":1: no header names x and y, and column 1 looks like ids; name the coordinates "
                "with --columns, such as 3,4,5");
  expect_failure("within a.txt -r 1 --queries ''", 2, "--queries: the name is empty");
  expect_broken("a.csv", "x,y,name\n1,2,\"A\n3,4,B\n", ":2: a quote is never closed");
  expect_broken("a.pts", "4\n" + kRows, ":1: this announces 4 points, but 3 follow");
  expect_broken("a.csv", "hello\n", ": found no rows of at least two numbers");
  expect_broken("a.csv", "x,y,z\n" + kRows, ": no column is named 'w'", "--columns x,w");
  expect_broken("a.csv", kRows, ": there is no column 4", "--columns 3,4");
}

TEST_F(PointClouds, IdsStayText) {
  write("a.csv", "x,y,Name\n0,0,007\n1,0,\"a, \"\"b\"\"\"\n5,0,=1+1\n6,0,-3\n");
  report("within a.csv -r 2 --half --id-column name -o pairs.csv");
  EXPECT_EQ(read("pairs.csv"), "frame,i,j\n0,007,\"a, \"\"b\"\"\"\n0,'=1+1,-3\n");
  expect_failure("within a.csv -r 2 --id-column name -o list", 1, "only to a .csv file");
  expect_failure("within a.csv -r 2 --ids -o list", 1, "--id-column");
  expect_failure("within clean.xyz -r 2 --ids -o list", 1, "the file gives none");
  expect_broken("a.csv", "id,x,y\n4,0,0\n4,1,1\n", ": two points have the id '4'", "--ids");
}

TEST_F(PointClouds, PlyAsTextAndInEitherByteOrder) {
  EXPECT_EQ(search("a.ply", ply("ascii") + kPlyText), expected_);
  expect_broken("a.ply", ply("ascii", "4") + kPlyText, ":15: the file ends after 3 of 4 vertices");
  expect_broken("a.ply", ply("ascii", "2") + kPlyText, ":15: there are more vertices");
  expect_broken("a.ply", ply("ascii").substr(0, 50), ":4: the header stops before end_header");
  for (const bool big : {false, true}) {
    const std::string format = big ? "binary_big_endian" : "binary_little_endian";
    const std::string bytes = ply_bytes(big);
    EXPECT_EQ(search("a.ply", ply(format) + bytes), expected_);
    expect_broken("a.ply", ply(format, "2000000000") + bytes,
                  ": the file ends within the 2000000000");
  }
}

TEST_F(PointClouds, NpyInEveryTypeAndOrder) {
  const auto expected = search("clean.xyz", "2\n\nH 1 2 3\nH 1.5 3 4\n");
  ASSERT_EQ(expected["distance_sum"], 1.5);
  EXPECT_EQ(search("a.npy", npy<double>("<f8", false, "(2, 3)", {1, 2, 3, 1.5, 3, 4})), expected);
  EXPECT_EQ(search("a.npy", npy<double>(">f8", true, "(2L, 3L)", {1, 1.5, 2, 3, 3, 4})), expected);
  EXPECT_EQ(search("a.npy", npy<float>(">f4", false, "(1, 2, 3)", {1, 2, 3, 1.5, 3, 4}, 2)),
            expected);
  EXPECT_EQ(search("a.npy", npy<float>("<f4", false, "(0, 3)", {}))["points"], 0);
}

TEST_F(PointClouds, NpyFramesInTwoDimensions) {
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

TEST_F(PointClouds, BrokenNpyGetsItsCause) {
  expect_broken("a.npy", "1 2 3\n4 5 6\n", ": this is not a .npy file");
  expect_broken("a.npy", "\x93NUM", ": the .npy header is cut off");
  expect_broken("a.npy", npy<float>("<c8", false, "(1, 2)", {1, 2, 3, 4}),
                ": the array's type is '<c8'");
  expect_broken("a.npy", npy<float>("<f4", false, "(1, 4)", {1, 2, 3, 4}),
                ": the array's shape is (1, 4)");
  expect_broken("a.npy", npy<float>("<f4", false, "(2000000000, 3)", {1, 2, 3}),
                ": shape (2000000000, 3) needs");
  expect_failure("within - --format npy -r 2", 1, "the file ends before the array of shape",
                 "cat a.npy |");
  expect_broken("a.npy", npy<float>("<f4", false, "(2, 1, 2)", {1, 2, 3, NAN}),
                ", frame 1: point 0 has y = nan");
}

}  // namespace
}  // namespace nearcell::test
