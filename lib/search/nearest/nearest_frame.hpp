// Single precision for a nearest search, which does not know beforehand how far it will look.
#pragma once

#include <algorithm>
#include <array>

#include "geometry/images.hpp"
#include "search/cloud.hpp"

namespace nearcell {

/// The queries of a box lie within [-1, 1], so a distance d is off by under 2.6 + 3.5 d times
/// float's rounding error. A reach allows for that twice: in the last of the wanted, and in a
/// rival.
class NearestFrame {
 public:
  static constexpr float kStretch = 1 + 16 * kFloatError;

  /// Returns false if the box is too small for floats to tell its points apart. `slack` is the
  /// error that their doubles already carry.
  bool fit(const Box& box, double slack) {
    origin_ = middle(box);
    enter({});
    // The whole side and not half, in case the middle was rounded onto an end.
    const double side = longest_side(box);
    if (side <= slack) return false;
    scale_ = 1 / side;
    margin_ = 8 * kFloatError + static_cast<float>(3 * slack * scale_);
    return true;
  }

  /// From now on, to_local() moves points to this image.
  void enter(const Image& image) {
    for (std::size_t c = 0; c < 3; ++c) offset_[c] = image.offset[c] - origin_[c];
  }

  [[nodiscard]] const Vec3& offset() const { return offset_; }
  [[nodiscard]] double scale() const { return scale_; }
  [[nodiscard]] float margin() const { return margin_; }

  [[nodiscard]] float reach_for(double distance) const {
    return static_cast<float>(distance * scale_) * kStretch + margin_;
  }

  /// As the gather kernel would.
  [[nodiscard]] std::array<float, 3> to_local(const Vec3& point) const {
    const auto along = [&](std::size_t c) {
      return static_cast<float>((point[c] + offset_[c]) * scale_);
    };
    return {along(0), along(1), along(2)};
  }

  [[nodiscard]] FloatBox to_local(const Box& box) const {
    return {to_local(box.low), to_local(box.high)};
  }

 private:
  Vec3 origin_{};
  Vec3 offset_{};
  double scale_ = 1;
  float margin_ = 0;
};

}  // namespace nearcell
