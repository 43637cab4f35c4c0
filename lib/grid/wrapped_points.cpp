#include "grid/wrapped_points.hpp"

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

void WrappedPoints::reset(const Points& points, const char* noun, const Lattice& lattice,
                          const kernels::Kernels& kernels, const Team& team, std::size_t admitted) {
  reader_ = PointReader(points);
  noun_ = noun;
  first_number_ = static_cast<std::size_t>(attributes_of(points).first_number);
  lattice_ = &lattice;
  kernels_ = &kernels;
  periodic_ = lattice.is_periodic();
  if (periodic_) periods_.grow(size(), admitted);
  drift_.reset(team);
}

void WrappedPoints::admit(std::size_t first, std::size_t count, PointBlock& block,
                          const Worker& worker) {
  reader_.with_points(
      [&](const auto at) { block.fill(count, [&](std::size_t k) { return at(first + k); }); });
  const auto admitted = [&](std::size_t i) { return is_skipped(i) ? Vec3{} : reader_[i]; };
  if (!kernels_->in_range(block.columns(), kLargestLength)) {
    block.fill(count, [&](std::size_t k) {
      check_coordinates(admitted(first + k), noun_, first_number_ + first + k);
      return admitted(first + k);
    });
  }
  if (!periodic_) return;

  PointBlock taken;
  const auto& periods = taken.columns();
  const Vec3 most = kernels_->wrap(lattice_->wrapping(), block.columns(), periods);
  const Vec3 fractions = lattice_->most_periods({most[0] + 1, most[1] + 1, most[2] + 1});
  if (fractions[0] + fractions[1] + fractions[2] < kMostPeriods / 4) {
    drift_[worker].include({most, fractions});
  } else {
    for (std::size_t i = first; i < first + count; ++i)
      drift_[worker].include(
          {most, check_fractions(*lattice_, admitted(i), noun_, first_number_ + i)});
  }

  if (most == Vec3{}) {
    std::fill_n(&periods_[first], count, Periods{});
    return;
  }
  for (std::size_t k = 0; k < count; ++k) {
    periods_[first + k] = to_periods({periods.axis[0][k], periods.axis[1][k], periods.axis[2][k]});
  }
}

bool WrappedPoints::load(std::span<const std::uint32_t> indices, PointBlock& block) const {
  for (const std::uint32_t i : indices) reader_.prefetch(i);
  reader_.with_points([&](const auto at) {
    block.fill(indices.size(), [&](std::size_t k) { return at(indices[k]); });
  });
  if (!kernels_->in_range(block.columns(), kLargestLength)) return false;
  if (periodic_) {
    PointBlock unused;
    kernels_->wrap(lattice_->wrapping(), block.columns(), unused.columns());
  }
  return true;
}

Drift WrappedPoints::drift() const {
  return drift_.merged([](Drift& total, const Drift& part) { total.include(part); });
}

void check_coordinates(const Vec3& point, const char* noun, std::size_t i) {
  for (std::size_t c = 0; c < 3; ++c) {
    if (std::abs(point[c]) <= kLargestLength) continue;
    throw InputError(message(noun, " ", i, " has ", std::array{"x", "y", "z"}[c], " = ", point[c],
                             ", but coordinates must be finite and at most ", kLargestLength,
                             " in magnitude"));
  }
}

Vec3 check_fractions(const Lattice& lattice, const Vec3& point, const char* noun, std::size_t i) {
  Vec3 fractions = lattice.fractions(point);
  for (std::size_t k = 0; k < 3; ++k) {
    if (std::abs(fractions[k]) > kMostPeriods) {
      throw InputError(message(noun, " ", i, " lies ", rounded(fractions[k]),
                               " periods along cell vector ", axis_name(k),
                               ", but the limit is 2^30"));
    }
    fractions[k] = std::abs(fractions[k]);
  }
  return fractions;
}

}  // namespace nearcell
