// The shifts and vectors of entries, by the contract's formula on the caller's own coordinates.
#pragma once

#include <cstdint>

#include "kernels/distance.hpp"
#include "nearcell/lists.hpp"
#include "search/scene.hpp"

namespace nearcell {

/// Measures the entries of one row.
class RowGeometry {
 public:
  RowGeometry(const Scene& scene, std::uint32_t row)
      : scene_(scene),
        images_(scene.images().periods()),
        periods_(scene.points().points().periods()),
        own_periods_(periods_ != nullptr ? scene.queries().points().periods()[row] : Periods{}),
        position_(scene.queries().points().originals()[row]) {}

  [[nodiscard]] Shift shift(std::uint32_t index, std::uint32_t image) const {
    if (periods_ == nullptr) return {};
    return detail::decode_shift(images_[image], own_periods_, periods_[index]);
  }

  /// Calls use(k, shift, vector) for each of `count` entries.
  template <class Use>
  void measure(const std::uint32_t* indices, const std::uint32_t* images, std::size_t count,
               const Use& use) const {
    // Local copies, which the stores in `use` cannot alias.
    const RowGeometry self = *this;
    const Mat3 vectors = scene_.lattice().vectors();
    scene_.points().points().originals().with_points([&](const auto at) {
      for (std::size_t k = 0; k < count; ++k) {
        const Shift shift = self.shift(indices[k], images[k]);
        use(k, shift,
            kernels::displacement(self.position_, at(indices[k]),
                                  kernels::translation(shift, vectors)));
      }
    });
  }

 private:
  const Scene& scene_;
  const Periods* images_;
  const Periods* periods_;
  Periods own_periods_;
  Vec3 position_;
};

}  // namespace nearcell
