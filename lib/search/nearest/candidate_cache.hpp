// The points around a group of queries, out to a guess at how far their nearest lie. The blocks of
// the group pick their candidates from these, which costs far less than a traversal for each.
#pragma once

#include <array>
#include <span>

#include "search/nearest/nearest_frame.hpp"
#include "search/nearest/reranking.hpp"

namespace nearcell {

class CandidateCache {
 public:
  /// The points of one image, tagged with their sorted positions. They have no padding.
  struct ImagePoints {
    Cloud points;
    Periods image;
  };

  /// For blocks that may each have so many candidates.
  static std::size_t capacity_for(std::size_t candidates) { return 2 * candidates; }

  /// Lives in `scratch`.
  CandidateCache(const NearestGoal& goal, std::size_t capacity, Arena& scratch);

  /// Gathers every point within `reach` of the box, or none if that is 0 or there are too many.
  void gather(const Box& box, double reach);

  /// Whether there are points, and floats in this frame are fine enough for the queries in `box`.
  [[nodiscard]] bool serves(const Box& box) const {
    const double side = longest_side(box) * frame_.scale();
    return image_count_ > 0 && (side > 0x1p-6 || side == 0);
  }

  [[nodiscard]] const NearestFrame& frame() const { return frame_; }
  [[nodiscard]] float reach_in_frame() const { return region_.reach; }
  [[nodiscard]] std::span<const ImagePoints> by_image() const {
    return {by_image_.data(), image_count_};
  }

  // As a visitor of the traversal through images.
  [[nodiscard]] double reach() const { return reach_; }
  void enter(const Image& image);

 private:
  void gather_image(const Box& seen);

  const NearestGoal& goal_;
  std::size_t capacity_;
  Cloud points_;
  NearestFrame frame_;
  kernels::Region region_{};
  double reach_ = 0;
  Periods image_{};
  std::array<ImagePoints, 64> by_image_;
  std::size_t image_count_ = 0;
};

}  // namespace nearcell
