#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <numeric>
#include <random>

#include "support/harness.hpp"
#include "support/random_motion.hpp"
#include "workloads/workloads.hpp"

namespace nearcell::test {
namespace {

using Triple = Vector<double>;

double length(const Point& p) { return std::hypot(p[0], p[1], p[2]); }

/// Bounds what wrapping two points and subtracting them may lose.
double rounding_error(const Problem& problem, std::size_t i, std::size_t j) {
  double size = problem.radius;
  for (std::size_t c = 0; c < problem.dimension; ++c) {
    size += std::abs(problem.points[i][c]) + std::abs(problem.points[j][c]);
    if (problem.cell && problem.periodic[c]) size += length((*problem.cell)[c]);
  }
  return 1e-10 * size;
}

/// Each row must have the entries of brute force in their order, then its padding, and otherwise
/// only entries outside the cutoff.
void expect_all_entries(const VerletRows& rows, const Problem& problem, std::size_t pad_to) {
  const Rows exact = brute_force(problem);
  const std::int32_t first = problem.first_number;
  const auto padding = static_cast<std::int32_t>(rows.sites() - 1) + first;
  ASSERT_EQ(rows.size(), exact.size());
  for (std::size_t i = 0; i < exact.size(); ++i) {
    const std::span row = rows[i];
    const auto padded = static_cast<std::size_t>(std::ranges::count(row, padding));
    ASSERT_TRUE(row.size() % pad_to == 0 && padded < pad_to) << "row " << i;
    const Triple to_padding = rows.positions().back() - rows.positions()[i];
    ASSERT_GT(to_padding[0], 0);
    auto next = exact[i].begin();
    for (const std::int32_t site : row) {
      const Triple d = rows.positions()[site - first] - rows.positions()[i];
      Entry entry = {.index = rows.site_points()[site - first], .vector = {d[0], d[1], d[2]}};
      const double error = rounding_error(problem, i, entry.index - first);
      if (site == padding) {
        ASSERT_EQ(row.back(), padding);
        ASSERT_FALSE(is_within(problem, i, entry));
      } else if (next != exact[i].end() && next->index == entry.index &&
                 length({d[0] - next->vector[0], d[1] - next->vector[1], d[2] - next->vector[2]}) <=
                     error) {
        ++next;
      } else {
        entry.vector = {length(entry.vector) + error, 0, 0};
        ASSERT_FALSE(is_within(problem, i, entry)) << "row " << i << " has " << entry;
      }
    }
    ASSERT_TRUE(next == exact[i].end()) << "row " << i << " lacks " << *next;
  }
}

TEST(VerletRows, NeverMissAPair) {
  std::uint64_t kept = 0;
  for (std::uint64_t k = 0; k < 200 && !HasFailure(); ++k) {
    const std::uint64_t seed = first_seed(0) + k;
    SCOPED_TRACE(seed);
    Problem problem = random_problem(seed, k % 100 == 99 ? 500 : k % 60);
    problem.queries.reset();
    problem = with_random_rules(problem, seed);
    problem.rows.reset();

    const double skin = valid_length(k % 7 == 0 ? 0 : 0.3 * problem.radius);
    const RowOptions row_options = {std::array<std::size_t, 4>{1, 3, 8, 16}[k % 4], k % 3 == 0};
    VerletRows rows(cutoff_of(problem), skin, options_of(problem, false), row_options,
                    {.simd = std::string(simd_names()[k % simd_names().size()])});
    std::mt19937_64 engine(seed);
    for (int step = 0; step < 6 && !HasFailure(); ++step) {
      SCOPED_TRACE(step);
      match_ghosts(problem.labels);
      const SearchOptions now = options_of(problem, false);
      kept += rows.update(points_of(problem), {now.cell, now.periodic}) ? 0 : 1;
      expect_all_entries(rows, problem, row_options.pad_to);
      disturb(problem, skin, engine);
    }
  }
  EXPECT_GT(kept, 200);
}

/// A host that moves, wraps, shuffles, adds and removes points, and shears and flips its cell. All
/// its numbers are short binary fractions, so nothing is rounded. It knows which image of which
/// pair an entry is from the paths of the points, which it never wraps.
class Host {
 public:
  using Pair = std::tuple<std::int64_t, std::int64_t, Shift>;

  /// With `makes_ghosts`, x is an open axis to the library, and ghosts stand for its periods.
  Host(std::uint64_t seed, double side, bool makes_ghosts)
      : engine_(seed), side_(side), makes_ghosts_(makes_ghosts) {
    for (int k = 0; k < 2 + side * side * side; ++k) add_point();
  }

  void move() {
    for (auto& [id, path] : paths_) path += Triple{draw(), draw(), draw()} * 0.0625;
    tilt_ += 1.0 / 256;
    if (engine_() % 4 == 0) add_point();
    if (engine_() % 4 == 0 && paths_.size() > 1)
      paths_.erase(std::next(paths_.begin(), static_cast<long>(engine_() % paths_.size())));
    if (engine_() % 3 == 0) {
      order_seed_ = engine_();
      flips_ = static_cast<double>(engine_() % 3);
    }
  }

