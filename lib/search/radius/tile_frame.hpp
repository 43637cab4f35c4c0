// Single precision, with a known error.
//
// A tile holds its points as floats in a frame: moved to a nearby origin and scaled so that all
// that matters lies within [-1, 1]. There a coordinate is off by at most 2^-24 of itself, whatever
// the units and however far from zero the points are. So small cutoffs stay sharp beside a huge
// one.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "search/cloud.hpp"

namespace nearcell {

/// The squared distances, in a frame, between which a float cannot tell a hit from a miss.
struct ErrorBand {
  float inner;
  float width;
};

/// The cutoffs between a tile's queries and its candidates.
struct CutoffSpread {
  double least = 1e300;
  double mean = 0;
  double greatest = 0;
};

class TileFrame {
 public:
  /// A frame for the queries in `box`. `slack` is the error that their doubles already carry.
  TileFrame(const Box& box, const CutoffSpread& cutoffs, double slack) : origin_(middle(box)) {
    double half_side = 0;
    for (std::size_t c = 0; c < 3; ++c) {
      half_side = std::max({half_side, box.high[c] - origin_[c], origin_[c] - box.low[c]});
    }
    scale_ = 0.999 / (half_side + cutoffs.greatest + slack);
    radius_ = cutoffs.greatest * scale_;
    half_side_ = static_cast<float>(half_side * scale_);
    // Two points, three axes. The candidate lies farther out by its distance, which kDistanceError
    // allows for. Under the least half side, squares of errors would underflow.
    error_ = slack * scale_ + 2 * kDistanceError * std::max(half_side_, 0x1p-36F);
    reach_ = reach_for(cutoffs.greatest);
    least_reach_ =
        std::max(reach_for(cutoffs.least), 1024 * kFloatError * std::max(half_side_, 0x1p-36F));
    mean_reach_ = reach_for(cutoffs.mean);
  }

  [[nodiscard]] double scale() const { return scale_; }

  /// The queries in `box` have all their entries within this region.
  [[nodiscard]] kernels::Region around(const FloatBox& box) const { return {box, reach_}; }

  /// How far to look for the pairs that have this cutoff.
  [[nodiscard]] float reach_for(double cutoff) const {
    return static_cast<float>((cutoff * scale_ + error_) * (1.0 + 16 * kFloatError));
  }
  /// The shortest reach that is worth narrowing down to.
  [[nodiscard]] float least_reach() const { return least_reach_; }
  [[nodiscard]] float mean_reach() const { return mean_reach_; }

  /// What to add to wrapped points, before scaling, to get their image at `image_offset`.
  [[nodiscard]] Vec3 offset(const Vec3& image_offset = {}) const {
    return {image_offset[0] - origin_[0], image_offset[1] - origin_[1],
            image_offset[2] - origin_[2]};
  }

  /// One point, as the gather kernel would convert it. What lies out of reach stays out of reach.
  [[nodiscard]] std::array<float, 3> to_local(const Vec3& point,
                                              const Vec3& image_offset = {}) const {
    const Vec3 by = offset(image_offset);
    const auto along = [&](std::size_t c) {
      return static_cast<float>(std::clamp((point[c] + by[c]) * scale_, -4.0, 4.0));
    };
    return {along(0), along(1), along(2)};
  }

  [[nodiscard]] FloatBox to_local(const Box& box) const {
    return {to_local(box.low), to_local(box.high)};
  }

  /// Whether the queries in `box` fill so little of this frame that they need one of their own.
  [[nodiscard]] bool too_coarse_for(const FloatBox& box) const {
    return longest_side(box) / 2 + least_reach_ < 0x1p-7F * half_side_;
  }

  /// The band for the radius kernels, for queries in `box` and candidates narrowed to it. It takes
  /// in every cutoff down to `least`.
  [[nodiscard]] ErrorBand band(const FloatBox& box, double least) const {
    // Centring on the box leaves |query| + |candidate| under this, and rounds both once more.
    const double span = diagonal(box) + reach_;
    const double error = error_ + kDistanceError * reach_ + kFloatError * span;
    // Fused or not, the kernel's roundings add up to at most nine times that of its largest term.
    const double rounding = 12 * kFloatError * (span * span + radius_ * radius_);
    const double nearest = std::max(std::min(least * scale_, radius_) - error, 0.0);
    const double farthest = radius_ + error;
    const double inner = nearest * nearest - rounding;
    return {static_cast<float>(inner), static_cast<float>(farthest * farthest + rounding - inner)};
  }

  /// The same, either side of a pair's own limit, for any cutoff up to a candidate's reach R. With
  /// the span d + R and the error e + (kFloatError + kDistanceError) * R, that is
  ///   error * (2 R + error) + rounding * (span^2 + R^2)
  /// where forming and subtracting the limit adds eight roundings. A limit that may be `off` by an
  /// eighth of itself or less counts as an error of a little more, for the roundings that grow with
  /// it.
  [[nodiscard]] kernels::BandByReach band_by_reach(const FloatBox& box, double off) const {
    constexpr double kRounding = 20 * kFloatError;
    const double d = diagonal(box);
    const double e = error_ + kFloatError * d + 1.01 * off * scale_;
    return {static_cast<float>(e * e + kRounding * d * d),
            static_cast<float>(2.001 * e + 2 * kRounding * d),
            static_cast<float>(2.001 * (kFloatError + kDistanceError) + 2 * kRounding)};
  }

 private:
  /// Of a point, for each unit of its largest coordinate: sqrt(3) roundings, rounded up.
  static constexpr double kDistanceError = 1.75 * kFloatError;

  [[nodiscard]] double diagonal(const FloatBox& box) const {
    const auto side = sides(box);
    return std::sqrt(squared_length({side[0], side[1], side[2]})) + 8 * kFloatError * half_side_;
  }

  Vec3 origin_;
  double scale_;
  double radius_;
  double error_;  // Of a short distance between two points in the frame.
  float half_side_;
  float reach_;
  float least_reach_;
  float mean_reach_;
};

}  // namespace nearcell
