#pragma once

#include "geometry/images.hpp"
#include "search/rules/pair_cutoffs.hpp"
#include "search/search_bounds.hpp"
#include "search/search_context.hpp"

namespace nearcell {

/// What every step of a radius search reads.
struct RadiusContext : SearchContext {
  const PairCutoffs& cutoffs;
  const SearchBounds& bounds;
  const ImageTable& images;

  /// Under these cutoffs, no entry's wrapped point of each class is farther than this.
  [[nodiscard]] Index::Reaches reaches(const ByClass& by_class) const {
    Index::Reaches reaches;
    for (const Index::Class& group : points.classes())
      reaches[group.number] = bounds.widen(by_class[group.number]);
    return reaches;
  }
};

}  // namespace nearcell
