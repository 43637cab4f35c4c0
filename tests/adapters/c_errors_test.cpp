// Bad calls of the C interface get a status and a message, and harm nothing.
#include <cmath>
#include <string>
#include <thread>
#include <tuple>
#include <utility>

#include "c_fixture.hpp"

namespace nearcell::test {
namespace {

::testing::AssertionResult refused(nearcell_status status, const std::string& text,
                                   nearcell_status expected = NEARCELL_INPUT_ERROR) {
  const std::string said = nearcell_error_message();
  if (status == expected && said.contains(text)) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "status " << status << ": " << said;
}

/// Calls `function` with each of its pointers null in turn.
template <class... Parameters, class... Arguments>
void expect_null_refused(nearcell_status (*function)(Parameters...), Arguments... arguments) {
  const auto try_null = [&]<std::size_t K>() {
    std::tuple<Parameters...> call(arguments...);
    if constexpr (std::is_pointer_v<std::tuple_element_t<K, decltype(call)>>) {
      std::get<K>(call) = nullptr;
      EXPECT_TRUE(refused(std::apply(function, call), "is null")) << "argument " << K;
    }
  };
  [&]<std::size_t... K>(std::index_sequence<K...>) {
    (try_null.template operator()<K>(), ...);
  }(std::index_sequence_for<Parameters...>());
}

class CErrors : public CInterface {
 protected:
  nearcell_status search() { return nearcell_within(searcher, &points, &cutoff, &options, rows); }

