#include "index/wrapped_points.hpp"

#include <cmath>

#include "base/limits.hpp"
#include "base/message.hpp"
#include "nearcell/errors.hpp"

namespace nearcell {

void Drift::include(const Drift& other) {
  for (std::size_t k = 0; k < 3; ++k) {
    reduced_periods[k] = std::max(reduced_periods[k], other.reduced_periods[k]);
    fractions[k] = std::max(fractions[k], other.fractions[k]);
  }
}

void WrappedPoints::reset(const Points& points, const SetName& name, const Lattice& lattice,
                          const kernels::Kernels& kernels, const Team& team, std::size_t checked) {
  reader_ = PointReader(points);
  name_ = name;
  first_number_ = static_cast<std::size_t>(attributes_of(points).first_number);
  lattice_ = &lattice;
  kernels_ = &kernels;
  periodic_ = lattice.is_periodic();
  if (periodic_) periods_.grow(size(), checked);
  drift_.reset(team);
}

void WrappedPoints::check_and_load(std::size_t first, std::size_t count, LoadedPoints& loaded,
                                   const Worker& worker) {
  loaded.read(reader_, first, count);
  const auto accepted = [&](std::size_t i) { return is_skipped(i) ? Vec3{} : reader_[i]; };
  if (!kernels_->in_range(loaded.columns(), kMaxLength)) {
    loaded.fill(count, [&](std::size_t k) {
      check_coordinates(accepted(first + k), name_, first_number_ + first + k);
      return accepted(first + k);
    });
  }
  if (!periodic_) return;

  LoadedPoints taken;
  const auto& periods = taken.columns();
  const Vec3 most = kernels_->wrap(lattice_->wrapping(), loaded.columns(), periods);
  const Vec3 fractions = lattice_->max_periods({most[0] + 1, most[1] + 1, most[2] + 1});
  if (fractions[0] + fractions[1] + fractions[2] < kMaxPeriods / 4) {
    drift_[worker].include({most, fractions});
  } else {
    for (std::size_t i = first; i < first + count; ++i)
      drift_[worker].include(
          {most, check_fractions(*lattice_, accepted(i), name_, first_number_ + i)});
  }

  if (most == Vec3{}) {
    std::fill_n(&periods_[first], count, Periods{});
    return;
  }
  for (std::size_t k = 0; k < count; ++k) {
    periods_[first + k] = to_periods({periods.axis[0][k], periods.axis[1][k], periods.axis[2][k]});
  }
}

void WrappedPoints::read(std::span<const std::uint32_t> indices, LoadedPoints& loaded) const {
  for (const std::uint32_t i : indices) reader_.prefetch(i);
  reader_.with_points([&](const auto at) {
    loaded.fill(indices.size(), [&](std::size_t k) { return at(indices[k]); });
  });
}

bool WrappedPoints::load(std::span<const std::uint32_t> indices, LoadedPoints& loaded) const {
  read(indices, loaded);
  if (!kernels_->in_range(loaded.columns(), kMaxLength)) return false;
  loaded.wrap(*lattice_, *kernels_);
  return true;
}

Drift WrappedPoints::drift() const {
  return drift_.merged([](Drift& total, const Drift& part) { total.include(part); });
}

void check_coordinates(const Vec3& point, const SetName& name, std::size_t i) {
  for (std::size_t c = 0; c < 3; ++c) {
    if (std::abs(point[c]) <= kMaxLength) continue;
    reject_point(
        name, i,
        message("has ", std::array{"x", "y", "z"}[c], " = ", point[c],
                ", but coordinates must be finite and at most ", kMaxLength, " in magnitude"),
        point[c]);
  }
}

Vec3 check_fractions(const Lattice& lattice, const Vec3& point, const SetName& name,
                     std::size_t i) {
  Vec3 fractions = lattice.fractions(point);
  for (std::size_t k = 0; k < 3; ++k) {
    if (std::abs(fractions[k]) > kMaxPeriods) {
      reject_point(name, i,
                   message("lies ", rounded(fractions[k]), " periods along cell vector ",
                           axis_name(k), ", but the limit is 2^30"));
    }
    fractions[k] = std::abs(fractions[k]);
  }
  return fractions;
}

}  // namespace nearcell
