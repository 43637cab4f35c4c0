#include "verlet/snapshot.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "index/wrapped_points.hpp"
#include "search/search_bounds.hpp"

namespace nearcell {

namespace {

/// After a longer jump a shift might not fit, which a rebuild would find out.
constexpr double kLongestJump = 0x1p24;

/// The map that takes the periodic vectors of `from` to those of `to`, and leaves the directions
/// across them alone. It is exactly the identity if they are the same.
Mat3 strain_between(const Lattice& from, const Lattice& to) {
  Mat3 change{};
  for (std::size_t k = 0; k < 3; ++k) {
    for (std::size_t c = 0; c < 3; ++c) change[k][c] = to.vectors()[k][c] - from.vectors()[k][c];
  }
  Mat3 strain{};
  for (std::size_t c = 0; c < 3; ++c) {
    Vec3 unit{};
    unit[c] = 1;
    strain[c] = combine_rows(from.fractions(unit), change);
    strain[c][c] += 1;
  }
  return strain;
}

/// By Gershgorin's circles, which are tight for stretching along the axes and for simple shear.
void bound_strain(const Mat3& strain, Change& change) {
  const auto dot = [&](std::size_t a, std::size_t b) {
    return strain[a][0] * strain[b][0] + strain[a][1] * strain[b][1] + strain[a][2] * strain[b][2];
  };
  for (std::size_t k = 0; k < 3; ++k) {
    const double around = std::abs(dot(k, (k + 1) % 3)) + std::abs(dot(k, (k + 2) % 3));
    change.shrinkage = std::max(change.shrinkage, 1 - std::sqrt(std::max(dot(k, k) - around, 0.0)));
    change.stretch = std::max(change.stretch, std::sqrt(dot(k, k) + around) - 1);
  }
}

}  // namespace

bool Skin::covers(const Change& change) const {
  if (change.motion == 0 && change.rounding == 0 && change.growth == 0) return true;
  const double moved = change.motion + change.rounding + 4 * slack;
  const double grown = change.growth * (adds_radii ? 2 : 1);
  const double strained = std::max(change.shrinkage, change.stretch) * reach;
  return moved + grown + change.shrinkage * reach < width &&
         2 * (moved + strained) < exclusion_margin;
}

void Snapshot::Extremes::add_move(double squared) {
  if (squared <= squared_moves[1]) return;
  squared_moves = {std::max(squared, squared_moves[0]), std::min(squared, squared_moves[0])};
}

void Snapshot::Extremes::include(const Extremes& other) {
  for (const double squared : other.squared_moves) add_move(squared);
  growth = std::max(growth, other.growth);
  bounds = {std::max(bounds.coordinate, other.bounds.coordinate),
            std::max(bounds.periods, other.bounds.periods)};
  comparable &= other.comparable;
}

void Snapshot::take(const Points& points, const Lattice& lattice, const Uses& uses,
                    const kernels::Kernels& kernels, Team& team) {
  const std::size_t size = points.size();
  lattice_ = lattice;
  uses_ = uses;
  const auto column = [&](std::size_t c) {
    double* values = axes_[c].reserve(size + kernels::kPadding);
    std::fill_n(values + size, kernels::kPadding, 0);
    return values;
  };
  const std::array axis = {column(0), column(1), column(2)};
  team.for_ranges(size, [&](std::size_t begin, std::size_t end) {
    LoadedPoints loaded;
    for (std::size_t first = begin; first < end; first += LoadedPoints::kCapacity) {
      loaded.read(PointReader(points), first, std::min(end - first, LoadedPoints::kCapacity));
      if (uses.wrapping) loaded.wrap(lattice, kernels);
      for (std::size_t c = 0; c < 3; ++c)
        std::copy_n(loaded.columns().axis[c], loaded.columns().size, axis[c] + first);
    }
  });

  const Attributes& given = attributes_of(points);
  points_ = (points.dimension() == 2 ? Points::from_axes(axis[0], axis[1], size)
                                     : Points::from_axes(axis[0], axis[1], axis[2], size))
                .with_owned(given.owned.value_or(size))
                .numbered_from(given.first_number);
  if (uses.types) points_ = points_.with_types(team.copy(*given.types, types_));
  if (uses.radii && given.radii) points_ = points_.with_radii(team.copy(*given.radii, radii_));
  if (uses.ids && given.ids) points_ = points_.with_ids(team.copy(*given.ids, ids_));
  if (uses.ids && given.images) points_ = points_.with_images(team.copy(*given.images, images_));
}

bool Snapshot::has_same_shape(const Points& points, const Lattice& lattice) const {
  const Attributes& now = attributes_of(points);
  const Attributes& before = attributes_of(points_);
  for (std::size_t k = 0; k < 3; ++k) {
    if (lattice.repeats(k) != lattice_.repeats(k)) return false;
  }
  return points.size() == points_.size() && points.dimension() == points_.dimension() &&
         now.owned.value_or(points.size()) == before.owned &&
         now.first_number == before.first_number &&
         (uses_.radii && now.radii) == before.radii.has_value() &&
         (uses_.ids && now.ids) == before.ids.has_value() &&
         (uses_.ids && now.images) == before.images.has_value();
}

void Snapshot::compare_attributes(const Attributes& now, std::size_t begin, std::size_t end,
                                  Extremes& extremes) const {
  const Attributes& before = attributes_of(points_);
  const auto is_same = [&](const auto& kept, const auto& given) {
    return !kept || std::equal(kept->data() + begin, kept->data() + end, given->data() + begin);
  };
  extremes.comparable &= is_same(before.types, now.types) && is_same(before.ids, now.ids) &&
                         is_same(before.images, now.images);
  for (std::size_t i = begin; before.radii && i < end; ++i) {
    const double radius = (*now.radii)[i];
    if (radius == radii_[i]) continue;
    extremes.comparable &= is_length(radius);
    extremes.growth = std::max(extremes.growth, radius - radii_[i]);
  }
}

std::optional<Change> Snapshot::compare(const Points& points, const Lattice& lattice,
                                        const Moved& moved, const kernels::Kernels& kernels,
                                        Team& team) {
  if (!has_same_shape(points, lattice)) return {};
  const Mat3 strain = strain_between(lattice_, lattice);
  const PointReader reader(points);
  extremes_.reset(team);
  team.for_ranges(points.size(), [&](std::size_t begin, std::size_t end, Worker& worker) {
    Extremes extremes;
    compare_attributes(attributes_of(points), begin, end, extremes);
    LoadedPoints loaded;
    auto* squared = worker.scratch.take<double>(LoadedPoints::kCapacity);
    auto* jumps =
        worker.scratch.take<std::int32_t>(3 * (LoadedPoints::kCapacity + kernels::kPadding));
    for (std::size_t first = begin; first < end; first += LoadedPoints::kCapacity) {
      const std::size_t size = std::min(end - first, LoadedPoints::kCapacity);
      loaded.read(reader, first, size);
      if (!kernels.in_range(loaded.columns(), kMaxLength)) {
        extremes.comparable = false;
        break;
      }
      if (uses_.wrapping) {
        extremes.include({.bounds = {0, std::ranges::max(loaded.wrap(lattice, kernels))}});
        loaded.pad();
      }
      const kernels::MotionBounds bounds =
          kernels.measure_motion(strain, lattice.wrapping(),
                                 {{&axes_[0][first], &axes_[1][first], &axes_[2][first]}, size},
                                 loaded.columns(), {squared, jumps});
      extremes.include({.bounds = bounds});
      if (bounds.squared_distance > extremes.squared_moves[1]) {
        for (std::size_t k = 0; k < size; ++k) extremes.add_move(squared[k]);
      }
      moved(first, loaded.columns(), jumps);
    }
    extremes_[worker].include(extremes);
  });

  const Extremes all = extremes_.merged(&Extremes::include);
  if (!all.comparable || !(all.bounds.periods <= kLongestJump)) return {};
  Change change = {std::sqrt(all.squared_moves[0]) + std::sqrt(all.squared_moves[1]),
                   std::sqrt(all.squared_moves[0]), all.growth};
  change.has_jumps = all.bounds.periods > 0;
  bound_strain(strain, change);
  if (change.motion > 0 || all.bounds.periods > 0 || lattice != lattice_) {
    double magnitude = all.bounds.coordinate;
    for (const Vec3& vector : lattice.vectors())
      magnitude += (all.bounds.periods + 1) * std::sqrt(squared_length(vector));
    change.rounding = SearchBounds::kRoundingError * magnitude;
  }
  return change;
}

}  // namespace nearcell
