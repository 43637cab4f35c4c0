// With float32, a list holds the same entries, and its doubles rounded once.
#include <gtest/gtest.h>

#include "support/harness.hpp"
#include "workloads/workloads.hpp"

namespace nearcell::test {

namespace {

bool is_rounded(std::span<const float> floats, std::span<const double> doubles) {
  return !floats.empty() && std::ranges::equal(floats, doubles, {}, {},
                                               [](double x) { return static_cast<float>(x); });
}

template <class List>
void expect_rounded(const List& floats, const List& doubles, const SearchOptions& options) {
  EXPECT_EQ(digest(floats), digest(doubles));
  EXPECT_TRUE(!options.distances ||
              is_rounded(floats.template distances<float>(), doubles.distances()));
  EXPECT_TRUE(!options.vectors || is_rounded(floats.template vectors<float>(), doubles.vectors()));
}

TEST(Float32, RoundsTheDoublesOfEveryForm) {
  auto set = workloads::generate("liquid", 3000, 1);
  for (int variant = 1; variant < 8; variant += variant == 3 ? 2 : 1) {
    SCOPED_TRACE(variant);
    const bool is_flat = variant > 4;
    const Points points = view(set.points, is_flat ? 2 : 3);
    const SearchOptions exact = {.cell = is_flat ? Cell{15, 15} : set.cell,
                                 .shifts = variant % 3 == 0,
                                 .distances = (variant & 1) != 0,
                                 .vectors = (variant & 2) != 0};
    SearchOptions rounded = exact;
    rounded.float32 = true;
    expect_rounded(within<CsrList>(points, 1.3, rounded), within<CsrList>(points, 1.3, exact),
                   exact);
    expect_rounded(nearest(points, 7, rounded), nearest(points, 7, exact), exact);

    // Rows, when they are made and when they are measured again.
    std::array lists = {VerletList(1.3, 0.2, rounded), VerletList(1.3, 0.2, exact)};
    std::array<CsrList, 2> copies;
    for (int step = 0; step < 2; ++step, set.points[5][0] += 0.01) {
      for (std::size_t k = 0; k < 2; ++k) {
        lists[k].update(points);
        lists[k].copy_padded(copies[k]);
      }
      expect_rounded(copies[0], copies[1], exact);
    }
    EXPECT_EQ(lists[0].rebuilds(), 1);
  }
}

TEST(Float32, RefusesADistanceThatItCannotHold) {
  const std::vector<Point> points = {{0, 0, 0}, {1e50, 0, 0}};
  const SearchOptions options = {.distances = true, .float32 = true};
  EXPECT_TRUE(fails_with<InputError>([&] { within(points, 1e51, options); }, {"float32"}));
  EXPECT_TRUE(fails_with<InputError>([&] { within<CsrList>(points, 1e51, options); }, {"float32"}));
  EXPECT_TRUE(fails_with<InputError>([&] { nearest(points, 1, options); }, {"float32"}));
}

}  // namespace

}  // namespace nearcell::test
