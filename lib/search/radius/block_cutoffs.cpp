#include "search/radius/block_cutoffs.hpp"

#include <algorithm>

namespace nearcell {

using Rule = Cutoff::Rule;
using Form = kernels::CutoffTerms::Form;

BlockCutoffs::BlockCutoffs(const RadiusContext& context, const Block& block, const TileFrame& frame,
                           const std::uint32_t* indices, float* norms, Arena& scratch)
    : context_(context), scale_(frame.scale()), norms_(norms) {
  const PairCutoffs& cutoffs = context.cutoffs;
  if (cutoffs.tested_rule() == Rule::kRadius) {
    band_ = frame.band(block.box, cutoffs.least());
    return;
  }
  const std::size_t size = block.candidates.size;
  const float reach = frame.around(block.box).reach;
  const bool stands_for_table = cutoffs.rule() != cutoffs.tested_rule();
  const kernels::BandByReach by_reach =
      frame.band_by_reach(block.box, stands_for_table ? cutoffs.off_sum() : 0);
  if (cutoffs.tested_rule() == Rule::kQueryRadius) {
    const float half = by_reach.constant + (by_reach.linear + by_reach.quadratic * reach) * reach;
    band_ = {-half, 2 * half};
    return;
  }
  auto* weights = scratch.take<float>(size);
  context.kernels.fit_bands(block.candidates, reach * reach, by_reach, norms, weights);
  weights_ = weights;

  // NOLINTBEGIN(clang-analyzer-core.NullDereference): only a plain radius comes without indices.
  if (cutoffs.tested_rule() == Rule::kTypes) {
    auto* types = scratch.take<std::int32_t>(size);
    const std::int32_t* all = cutoffs.point_types();
    for (std::size_t k = 0; k < size; ++k) types[k] = all[indices[k]];
    std::fill_n(types + size, kernels::kPadding, 0);
    types_ = {types, size};
  } else {
    const bool is_sum = cutoffs.tested_rule() == Rule::kSumOfRadii;
    const double skin = is_sum ? 0 : cutoffs.skin();
    auto* radii = scratch.take<float>(size);
    const double* all = cutoffs.point_radii();
    const double scale = scale_;
    const auto fill = [&](const auto& radius_of) {
      for (std::size_t k = 0; k < size; ++k)
        radii[k] = static_cast<float>((radius_of(indices[k]) + skin) * scale);
    };
    if (stands_for_table) {
      fill([&](std::uint32_t i) { return cutoffs.radius_of_type(cutoffs.point_type(i)); });
    } else {
      fill([all](std::uint32_t i) { return all[i]; });
    }
    std::fill_n(radii + size, kernels::kPadding, 0);
    if (is_sum) {
      for (std::size_t k = 0; k < size; ++k) norms[k] -= radii[k] * radii[k];
    } else {
      for (std::size_t k = 0; k < size; ++k) radii[k] *= radii[k];
    }
    of_candidates_ = radii;
  }
  // NOLINTEND(clang-analyzer-core.NullDereference)
}

kernels::CutoffTerms BlockCutoffs::of_rows(std::span<const std::uint32_t> rows,
                                           Arena& scratch) const {
  const PairCutoffs& cutoffs = context_.cutoffs;
  if (cutoffs.tested_rule() == Rule::kRadius) return {};
  if (cutoffs.tested_rule() == Rule::kTypes) return by_type(rows, scratch);
  auto* radii = scratch.take<float>(rows.size());
  for (std::size_t q = 0; q < rows.size(); ++q) {
    const double radius = cutoffs.rule() == Rule::kTypes
                              ? cutoffs.radius_of_type(cutoffs.query_type(rows[q]))
                              : cutoffs.query_radii()[rows[q]];
    radii[q] = static_cast<float>((radius + cutoffs.skin()) * scale_);
  }
  std::fill_n(radii + rows.size(), kernels::kPadding, 0);
  const Form form = cutoffs.tested_rule() == Rule::kSumOfRadii   ? Form::kSum
                    : cutoffs.tested_rule() == Rule::kMaxOfRadii ? Form::kMax
                                                                 : Form::kOfQuery;
  return {.form = form, .of_query = radii, .of_candidate = of_candidates_, .weights = weights_};
}

/// Rows of one type share their norms.
kernels::CutoffTerms BlockCutoffs::by_type(std::span<const std::uint32_t> rows,
                                           Arena& scratch) const {
  const PairCutoffs& cutoffs = context_.cutoffs;
  const std::size_t types = cutoffs.table_row(0).size();
  auto* norms_of_type = scratch.take<const float*>(types);
  auto* norms_of_row = scratch.take<const float*>(rows.size());
  auto* limits = scratch.take<float>(types);
  for (const std::uint32_t row : rows) norms_of_type[cutoffs.query_type(row)] = nullptr;
  for (std::size_t q = 0; q < rows.size(); ++q) {
    const std::size_t type = cutoffs.query_type(rows[q]);
    if (norms_of_type[type] == nullptr) {
      // A limit past the frame belongs to a type that is not among the candidates.
      std::ranges::transform(cutoffs.table_row(type), limits, [scale = scale_](double squared) {
        return static_cast<float>(std::min(squared * scale * scale, 4.0));
      });
      auto* norms = scratch.take<float>(types_.size());
      context_.kernels.subtract_by_type(norms_, types_, {limits, types}, norms);
      norms_of_type[type] = norms;
    }
    norms_of_row[q] = norms_of_type[type];
  }
  return {.form = Form::kByType, .norms_of_query = norms_of_row, .weights = weights_};
}

}  // namespace nearcell
