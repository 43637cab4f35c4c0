// Each member of the C structs must give what its C++ counterpart gives.
#include <array>
#include <cmath>

#include "c_fixture.hpp"

namespace nearcell::test {
namespace {

constexpr std::array<double, 9> kSkewed = {6, 0, 0, 1, 6, 0, -2, 0.5, 6};

class CSearch : public CInterface {
 protected:
  CSearch() {
    space.cell = kSkewed.data();
    space.cell_size = kSkewed.size();
    for (std::size_t i = 0; i < xyz.size(); ++i) {
      types.push_back(static_cast<std::int32_t>(i % 2));
      radii.push_back(0.25 + static_cast<double>(i % 7) / 8);
      ids.push_back(static_cast<std::int64_t>(i * 7 % 240));
    }
  }

  /// Both forms of the fixture's search must equal this one.
  void expect_as(const Points& same_points, const Cutoff& same_cutoff,
                 const WithinOptions& same_options = {}) {
    const Rows expected = to_rows(within(same_points, same_cutoff, same_options));
    ASSERT_GT(count_entries(expected), 0);
    EXPECT_OK(nearcell_within(searcher, &points, &cutoff, &options, rows));
    EXPECT_TRUE(same_rows(read(rows, options.shifts), expected));
    EXPECT_OK(nearcell_within_csr(searcher, &points, &cutoff, &options, csr));
    EXPECT_TRUE(same_rows(read(csr), expected));
  }

