// The sites of a pair loop, in fixed point. See nearcell/pair_blocks.hpp.
#pragma once

#include "index/wrapped_points.hpp"
#include "nearcell/pair_blocks.hpp"
#include "verlet/periodic_copies.hpp"

namespace nearcell {

template <class Bits>
class FixedSites {
 public:
  using Site = detail::Site<Bits>;

  /// For the points of a step, in units of `quantum`.
  void set_cell(const Lattice& lattice, double quantum, const kernels::Kernels& kernels) {
    kernels_ = &kernels;
    scale_ = 1 / quantum;
    LoadedPoints vectors;
    vectors.fill(3, [&](std::size_t k) { return lattice.vectors()[k]; });
    kernels.to_fixed_point(vectors.columns(), scale_, 0, sizeof(Bits), cell_.data());
  }

  Site* resize(std::size_t sites) { return sites_.reserve(sites); }

  /// After set_cell(): each point that is set from now on sets its copies too.
  void follow(const PeriodicCopies& copies) {
    copies_ = &copies;
    std::ranges::transform(copies.images(), offsets_.reserve(copies.images().size()),
                           [&](const Vec3& periods) {
                             return offset_of(static_cast<std::int64_t>(periods[0]),
                                              static_cast<std::int64_t>(periods[1]),
                                              static_cast<std::int64_t>(periods[2]));
                           });
  }

  /// As Snapshot::Moved. The cell is rounded first, so a jump is undone without any error.
  void operator()(std::size_t first, const kernels::Columns<double>& wrapped,
                  const std::int32_t* jumps) const {
    Site* sites = &sites_[first];
    kernels_->to_fixed_point(wrapped, scale_, static_cast<std::uint32_t>(first), sizeof(Bits),
                             sites);
    // Few points have crossed a face since the rebuild.
    constexpr std::size_t kAtOnce = 8;
    for (std::size_t start = 0; start < wrapped.size; start += kAtOnce) {
      std::int32_t any = 0;
      for (std::size_t k = 0; k < 3 * kAtOnce; ++k) any |= jumps[3 * start + k];
      for (std::size_t k = start; any != 0 && k < std::min(start + kAtOnce, wrapped.size); ++k)
        sites[k] = moved(sites[k], offset_of(-jumps[3 * k], -jumps[3 * k + 1], -jumps[3 * k + 2]));
    }
    if (copies_ != nullptr)
      set_copies(copies_->first_copy(first), copies_->first_copy(first + wrapped.size));
  }

 private:
  void set_copies(std::size_t begin, std::size_t end) const {
    const PeriodicCopies::Copy* from = copies_->copies().data();
    const Site* offsets = offsets_.data();
    Site* points = sites_.data();
    Site* to = points + copies_->points();
    for (std::size_t k = begin; k < end; ++k)
      to[k] = moved(points[from[k].point], offsets[from[k].image]);
  }

  static Site moved(const Site& site, const Site& by) {
    return {{site.position[0] + by.position[0], site.position[1] + by.position[1],
             site.position[2] + by.position[2]},
            site.point + by.point};
  }

  [[nodiscard]] Site offset_of(std::int64_t a, std::int64_t b, std::int64_t c) const {
    Site offset{};
    for (std::size_t axis = 0; axis < 3; ++axis)
      offset.position[axis] = static_cast<Bits>(a) * cell_[0].position[axis] +
                              static_cast<Bits>(b) * cell_[1].position[axis] +
                              static_cast<Bits>(c) * cell_[2].position[axis];
    return offset;
  }

  const kernels::Kernels* kernels_ = nullptr;
  const PeriodicCopies* copies_ = nullptr;
  double scale_ = 1;
  std::array<Site, 3> cell_{};
  Buffer<Site> sites_;
  Buffer<Site> offsets_;
};

}  // namespace nearcell
