#include "verlet/pair_history.hpp"

#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>

#include "geometry/vector.hpp"

namespace nearcell {

/// Looks up the entries of the new rows among the old ones.
class PairHistory::Matcher {
 public:
  struct Match {
    std::int64_t entry = -1;
    bool is_reversed = false;
    double squared_change = std::numeric_limits<double>::infinity();
  };

  Matcher(const PairHistory& history, const SiteRows& rows, std::span<const std::int64_t> ids,
          const Lattice& lattice, double reach, bool has_ghosts)
      : history_(history),
        rows_(rows),
        ids_(ids),
        wrapping_(lattice.wrapping()),
        reach_(reach),
        has_ghosts_(has_ghosts) {}

  [[nodiscard]] Match find(std::size_t row, std::int32_t site) const {
    if (!history_.has_old_ || rows_.is_padding(site)) return {};
    const Match forward = find_from_one_end(row, site, false);
    return forward.entry >= 0 ? forward : find_from_one_end(row, site, true);
  }

 private:
  [[nodiscard]] Match find_from_one_end(std::size_t row, std::int32_t site, bool reverses) const {
    const SiteRows& old = history_.old_;
    const std::uint32_t neighbor = rows_.point_of(site);
    const Vector<double> now = rows_.separation(row, site);
    Match best;
    for_each_old_entry(ids_[reverses ? neighbor : row], ids_[reverses ? row : neighbor],
                       [&](std::size_t old_row, std::int64_t entry) {
                         const Vector<double> before = old.separation(old_row, old.indices[entry]);
                         const Vector<double> change = reverses ? now + before : now - before;
                         const double squared = dot(change, change);
                         // The entry breaks ties, since an IdTable's order depends on scheduling.
                         if (std::tie(squared, entry) < std::tie(best.squared_change, best.entry) &&
                             is_same_image(site, change))
                           best = {entry, reverses, squared};
                       });
    return best;
  }

  /// Calls use(row, entry) for the old entries from one id to another.
  template <class Use>
  void for_each_old_entry(std::int64_t from, std::int64_t to, const Use& use) const {
    const SiteRows& old = history_.old_;
    // A row ascends by point, and ends with its padding.
    const auto key = [&](std::int32_t site) {
      return old.is_padding(site) ? ~0U : old.point_of(site);
    };
    history_.old_points_.for_each_with(from, [&](std::uint32_t row) {
      if (row >= old.rows()) return;
      const auto first = old.indices.begin();
      const auto end = first + old.offsets[row + 1];
      history_.old_points_.for_each_with(to, [&](std::uint32_t point) {
        auto at = std::ranges::lower_bound(first + old.offsets[row], end, point, {}, key);
        for (; at != end && key(*at) == point; ++at) use(row, at - first);
      });
    });
  }

  /// Whether an old entry that pointed to `site` less `change` continues as that site, and not as
  /// another periodic image or ghost of its point.
  [[nodiscard]] bool is_same_image(std::int32_t site, const Vector<double>& change) const {
    const auto [a, b, c] = reduced_fractions(change);
    if (std::max({std::abs(a), std::abs(b), std::abs(c)}) >= 0.5) return false;
    if (!has_ghosts_) return true;

    // The ghost that it pointed to may be gone. Then only the size of the change tells.
    const double squared = dot(change, change);
    if (squared > reach_ * reach_) return false;
    const std::uint32_t point = rows_.point_of(site);
    bool is_nearest = true;
    history_.new_points_.for_each_with(ids_[point], [&](std::uint32_t other) {
      if (other != point && least_square(change - rows_.separation(other, site)) < squared)
        is_nearest = false;
    });
    return is_nearest;
  }

  [[nodiscard]] Vec3 reduced_fractions(const Vector<double>& v) const {
    const auto along = [&](const Vec3& dual) { return dot({dual[0], dual[1], dual[2]}, v); };
    return {along(wrapping_.dual[0]), along(wrapping_.dual[1]), along(wrapping_.dual[2])};
  }

  /// The squared length of `v` less the nearest whole periods.
  [[nodiscard]] double least_square(const Vector<double>& v) const {
    const auto [a, b, c] = reduced_fractions(v);
    const auto [x, y, z] = combine_rows(
        combine_rows({std::round(a), std::round(b), std::round(c)}, wrapping_.to_caller),
        wrapping_.vectors);
    return squared_length({v[0] - x, v[1] - y, v[2] - z});
  }

  const PairHistory& history_;
  const SiteRows& rows_;
  std::span<const std::int64_t> ids_;
  const kernels::Wrapping& wrapping_;
  double reach_;
  bool has_ghosts_;
};

void PairHistory::follow(const SiteRows& rows, const Points& points, const Lattice& lattice,
                         double reach, Team& team) {
  const std::span ids = ids_of(points, team);
  const bool has_ghosts = rows.rows() < points.size() && attributes_of(points).ids;
  if (has_ghosts || had_ghosts_) new_points_.build(ids, team);
  previous_ = previous_memory_.sized(rows.indices.size());
  reversed_ = reversed_memory_.sized(rows.indices.size());

  const Matcher matcher(*this, rows, ids, lattice, reach, has_ghosts || had_ghosts_);
  const std::size_t step = team.task_size(rows.rows(), 16, 64);
  team.for_each(divide_up(rows.rows(), step), [&](std::size_t task, Worker& worker) {
    for (std::size_t i = task * step; i < std::min(rows.rows(), (task + 1) * step); ++i) {
      worker.stop.after(static_cast<std::size_t>(rows.offsets[i + 1] - rows.offsets[i]));
      for (std::int64_t e = rows.offsets[i]; e < rows.offsets[i + 1]; ++e) {
        const Matcher::Match match = matcher.find(i, rows.indices[e]);
        previous_[e] = match.entry;
        reversed_[e] = match.is_reversed;
      }
    }
  });
  keep(rows, ids, team);
  had_ghosts_ = has_ghosts;
}

std::span<const std::int64_t> PairHistory::ids_of(const Points& points, Team& team) {
  const Attributes& set = attributes_of(points);
  if (set.ids) return *set.ids;
  const std::span numbers = numbers_.sized(points.size());
  team.for_ranges(numbers.size(), [&](std::size_t begin, std::size_t end) {
    std::iota(numbers.data() + begin, numbers.data() + end,
              static_cast<std::int64_t>(begin) + set.first_number);
  });
  return numbers;
}

void PairHistory::keep(const SiteRows& rows, std::span<const std::int64_t> ids, Team& team) {
  has_old_ = false;  // If memory runs out half way, the copy is of neither list.
  old_ = {team.copy(rows.offsets, old_offsets_), team.copy(rows.indices, old_indices_),
          team.copy(rows.positions, old_positions_), team.copy(rows.site_points, old_site_points_),
          rows.first_number};
  old_points_.build(team.copy(ids, old_ids_), team);
  has_old_ = true;
}

}  // namespace nearcell
