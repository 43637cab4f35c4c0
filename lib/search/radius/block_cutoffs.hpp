// The cutoffs of a block's pairs, in the form that the radius kernels take.
#pragma once

#include <cstdint>
#include <span>

#include "base/arena.hpp"
#include "search/radius/tile.hpp"

namespace nearcell {

class BlockCutoffs {
 public:
  /// `indices` are those of the candidates, and are needed unless the cutoff is one radius. May
  /// fold their part of the test into `norms`. Lives in `scratch`.
  BlockCutoffs(const RadiusContext& context, const Block& block, const TileFrame& frame,
               const std::uint32_t* indices, float* norms, Arena& scratch);

  [[nodiscard]] const ErrorBand& band() const { return band_; }

  /// For some of the block's rows. Lives in `scratch`.
  [[nodiscard]] kernels::CutoffTerms of_rows(std::span<const std::uint32_t> rows,
                                             Arena& scratch) const;

 private:
  [[nodiscard]] kernels::CutoffTerms by_type(std::span<const std::uint32_t> rows,
                                             Arena& scratch) const;

  const RadiusContext& context_;
  double scale_;
  const float* norms_;
  ErrorBand band_ = {0, 1};
  const float* weights_ = nullptr;
  const float* of_candidates_ = nullptr;
  std::span<const std::int32_t> types_;
};

}  // namespace nearcell