  /// After `spoil`, a search must fail and leave the list empty. Then the same handles must work.
  template <class Spoil>
  void expect_refused(const std::string& text, const Spoil& spoil) {
    const auto valid = std::tuple(points, cutoff, options);
    EXPECT_OK(search());
    const Rows before = read(rows);
    spoil();
    EXPECT_TRUE(refused(search(), text)) << text;
    EXPECT_TRUE(read(rows).empty()) << text;
    std::tie(points, cutoff, options) = valid;
    EXPECT_OK(search());
    EXPECT_TRUE(same_rows(read(rows), before)) << text;
  }
};

TEST_F(CErrors, RefusesEveryNullArgument) {
  options.shifts = true;
  EXPECT_OK(search());
  nearcell_neighbor_view rows_view;
  nearcell_row row;
  nearcell_csr_view csr_view;
  nearcell_nearest_view nearest_view;
  std::vector<std::int32_t> shifts(900);
  expect_null_refused(nearcell_neighbor_list_view, rows, &rows_view);
  expect_null_refused(nearcell_neighbor_list_row, rows, 0, &row);
  expect_null_refused(nearcell_neighbor_list_shifts, rows, 0, shifts.data(), 300);
  expect_null_refused(nearcell_csr_list_view, csr, &csr_view);
  expect_null_refused(nearcell_nearest_list_view, near, &nearest_view);

  const std::array<std::int64_t, 2> pair = {0, 1};
  nearcell_searcher* unmade = searcher;
  expect_null_refused(nearcell_searcher_create, &settings, &unmade);
  EXPECT_EQ(unmade, nullptr);
  expect_null_refused(nearcell_exclusions_create, pair.data(), 1, &exclusions);
  expect_null_refused(nearcell_neighbor_list_create, &rows);
  expect_null_refused(nearcell_csr_list_create, &csr);
  expect_null_refused(nearcell_nearest_list_create, &near);
  expect_null_refused(nearcell_verlet_list_create, &cutoff, 0.3, &verlet_options, &settings,
                      &verlet);

  expect_null_refused(nearcell_within, searcher, &points, &cutoff, &options, rows);
  expect_null_refused(nearcell_within_csr, searcher, &points, &cutoff, &options, csr);
  expect_null_refused(nearcell_nearest, searcher, &points, 3, &nearest_options, near);

  EXPECT_OK(nearcell_verlet_list_create(&cutoff, 0.3, &verlet_options, &settings, &verlet));
  bool needed = false;
  std::uint64_t rebuilds = 0;
  nearcell_neighbor_list* padded = nullptr;
  expect_null_refused(nearcell_verlet_list_update, verlet, &points, &space);
  expect_null_refused(nearcell_verlet_list_needs_rebuild, verlet, &points, &space, &needed);
  expect_null_refused(nearcell_verlet_list_rebuild, verlet, &points, &space);
  expect_null_refused(nearcell_verlet_list_padded, verlet, &padded);
  expect_null_refused(nearcell_verlet_list_copy_padded, verlet, csr);
  expect_null_refused(nearcell_verlet_list_update_exact, verlet, &points, &space, rows);
  expect_null_refused(nearcell_verlet_list_update_exact_csr, verlet, &points, &space, csr);
  expect_null_refused(nearcell_verlet_list_rebuilds, verlet, &rebuilds);

  nearcell_searcher_destroy(nullptr);
  nearcell_neighbor_list_destroy(nullptr);
}

TEST_F(CErrors, NamesWhatIsWrongWithAStruct) {
  const double* numbers = xyz.front().data();
  expect_refused("has 0 of doubles", [&] { points.doubles = nullptr; });
  expect_refused("has 2 of doubles", [&] { points.double_axes[0] = numbers; });
  expect_refused("exactly 3 arrays",
                 [&] { points.double_axes[0] = std::exchange(points.doubles, nullptr); });
  expect_refused("dimension 4", [&] { points.dimension = 4; });
  expect_refused("needs a point_stride", [&] { points.axis_stride = 2400; });
  expect_refused("301 ghosts among 300", [&] { points.ghosts = 301; });
  expect_refused("has a table", [&] { cutoff.table = numbers; });
  expect_refused("has a radius", [&] { cutoff.rule = NEARCELL_SUM_OF_RADII; });
  expect_refused("unknown rule 17", [&] { cutoff = {0, 17, nullptr, 0, {}}; });
  expect_refused("'cutoff.table' is null", [&] { cutoff = {0, NEARCELL_BY_TYPE, nullptr, 2, {}}; });
  expect_refused("'space.cell' is null", [&] { options.space.cell_size = 3; });
  expect_refused("cell", [&] { options.space.cell = numbers; });
  expect_refused("reserved part of 'points'", [&] { points.reserved[7] = 1; });
  expect_refused("reserved part of 'cutoff'", [&] { cutoff.reserved[0] = 1; });
  expect_refused("reserved part of 'options'", [&] { options.reserved[0] = 1; });
  expect_refused("reserved part of 'space'", [&] { options.space.reserved[0] = 1; });
}

TEST_F(CErrors, PassesOnTheErrorsOfTheSearch) {
  std::vector<Point> broken = xyz;
  broken[17][1] = std::nan("");
  expect_refused("17", [&] { points = points_of(broken); });
  expect_refused("radius", [&] { cutoff.radius = -1; });
  EXPECT_TRUE(refused(nearcell_nearest(searcher, &points, 0, &nearest_options, near), "k"));
  EXPECT_TRUE(refused(nearcell_verlet_list_create(&cutoff, -1, &verlet_options, &settings, &verlet),
                      "skin"));
}

TEST_F(CErrors, AppliesTheSettings) {
  const auto search_with = [&](const nearcell_settings& chosen) {
    nearcell_searcher_destroy(searcher);
    const nearcell_status status = nearcell_searcher_create(&chosen, &searcher);
    return status == NEARCELL_OK ? search() : status;
  };
  cutoff.radius = 20;
  EXPECT_OK(search_with({2, "serial", "portable", 0, 0, {}}));
  EXPECT_TRUE(refused(search_with({-1, nullptr, nullptr, 0, 0, {}}), "-1"));
  EXPECT_TRUE(refused(search_with({0, "abacus", nullptr, 0, 0, {}}), "executor"));
  EXPECT_TRUE(refused(search_with({0, nullptr, "abacus", 0, 0, {}}), "instruction set"));
  EXPECT_TRUE(
      refused(search_with({0, nullptr, nullptr, 1000, 0, {}}), "memory", NEARCELL_LIMIT_ERROR));
  EXPECT_TRUE(
      refused(search_with({0, nullptr, nullptr, 0, 1000, {}}), "entries", NEARCELL_LIMIT_ERROR));
}

TEST_F(CErrors, RefusesToReadWhatAListLacks) {
  nearcell_row row;
  std::vector<std::int32_t> shifts(900);
  EXPECT_OK(search());
  EXPECT_TRUE(refused(nearcell_neighbor_list_row(rows, 300, &row), "no row 300"));
  EXPECT_TRUE(refused(nearcell_neighbor_list_shifts(rows, 0, shifts.data(), 300), "did not ask"));
  options.shifts = true;
  EXPECT_OK(search());
  EXPECT_TRUE(refused(nearcell_neighbor_list_shifts(rows, 0, shifts.data(), 1), "capacity is 1"));
}

TEST_F(CErrors, LeavesThePaddedListToItsOwner) {
  nearcell_neighbor_list* padded = nullptr;
  EXPECT_OK(nearcell_verlet_list_create(&cutoff, 0.25, &verlet_options, &settings, &verlet));
  EXPECT_OK(nearcell_verlet_list_update(verlet, &points, &space));
  EXPECT_OK(nearcell_verlet_list_padded(verlet, &padded));
  const Rows before = read(padded);
  EXPECT_TRUE(refused(nearcell_within(searcher, &points, &cutoff, &options, padded), "padded"));
  nearcell_neighbor_list_destroy(padded);
  EXPECT_TRUE(same_rows(read(padded), before));
  EXPECT_EQ(before.size(), xyz.size());
}

TEST_F(CErrors, KeepsAMessageForEachThread) {
  const nearcell_status status = nearcell_within(searcher, nullptr, &cutoff, &options, rows);
  std::thread([] { EXPECT_TRUE(refused(nearcell_csr_list_create(nullptr), "'list'")); }).join();
  EXPECT_TRUE(refused(status, "'points'"));
}

}  // namespace
}  // namespace nearcell::test