  bool update(VerletRows& rows) {
    ids_.clear();
    for (const auto& [id, path] : paths_) ids_.push_back(id);
    std::shuffle(ids_.begin(), ids_.end(), std::mt19937_64(order_seed_));
    std::vector<Triple> x;
    for (const std::int64_t id : ids_) {
      Triple& p = x.emplace_back(paths_[id]);
      p[0] -= side_ * std::floor(p[0] / side_);
    }
    for (std::size_t i = 0; makes_ghosts_ && i < paths_.size(); ++i) {
      for (const double periods : {-3, -2, -1, 1, 2, 3}) {
        const Triple ghost = x[i] + Triple{periods * side_, 0, 0};
        if (ghost[0] < -1.5 || ghost[0] > side_ + 1.5) continue;
        x.push_back(ghost);
        ids_.push_back(ids_[i]);
      }
    }
    const Cell cell =
        Cell::from_vectors({side_, 0, 0}, {0, side_, 0}, {0, tilt_ - flips_ * side_, side_});
    return rows.update(Points(x).with_ids(ids_).with_owned(paths_.size()).numbered_from(1),
                       {cell, Periodic(!makes_ghosts_, true, true)});
  }

  /// Of each entry. Nothing for padding.
  std::vector<std::optional<Pair>> pairs(const VerletRows& rows) {
    std::vector<std::optional<Pair>> found;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (const std::size_t site : rows[i]) {
        found.emplace_back();
        if (site == rows.sites()) continue;
        const std::int64_t to = ids_[rows.site_points()[site - 1] - 1];
        const Triple offset =
            rows.positions()[site - 1] - rows.positions()[i] - (paths_[to] - paths_[ids_[i]]);
        const double c = offset[2] / side_;
        const Point periods = {offset[0] / side_, (offset[1] - c * tilt_) / side_, c};
        Shift image;
        std::ranges::copy(periods, image.begin());
        EXPECT_TRUE(std::ranges::equal(periods, image));
        found.back() = Pair(ids_[i], to, image);
      }
    }
    return found;
  }

 private:
  double draw() { return static_cast<double>(engine_() % 2049) / 1024 - 1; }
  void add_point() { paths_[next_id_ += 1'000'003] = Triple{draw(), draw(), draw()} * side_; }

