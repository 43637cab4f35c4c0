// The ways of passing points in and getting lists out.
#include <gtest/gtest.h>

#include <Eigen/Core>
#include <cfenv>
#include <cstring>

#include "support/harness.hpp"
#include "support/random_problem.hpp"
#include "workloads/workloads.hpp"

#ifdef __SSE2__
#include <pmmintrin.h>
#endif

namespace nearcell::test {
namespace {

/// Points that floats hold exactly, in every layout.
template <class T>
class Layouts : public ::testing::Test {
 protected:
  static constexpr std::size_t kSize = 700;

  Layouts() : points_(workloads::generate("sph", kSize, 3).points), matrix_(kSize, 3) {
    for (std::size_t k = 0; k < 3 * kSize; ++k) {
      matrix_(static_cast<int>(k / 3), static_cast<int>(k % 3)) =
          static_cast<T>(points_[k / 3][k % 3]);
    }
  }

  /// The radius and the cell are not floats, and must not be rounded to them.
  ::testing::AssertionResult gives_the_list(const Points& points) const {
    const Problem problem{.points = points_,
                          .radius = 1.7,
                          .cell = Matrix{{{8.1, 0, 0}, {0.3, 9.1, 0}, {0, 0, 7.7}}},
                          .dimension = points.dimension()};
    return same_rows(to_rows(within(points, problem.radius, options_of(problem, true))),
                     brute_force(problem));
  }

