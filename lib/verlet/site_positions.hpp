// The positions of the sites of VerletRows: the points, their copies, and the padding site.
#pragma once

#include <atomic>
#include <cmath>

#include "geometry/vector.hpp"
#include "nearcell/vector.hpp"
#include "verlet/periodic_copies.hpp"

namespace nearcell {

class SitePositions {
 public:
  void resize(const PeriodicCopies& copies) { sites_ = memory_.sized(copies.sites() + 1); }

  /// Before the points of a step are set.
  void set_cell(const Lattice& lattice) {
    cell_ = lattice.vectors();
    largest_x_ = 0;
  }

  /// As Snapshot::Moved.
  void operator()(std::size_t first, const kernels::Columns<double>& wrapped,
                  const std::int32_t* jumps) {
    const auto [x, y, z] = wrapped.axis;
    Vector<double>* sites = &sites_[first];
    double largest = 0;
    for (std::size_t k = 0; k < wrapped.size; ++k) {
      Vector<double> site = {x[k], y[k], z[k]};
      if (const Shift jump = {jumps[3 * k], jumps[3 * k + 1], jumps[3 * k + 2]}; !is_zero(jump))
        site -= offset_of({1.0 * jump[0], 1.0 * jump[1], 1.0 * jump[2]});
      sites[k] = site;
      largest = std::max(largest, std::abs(site[0]));
    }
    double known = largest_x_.load(std::memory_order_relaxed);
    while (known < largest && !largest_x_.compare_exchange_weak(known, largest)) {
    }
  }

  /// Sets the other sites, once the points are set. No cutoff is more than `reach`.
  void refresh(const PeriodicCopies& copies, double reach, Team& team) {
    Vector<double>* offsets = offsets_.reserve(copies.images().size());
    std::ranges::transform(copies.images(), offsets,
                           [&](const Vec3& periods) { return offset_of(periods); });
    team.for_ranges(copies.copies().size(),
                    [offsets, sites = sites_.data(), from = copies.copies().data(),
                     to = &sites_[copies.points()]](std::size_t k, std::size_t end) {
                      for (; k < end; ++k) to[k] = sites[from[k].point] + offsets[from[k].image];
                    });
    // Not at a huge distance, whose powers would overflow in a loop that masks only its result.
    sites_.back() = {2 * (largest_x_ + (reach > 0 ? reach : 1)), 0, 0};
  }

  [[nodiscard]] std::span<const Vector<double>> all() const { return sites_; }

 private:
  [[nodiscard]] Vector<double> offset_of(const Vec3& periods) const {
    const auto [x, y, z] = combine_rows(periods, cell_);
    return {x, y, z};
  }

  Mat3 cell_{};
  std::atomic<double> largest_x_ = 0;  // In magnitude, among the points.
  std::span<Vector<double>> sites_;
  Buffer<Vector<double>> memory_;
  Buffer<Vector<double>> offsets_;
};

}  // namespace nearcell
