// Rows of sites and the Morton order, from C. They must be those of C++.
#include <cstring>
#include <numeric>

#include "c_fixture.hpp"

namespace nearcell::test {
namespace {

::testing::AssertionResult is_refused(nearcell_status status, const std::string& part) {
  const std::string message = nearcell_error_message();
  if (status == NEARCELL_INPUT_ERROR && message.contains(part))
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "status " << status << ": " << message;
}

template <class T>
bool is_same(const void* array, std::span<const T> expected) {
  return !expected.empty() && std::memcmp(array, expected.data(), expected.size_bytes()) == 0;
}

class CRows : public CInterface {
 protected:
  CRows() {
    space.cell = edges.data();
    space.cell_size = 3;
    verlet_options.half = true;
    row_options.pad_to = 4;
    row_options.history = true;
    EXPECT_OK(nearcell_verlet_rows_create(&cutoff, 0.25, &verlet_options, &row_options, &settings,
                                          &sites));
    EXPECT_OK(nearcell_grid_create(&settings, &grid));
  }

  ~CRows() override {
    nearcell_verlet_rows_destroy(sites);
    nearcell_grid_destroy(grid);
  }

  nearcell_sites_view update() {
    nearcell_sites_view view{};
    EXPECT_OK(nearcell_verlet_rows_update(sites, &points, &space, &rebuilt));
    EXPECT_OK(nearcell_verlet_rows_view(sites, &view));
    return view;
  }

  Point edges = {6, 6, 6};
  nearcell_row_options row_options{};
  nearcell_verlet_rows* sites = nullptr;
  nearcell_grid* grid = nullptr;
  bool rebuilt = false;
};

TEST_F(CRows, AreThoseOfCpp) {
  std::vector<std::int64_t> ids(xyz.size());
  std::ranges::iota(ids, 100);
  points.ids = ids.data();
  VerletRows expected(1.25, 0.25, {.cell = Cell{6, 6, 6}, .half = true},
                      {.pad_to = 4, .history = true});
  for (int step = 0; step < 4; ++step) {
    xyz[0][0] += 0.01;
    if (step == 2) {
      std::ranges::reverse(xyz);
      std::ranges::reverse(ids);
    }
    const nearcell_sites_view view = update();
    EXPECT_EQ(rebuilt, expected.update(Points(xyz).with_ids(ids)));
    ASSERT_EQ(std::tuple(view.size, view.sites, view.entries),
              std::tuple(expected.size(), expected.sites(), expected.indices().size()));
    EXPECT_TRUE(is_same(view.offsets, expected.offsets()));
    EXPECT_TRUE(is_same(view.indices, expected.indices()));
    EXPECT_TRUE(is_same(view.positions, expected.positions()));
    EXPECT_TRUE(is_same(view.site_points, expected.site_points()));
    EXPECT_TRUE(is_same(view.previous, expected.previous()));
    EXPECT_TRUE(is_same(view.reversed, expected.reversed()));
  }
  bool needed = true;
  EXPECT_OK(nearcell_verlet_rows_needs_rebuild(sites, &points, &space, &needed));
  EXPECT_FALSE(needed);
  EXPECT_OK(nearcell_verlet_rows_rebuild(sites, &points, &space));
  std::uint64_t rebuilds = 0;
  EXPECT_OK(nearcell_verlet_rows_rebuilds(sites, &rebuilds));
  EXPECT_EQ(rebuilds, 3);
}

TEST_F(CRows, ExtendAndFoldFields) {
  const nearcell_sites_view view = update();
  std::vector<double> doubles(2 * view.sites);
  std::vector<float> floats(view.sites, 1);
  std::ranges::iota(doubles, 0);
  EXPECT_OK(nearcell_verlet_rows_extend(sites, doubles.data(), view.sites, 2 * sizeof(double)));
  EXPECT_OK(nearcell_verlet_rows_fold_doubles(sites, doubles.data(), view.sites, 2));
  EXPECT_OK(nearcell_verlet_rows_fold_floats(sites, floats.data(), view.sites, 1));
  for (std::size_t i = 0; i < xyz.size(); ++i) {
    const auto images = std::count(view.site_points, view.site_points + view.sites - 1, i);
    EXPECT_EQ(floats[i], images);
    EXPECT_EQ(doubles[2 * i + 1], images * (2 * i + 1));
  }
}

TEST_F(CRows, RefuseBadInput) {
  double number = 0;
  EXPECT_TRUE(is_refused(nearcell_verlet_rows_fold_doubles(sites, &number, 1, 1), "must follow"));
  const nearcell_sites_view view = update();
  EXPECT_TRUE(is_refused(nearcell_verlet_rows_extend(sites, &number, 1, 8), "for 1 sites"));
  EXPECT_TRUE(is_refused(nearcell_verlet_rows_extend(sites, nullptr, view.sites, 8), "field"));
  EXPECT_TRUE(is_refused(nearcell_verlet_rows_update(sites, &points, &space, nullptr), "rebuilt"));
  EXPECT_TRUE(is_refused(nearcell_verlet_rows_rebuild(nullptr, &points, &space), "rows"));

  nearcell_verlet_rows* other = sites;
  row_options.reserved[0] = 1;
  EXPECT_TRUE(is_refused(
      nearcell_verlet_rows_create(&cutoff, 0, &verlet_options, &row_options, &settings, &other),
      "row_options"));
  EXPECT_EQ(other, nullptr);
}

TEST_F(CRows, ReorderAsTheGridOfCpp) {
  const Grid expected(xyz, {.cell = Cell{6, 6, 6}});
  std::vector<std::int32_t> numbers(xyz.size());
  std::ranges::iota(numbers, 0);
  points.types = numbers.data();
  EXPECT_OK(nearcell_grid_rebuild(grid, &points, &space));
  const std::int32_t* order = nullptr;
  std::size_t size = 0;
  EXPECT_OK(nearcell_grid_order(grid, &order, &size));
  ASSERT_EQ(size, xyz.size());
  EXPECT_TRUE(is_same(order, expected.order()));
  EXPECT_OK(nearcell_grid_reorder(grid, numbers.data(), size, sizeof numbers[0]));
  EXPECT_TRUE(is_same(numbers.data(), expected.order()));

  EXPECT_TRUE(is_refused(nearcell_grid_reorder(grid, numbers.data(), size / 2, 4), "150 points"));
  points.ghosts = 1;
  EXPECT_TRUE(is_refused(nearcell_grid_rebuild(grid, &points, &space), "ghosts"));
  EXPECT_OK(nearcell_grid_order(grid, &order, &size));
  EXPECT_EQ(size, 0);
}

}  // namespace
}  // namespace nearcell::test