  std::mt19937_64 engine_;
  double side_;
  bool makes_ghosts_;
  std::map<std::int64_t, Triple> paths_;
  std::vector<std::int64_t> ids_;  // As of the last update, with the ghosts.
  std::int64_t next_id_ = -5'000'000;
  std::uint64_t order_seed_ = 0;
  double tilt_ = 0;
  double flips_ = 0;
};

TEST(VerletRows, FollowEachPairThroughRebuilds) {
  std::array<int, 3> seen{};  // New, kept and reversed entries.
  for (std::uint64_t k = 0; k < 72 && !HasFailure(); ++k) {
    SCOPED_TRACE(first_seed(0) + k);
    Host host(first_seed(0) + k, std::array{0.75, 1.5, 2.0, 4.0}[k % 4], k / 4 % 2 == 1);
    VerletRows rows(1, 0.375, {.half = k % 3 == 1, .half_by_id = k % 3 == 2},
                    {.pad_to = 1 + k % 5, .history = true});
    std::map<Host::Pair, std::int64_t> old;
    for (int step = 0; step < 12; ++step, host.move()) {
      if (!host.update(rows)) continue;
      const std::vector pairs = host.pairs(rows);
      ASSERT_EQ(rows.previous().size(), pairs.size());
      std::map<Host::Pair, std::int64_t> now;
      for (std::size_t e = 0; e < pairs.size(); ++e) {
        std::pair<std::int64_t, bool> expected = {-1, false};
        if (pairs[e]) {
          const auto [from, to, image] = *pairs[e];
          const Host::Pair opposite = {to, from, {-image[0], -image[1], -image[2]}};
          if (old.contains(opposite)) expected = {old[opposite], true};
          if (old.contains(*pairs[e])) expected = {old[*pairs[e]], false};
          now[*pairs[e]] = static_cast<std::int64_t>(e);
          ++seen[expected.first < 0 ? 0 : 1 + int{expected.second}];
        }
        ASSERT_EQ(std::pair(rows.previous()[e], rows.reversed()[e]), expected) << "step " << step;
      }
      old = now;
    }
  }
  EXPECT_GT(std::ranges::min(seen), 1000);
}

TEST(VerletRows, MatchByIndexWithoutIdsAndKeepHistoryThroughAnError) {
  std::vector<Point> points = {{0, 0, 0}, {5, 0, 0}, {6, 0, 0}};
  VerletRows rows(1.2, 0.1, {.half = true}, {.history = true});
  rows.update(points);
  points[0][0] = NAN;
  EXPECT_TRUE(fails_with<InputError>([&] { rows.update(points); }, {"point 0", "nan"}));
  EXPECT_EQ(rows.size() + rows.sites() + rows.previous().size(), 0);
  EXPECT_TRUE(fails_with<InputError>([&] { rows.fold(points); }, {"must follow an update"}));
  points[0][0] = 4;
  EXPECT_TRUE(rows.update(points));
  EXPECT_TRUE(std::ranges::equal(rows.previous(), std::array{-1, 0}));
}

TEST(VerletRows, LeaveTheRebuildToTheHost) {
  std::vector<Point> points = {{0.25, 0, 0}, {7.875, 0, 0}};
  VerletRows rows(1, 0.5, {.cell = Cell{8, 8, 8}});
  EXPECT_TRUE(rows.needs_rebuild(points));
  rows.rebuild(points);
  points[1][0] = 0.125;
  EXPECT_FALSE(rows.needs_rebuild(points));
  EXPECT_EQ(rows.positions()[1][0], 8.125);
  EXPECT_EQ(rows.positions()[rows[0][0]][0], 0.125);
  rows.rebuild(points);
  const VerletRows moved = std::move(rows);
  EXPECT_EQ(moved[0][0], 1);
  EXPECT_EQ(moved.rebuilds(), 2);
}

TEST(VerletRows, RefuseBadInput) {
  EXPECT_TRUE(fails_with<InputError>([] { VerletRows(1, 0, {}, {.pad_to = 0}); }, {"pad_to is 0"}));
  EXPECT_TRUE(fails_with<InputError>([] { VerletRows(1, 0, {.shifts = true}); }, {"shifts"}));
  std::vector<Point> points = {{0, 0, 0}, {1, 0, 0}};
  VerletRows rows(1.2, 0.1);
  rows.update(points);
  EXPECT_TRUE(fails_with<InputError>([&] { rows.extend(points); }, {"2 sites", "there are 3"}));
  EXPECT_TRUE(fails_with<InputError>([&] { rows.fold(points, 0); }, {"width of 0"}));
  const Points high = Points(points).numbered_from(std::numeric_limits<std::int32_t>::max() - 2);
  EXPECT_TRUE(fails_with<LimitError>([&] { rows.update(high, {.cell = Cell{3, 3, 3}}); },
                                     {"the last site"}));
}

/// Checks extend() and fold() against plain loops, and returns the folded field.
template <class Real>
std::vector<Vector<Real, 2>> checked_field(VerletRows& rows, std::size_t points) {
  std::vector<Vector<Real, 2>> field(rows.sites());
  for (std::size_t s = 0; s < field.size(); ++s) field[s] = {Real(1) / Real(s + 1), Real(s)};
  std::vector expected = field;
  std::vector extended = field;
  rows.fold(field);
  rows.extend(extended);
  for (std::size_t s = points; s + 1 < field.size(); ++s)
    expected[rows.site_points()[s]] += expected[s];
  std::size_t wrong = 0;
  for (std::size_t s = 0; s < field.size(); ++s) {
    wrong += field[s][0] != expected[s][0] || field[s][1] != expected[s][1] ||
             extended[s][1] != Real(rows.site_points()[s]);
  }
  EXPECT_EQ(wrong, 0);
  return field;
}

TEST(VerletRows, AreTheSameOnAnyThreadsAndInstructionSet) {
  std::string first;
  const auto start = workloads::generate("liquid", 30'000, 1);
  for (const int threads : {1, 2, 3, 7}) {
    ThreadExecutor executor(threads);
    const Settings settings = {.executor = &executor,
                               .simd = std::string(simd_names()[threads % simd_names().size()])};
    std::vector points = start.points;
    std::vector<std::int64_t> ids(points.size());
    std::ranges::iota(ids, 0);
    VerletRows rows(1.1, 0.1, {.cell = start.cell, .half = true}, {.pad_to = 4, .history = true},
                    settings);
    rows.update(Points(points).with_ids(ids));
    std::rotate(points.begin(), points.begin() + 9999, points.end());
    std::rotate(ids.begin(), ids.begin() + 9999, ids.end());
    for (int step = 0; step < 2; ++step) {
      for (Point& point : points) point[0] += 0.03;
      EXPECT_EQ(rows.update(Points(points).with_ids(ids)), step == 0);
    }
    std::string bytes;
    const auto append = [&]<class... Arrays>(const Arrays&... arrays) {
      (bytes.append(reinterpret_cast<const char*>(arrays.data()), std::span(arrays).size_bytes()),
       ...);
    };
    append(rows.offsets(), rows.indices(), rows.positions(), rows.site_points(), rows.previous(),
           rows.reversed(), checked_field<double>(rows, points.size()),
           checked_field<float>(rows, points.size()));
    if (first.empty()) first = bytes;
    EXPECT_TRUE(bytes == first) << threads << " threads";
  }
}

}  // namespace
}  // namespace nearcell::test
