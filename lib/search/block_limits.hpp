// The cutoffs of a block's pairs, in the form that the radius kernels take.
#pragma once

#include <cstdint>
#include <span>

#include "base/arena.hpp"
#include "search/scene.hpp"

namespace nearcell {

class BlockLimits {
 public:
  /// For candidates with these indices, in a frame of this scale. May take their part of the cutoff
  /// off `norms`. Lives in `scratch`.
  BlockLimits(const Scene& scene, std::span<const std::uint32_t> indices, double scale,
              float* norms, Arena& scratch);

  /// For some of the block's rows. Lives in `scratch`.
  [[nodiscard]] kernels::PairLimits of_rows(std::span<const std::uint32_t> rows,
                                            Arena& scratch) const;

 private:
  [[nodiscard]] kernels::PairLimits by_type(std::span<const std::uint32_t> rows,
                                            Arena& scratch) const;

  const Scene& scene_;
  double scale_;
  const float* norms_;
  const float* of_candidates_ = nullptr;
  std::span<const std::int32_t> types_;
};

}  // namespace nearcell