  std::vector<Point> points_;
  Eigen::Matrix<T, Eigen::Dynamic, 3> matrix_;
};

using Precisions = ::testing::Types<float, double>;
TYPED_TEST_SUITE(Layouts, Precisions, );

TYPED_TEST(Layouts, RangesOfPoints) {
  std::vector<std::array<TypeParam, 3>> arrays;
  std::vector<std::array<TypeParam, 2>> flat;
  std::vector<Eigen::Matrix<TypeParam, 3, 1>> vectors;
  for (const auto& row : this->matrix_.rowwise()) {
    arrays.push_back({row[0], row[1], row[2]});
    flat.push_back({row[0], row[1]});
    vectors.push_back(row);
  }
  EXPECT_TRUE(this->gives_the_list(arrays));
  EXPECT_TRUE(this->gives_the_list(std::span(arrays)));
  EXPECT_TRUE(this->gives_the_list(vectors));
  EXPECT_TRUE(this->gives_the_list(Points::interleaved(arrays[0].data(), arrays.size())));
  EXPECT_EQ(Points(flat).dimension(), 2);
  EXPECT_TRUE(this->gives_the_list(flat));
}

TYPED_TEST(Layouts, OneArrayAnAxis) {
  const auto axis = [&](int c) { return this->matrix_.col(c).data(); };
  EXPECT_TRUE(this->gives_the_list(Points::from_axes(axis(0), axis(1), axis(2), this->kSize)));
  EXPECT_TRUE(this->gives_the_list(Points::from_axes(axis(0), axis(1), this->kSize)));
}

TYPED_TEST(Layouts, UnalignedRecordsReadBackwards) {
  constexpr std::size_t kRecord = 37;
  std::vector<std::byte> records(this->kSize * kRecord);
  std::byte* first = &records[records.size() - kRecord + 1];
  std::byte* next = first + kRecord;
  for (const Eigen::Matrix<TypeParam, 1, 3> row : this->matrix_.rowwise()) {
    std::memcpy(next -= kRecord, row.data(), 3 * sizeof(TypeParam));
  }
  EXPECT_TRUE(this->gives_the_list(Points::strided(reinterpret_cast<TypeParam*>(first), this->kSize,
                                                   3, -std::ptrdiff_t{kRecord})));
}

TYPED_TEST(Layouts, EigenMatrices) {
  using Eigen::Dynamic;
  const Eigen::Matrix<TypeParam, Dynamic, Dynamic, Eigen::RowMajor> row_major = this->matrix_;
  const Eigen::Matrix<TypeParam, 3, Dynamic> in_columns = this->matrix_.transpose();
  EXPECT_TRUE(this->gives_the_list(this->matrix_));
  EXPECT_TRUE(this->gives_the_list(row_major));
  EXPECT_TRUE(this->gives_the_list(row_major.leftCols(2)));
  EXPECT_TRUE(this->gives_the_list(in_columns));
  EXPECT_TRUE(this->gives_the_list(in_columns.transpose()));
}

Problem liquid(std::size_t size) {
  const auto set = workloads::generate("shuffled", size, 1);
  return {set.points, set.radius, set.cell.value_or(Cell{0, 0, 0}).vectors()};
}

TEST(Lists, HoldOnlyWhatWasAskedFor) {
  const Problem problem = liquid(256);
  const Rows all = brute_force(problem);
  for (int asked = 0; asked < 8; ++asked) {
    WithinOptions options = options_of(problem, false);
    options.shifts = (asked & 1) != 0;
    options.distances = (asked & 2) != 0;
    options.vectors = (asked & 4) != 0;
    Rows expected = all;
    for (auto& row : expected) {
      for (Entry& e : row) {
        e = {e.index, options.shifts ? e.shift : Shift{}, options.distances ? e.distance : 0,
             options.vectors ? e.vector : Point{}};
      }
    }
    EXPECT_TRUE(same_rows(to_rows(within(problem.points, problem.radius, options)), expected));
    EXPECT_TRUE(
        same_rows(to_rows(within<CsrList>(problem.points, problem.radius, options)), expected));
  }
}

TEST(Lists, OutliveTheirInputAndLaterSearches) {
  const Rows expected = brute_force(liquid(500));
  NeighborList kept;
  {
    const Problem problem = liquid(500);
    Searcher searcher;
    NeighborList list;
    searcher.within(problem.points, problem.radius, options_of(problem, true), list);
    kept = std::move(list);
    const Problem other = liquid(864);
    list = {};
    searcher.within(other.points, 4, options_of(other, true), list);
  }
  EXPECT_TRUE(same_rows(to_rows(kept), expected));
}

TEST(Lists, AreEmptyAtFirst) {
  EXPECT_EQ(NeighborList().size(), 0);
  EXPECT_EQ(NeighborCounts().size(), 0);
  EXPECT_TRUE(std::ranges::equal(CsrList().offsets(), std::array{0}));
}

// The expected values come from the definition in the docs, evaluated apart from the library.
TEST(Digest, IsTheDocumentedFunction) {
  const Problem problem{{{0.5, 0, 0}, {9.5, 0, 0}, {1, 0, 0}, {5, 5, 5}},
                        2,
                        Matrix{{{10, 0, 0}, {0, 10, 0}, {0, 0, 10}}}};
  EXPECT_EQ(digest(solve<NeighborList>(problem, false)), 0xf707b28619334d0c);
  EXPECT_EQ(digest(solve<NeighborList>(problem, true)), 0x7583184189a8661b);
}

TEST(Determinism, IgnoresTheHostsFloatingPointMode) {
  std::vector<Problem> problems = {liquid(2916),
                                   {{{0, 0, 0}, {1e-160, 0, 0}, {1e-310, 0, 0}}, 1e-100}};
  for (std::uint64_t seed = 0; seed < 30; ++seed) problems.push_back(random_problem(seed, 60));
  for (const Problem& problem : problems) {
    const Rows expected = brute_force(problem);
    std::fenv_t saved{};
    std::fegetenv(&saved);
    std::fesetround(FE_UPWARD);
#ifdef __SSE2__
    _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#endif
    ThreadExecutor inheriting(2);
    const auto list = solve<CsrList>(problem, true, {.executor = &inheriting});
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
    std::fesetenv(&saved);
    EXPECT_TRUE(same_rows(to_rows(list), expected));
  }
}

}  // namespace
}  // namespace nearcell::test