  std::vector<std::int32_t> types;
  std::vector<double> radii;
  std::vector<std::int64_t> ids;
};

TEST_F(CSearch, HasTheDefaultsInZeroedStructs) {
  expect_as(xyz, 1.25);
  EXPECT_EQ(nearcell_version(), version());
}

TEST_F(CSearch, PassesOnEachFlag) {
  using C = nearcell_within_options;
  using Cpp = WithinOptions;
  xyz[1] = {xyz[0][0] + 1.25, xyz[0][1], xyz[0][2]};  // For `inclusive`.
  points.ids = ids.data();
  points.ghosts = 60;
  for (const auto& [c, cpp] : {std::pair(&C::half, &Cpp::half),
                               {&C::half_by_id, &Cpp::half_by_id},
                               {&C::inclusive, &Cpp::inclusive},
                               {&C::include_self, &Cpp::include_self},
                               {&C::shifts, &Cpp::shifts},
                               {&C::distances, &Cpp::distances},
                               {&C::vectors, &Cpp::vectors}}) {
    options = {};
    options.space = space;
    WithinOptions same{.cell = Cell(kSkewed)};
    options.*c = same.*cpp = true;
    expect_as(Points(xyz).with_ids(ids).with_owned(240), 1.25, same);
  }
}

TEST_F(CSearch, ReadsEveryLayout) {
  const std::size_t n = xyz.size();
  std::vector<float> floats;
  std::vector<double> by_axis(3 * n);
  for (std::size_t i = 0; i < 3 * n; ++i) {
    floats.push_back(static_cast<float>(xyz[i / 3][i % 3]));
    by_axis[i % 3 * n + i / 3] = xyz[i / 3][i % 3];
  }

  points.doubles = by_axis.data();
  points.point_stride = sizeof(double);
  points.axis_stride = static_cast<std::ptrdiff_t>(n * sizeof(double));
  expect_as(xyz, 1.25);

  points = {};
  points.size = n;
  const nearcell_points blank = points;
  points.floats = floats.data();
  expect_as(xyz, 1.25);

  points = blank;
  for (std::size_t c = 0; c < 3; ++c) points.double_axes[c] = &by_axis[c * n];
  expect_as(xyz, 1.25);

  points = blank;
  for (std::size_t c = 0; c < 2; ++c) points.float_axes[c] = &floats[c];
  points.dimension = 2;
  points.point_stride = 3 * sizeof(float);
  expect_as(view(xyz, 2), 1.25);

  points = points_of(xyz);
  points.doubles = xyz.back().data();
  points.point_stride = -static_cast<std::ptrdiff_t>(sizeof(Point));
  expect_as(std::vector(xyz.rbegin(), xyz.rend()), 1.25);
}

TEST_F(CSearch, TakesPeriodicAxesAndQueriesIn2D) {
  const std::array<double, 2> edges = {6, 7};
  const std::array<bool, 2> periodic = {false, true};
  const std::vector<Point> probes = cloud(40, 2);
  nearcell_points queries = points_of(probes);
  points.dimension = queries.dimension = 2;
  points.point_stride = queries.point_stride = sizeof(Point);
  options.space = {edges.data(), edges.size(), periodic.data(), {}};
  options.queries = &queries;
  options.shifts = options.vectors = true;
  expect_as(view(xyz, 2), 1.25,
            {.cell = Cell(edges),
             .periodic = Periodic(false, true),
             .queries = view(probes, 2),
             .shifts = true,
             .vectors = true});
}

TEST_F(CSearch, AppliesEachCutoffRule) {
  const std::array<double, 4> table = {0.5, 1, 1.5, 2};
  points.types = types.data();
  points.radii = radii.data();
  const Points same = Points(xyz).with_types(types).with_radii(radii);
  cutoff = {0, NEARCELL_BY_TYPE, table.data(), 2, {}};
  expect_as(same, Cutoff::by_type(table));
  cutoff.rule = NEARCELL_BY_TYPE_SQUARED;
  expect_as(same, Cutoff::by_type_squared(table));
  cutoff = {};
  cutoff.rule = NEARCELL_SUM_OF_RADII;
  expect_as(same, Cutoff::sum_of_radii());
  cutoff.rule = NEARCELL_MAX_OF_RADII;
  expect_as(same, Cutoff::max_of_radii());
  cutoff.rule = NEARCELL_QUERY_RADIUS;
  expect_as(same, Cutoff::query_radius());
}

TEST_F(CSearch, ExcludesPairsInTheCallersNumbering) {
  std::vector<Exclusions::Pair> pairs;
  for (std::int64_t i = 1; i < 300; ++i) pairs.push_back({i, i + 1});
  EXPECT_OK(nearcell_exclusions_create(pairs.front().data(), pairs.size(), &exclusions));
  options.exclusions = exclusions;
  points.numbered_from = 1;
  expect_as(Points(xyz).numbered_from(1), 1.25, {.exclusions = Exclusions(pairs)});
  EXPECT_LT(count_entries(read(csr)), within(xyz, 1.25).entries());
}

TEST_F(CSearch, TellsGhostsOfOneIdApartByTheirImages) {
  xyz = {{0, 0, 0}, {1, 0, 0}, {-1, 0, 0}};
  ids = {5, 5, 5};
  points = points_of(xyz);
  points.ids = ids.data();
  points.ghosts = 2;
  options.half_by_id = true;
  for (const std::int32_t sign : {1, -1}) {
    const std::vector<Shift> images = {{0, 0, 0}, {0, sign, 0}, {0, -sign, 0}};
    points.images = images.front().data();
    expect_as(Points(xyz).with_ids(ids).with_images(images).with_owned(1), 1.25,
              {.half_by_id = true});
  }
}

TEST_F(CSearch, ServesARankWithNoPointsOrOnlyGhosts) {
  options.half_by_id = true;
  cutoff = {};
  cutoff.rule = NEARCELL_SUM_OF_RADII;
  points.ids = ids.data();
  points.radii = radii.data();
  points.ghosts = points.size;
  for (const nearcell_points& set : {points, nearcell_points{}}) {
    EXPECT_OK(nearcell_within_csr(searcher, &set, &cutoff, &options, csr));
    EXPECT_TRUE(read(csr).empty());
  }
}

TEST_F(CSearch, FindsTheNearest) {
  EXPECT_OK(nearcell_nearest(searcher, &points, 5, &nearest_options, near));
  EXPECT_TRUE(same_rows(read(near), to_rows(nearest(xyz, 5))));

  nearest_options.space = space;
  nearest_options.include_self = nearest_options.shifts = true;
  EXPECT_OK(nearcell_nearest(searcher, &points, 5, &nearest_options, near));
  EXPECT_TRUE(same_rows(
      read(near),
      to_rows(nearest(xyz, 5, {.cell = Cell(kSkewed), .include_self = true, .shifts = true}))));

  const std::vector<Point> probes = cloud(40, 2);
  const nearcell_points queries = points_of(probes);
  const double reach = 0.9;
  nearest_options = {};
  nearest_options.queries = &queries;
  nearest_options.max_distance = &reach;
  nearest_options.vectors = true;
  EXPECT_OK(nearcell_nearest(searcher, &points, 5, &nearest_options, near));
  EXPECT_TRUE(same_rows(
      read(near),
      to_rows(nearest(xyz, 5, {.queries = probes, .max_distance = reach, .vectors = true}))));
}

TEST_F(CSearch, KeepsAVerletList) {
  verlet_options.half = verlet_options.shifts = verlet_options.distances = true;
  EXPECT_OK(nearcell_verlet_list_create(&cutoff, 0.4, &verlet_options, &settings, &verlet));
  nearcell_neighbor_list* padded = nullptr;
  EXPECT_OK(nearcell_verlet_list_padded(verlet, &padded));
  VerletList same(1.25, 0.4, {.half = true, .shifts = true, .distances = true});

  for (int step = 0; step < 12; ++step) {
    for (Point& point : xyz) point[0] += 0.07 * std::sin(point[1]);
    const Space same_space{.cell = Cell(kSkewed)};
    if (step % 2 == 0) {
      EXPECT_OK(nearcell_verlet_list_update(verlet, &points, &space));
      same.update(xyz, same_space);
    } else {
      bool needed = false;
      EXPECT_OK(nearcell_verlet_list_needs_rebuild(verlet, &points, &space, &needed));
      EXPECT_EQ(needed, same.needs_rebuild(xyz, same_space));
      if (needed) {
        EXPECT_OK(nearcell_verlet_list_rebuild(verlet, &points, &space));
        same.rebuild(xyz, same_space);
      }
    }
    EXPECT_TRUE(same_rows(read(padded, true), to_rows(same.padded())));
    EXPECT_OK(nearcell_verlet_list_copy_padded(verlet, csr));
    EXPECT_TRUE(same_rows(read(csr), to_rows(same.padded())));
  }
  std::uint64_t rebuilds = 0;
  EXPECT_OK(nearcell_verlet_list_rebuilds(verlet, &rebuilds));
  EXPECT_EQ(rebuilds, same.rebuilds());
  EXPECT_TRUE(rebuilds > 2 && rebuilds < 12) << rebuilds;

  const Rows exact = to_rows(
      within(xyz, 1.25, {.cell = Cell(kSkewed), .half = true, .shifts = true, .distances = true}));
  EXPECT_OK(nearcell_verlet_list_update_exact(verlet, &points, &space, rows));
  EXPECT_TRUE(same_rows(read(rows, true), exact));
  EXPECT_OK(nearcell_verlet_list_update_exact_csr(verlet, &points, &space, csr));
  EXPECT_TRUE(same_rows(read(csr), exact));
}

TEST_F(CSearch, KeepsTagsThatTheHostWrites) {
  EXPECT_OK(nearcell_within(searcher, &points, &cutoff, &options, rows));
  Rows expected = read(rows);
  nearcell_row row;
  EXPECT_OK(nearcell_neighbor_list_row(rows, 3, &row));
  ASSERT_GT(row.size, 0);
  row.indices[0] |= 1 << 30;
  expected[3][0].index |= 1 << 30;
  EXPECT_TRUE(same_rows(read(rows), expected));
}

}  // namespace
}  // namespace nearcell::test
