// One of each C handle, and the lists in them as plain rows.
#pragma once

#include <gtest/gtest.h>
#include <nearcell.h>

#include <algorithm>
#include <random>
#include <vector>

#include "support/harness.hpp"

namespace nearcell::test {

#define EXPECT_OK(call) EXPECT_EQ(call, NEARCELL_OK) << nearcell_error_message()

/// Uniform in a cube of edge 6, and exact in float.
inline std::vector<Point> cloud(std::size_t size, std::uint32_t seed) {
  std::mt19937 random(seed);
  std::vector<Point> points(size);
  for (Point& point : points) {
    for (double& x : point) x = static_cast<double>(random() % (6 << 16)) / (1 << 16);
  }
  return points;
}

/// Entry e of arrays with `width` numbers an entry. Those that are null count as zeros.
template <class Arrays>
Entry entry_of(const Arrays& arrays, const std::int32_t* shifts, std::size_t e, std::size_t width) {
  Entry entry{.index = arrays.indices[e]};
  if (shifts != nullptr) std::copy_n(shifts + e * width, width, entry.shift.begin());
  if (arrays.distances != nullptr) entry.distance = arrays.distances[e];
  if (arrays.vectors != nullptr)
    std::copy_n(arrays.vectors + e * width, width, entry.vector.begin());
  return entry;
}

inline Rows read(const nearcell_neighbor_list* list, bool with_shifts = false) {
  nearcell_neighbor_view view;
  EXPECT_OK(nearcell_neighbor_list_view(list, &view));
  Rows rows(view.size);
  for (std::size_t i = 0; i < view.size; ++i) {
    nearcell_row row;
    EXPECT_OK(nearcell_neighbor_list_row(list, i, &row));
    std::vector<std::int32_t> shifts(3 * row.size);
    if (with_shifts) {
      EXPECT_OK(nearcell_neighbor_list_shifts(list, i, shifts.data(), row.size));
    }
    for (std::size_t e = 0; e < row.size; ++e)
      rows[i].push_back(entry_of(row, shifts.data(), e, 3));
  }
  EXPECT_EQ(view.entries, count_entries(rows));
  return rows;
}

inline Rows read(const nearcell_csr_list* list) {
  nearcell_csr_view view;
  EXPECT_OK(nearcell_csr_list_view(list, &view));
  Rows rows(view.size);
  for (std::size_t i = 0; i < view.size; ++i) {
    for (auto e = view.offsets[i]; e < view.offsets[i + 1]; ++e)
      rows[i].push_back(entry_of(view, view.shifts, e, view.dimension));
  }
  EXPECT_EQ(view.entries, count_entries(rows));
  return rows;
}

/// Leaves out the places that are not filled.
inline Rows read(const nearcell_nearest_list* list) {
  nearcell_nearest_view view;
  EXPECT_OK(nearcell_nearest_list_view(list, &view));
  Rows rows(view.size);
  for (std::size_t e = 0; e < view.size * view.k; ++e) {
    if (view.indices[e] >= 0)
      rows[e / view.k].push_back(entry_of(view, view.shifts, e, view.dimension));
  }
  return rows;
}

class CInterface : public ::testing::Test {
 protected:
  CInterface() {
    EXPECT_OK(nearcell_searcher_create(&settings, &searcher));
    EXPECT_OK(nearcell_neighbor_list_create(&rows));
    EXPECT_OK(nearcell_csr_list_create(&csr));
    EXPECT_OK(nearcell_nearest_list_create(&near));
  }

  ~CInterface() override {
    nearcell_verlet_list_destroy(verlet);
    nearcell_exclusions_destroy(exclusions);
    nearcell_nearest_list_destroy(near);
    nearcell_csr_list_destroy(csr);
    nearcell_neighbor_list_destroy(rows);
    nearcell_searcher_destroy(searcher);
  }

  static nearcell_points points_of(const std::vector<Point>& positions) {
    nearcell_points described{};
    described.doubles = positions.front().data();
    described.size = positions.size();
    return described;
  }

  static nearcell_cutoff radius(double length) {
    nearcell_cutoff rule{};
    rule.radius = length;
    return rule;
  }

  // A valid search, for each test to vary.
  std::vector<Point> xyz = cloud(300, 1);
  nearcell_points points = points_of(xyz);
  nearcell_cutoff cutoff = radius(1.25);
  nearcell_within_options options{};
  nearcell_nearest_options nearest_options{};
  nearcell_verlet_options verlet_options{};
  nearcell_space space{};
  nearcell_settings settings{};

  nearcell_searcher* searcher = nullptr;
  nearcell_neighbor_list* rows = nullptr;
  nearcell_csr_list* csr = nullptr;
  nearcell_nearest_list* near = nullptr;
  nearcell_exclusions* exclusions = nullptr;
  nearcell_verlet_list* verlet = nullptr;
};

}  // namespace nearcell::test
