// The pipeline of a radius search: cut the queries into tiles, gather and narrow each, run the
// kernels on the blocks that are left, and hand their rows to a sink.
#pragma once

#include "results/budget.hpp"
#include "search/rules/pair_filter.hpp"

namespace nearcell {

/// Keeps its scratch from one search to the next.
class RadiusSearch {
 public:
  /// Runs `sink` from begin to finish, or throws LimitError before it begins. Returns the number of
  /// entries.
  std::uint64_t run(const SearchContext& search, const PairCutoffs& cutoffs, const RowOrder& order,
                    Sink& sink, Team& team);

  /// Roughly how many entries that would find, from so many sample rows. It is quick however large
  /// the answer, and exact only up to `enough`.
  double estimate(const SearchContext& search, const PairCutoffs& cutoffs, std::size_t samples,
                  double enough, Team& team);

  // Of the last search.
  [[nodiscard]] const SearchBounds& bounds() const { return bounds_; }
  [[nodiscard]] const ImageTable& images() const { return images_; }
  [[nodiscard]] const PairFilter& filter() const { return filter_; }

 private:
  RadiusContext context_for(const SearchContext& search, const PairCutoffs& cutoffs);
  std::uint64_t search_tiles(const RadiusContext& context, const RowOrder& order,
                             const Budget& budget, Sink& sink, Progress* progress, Team& team);
  std::span<const Index::Class> list_tiles(const RadiusContext& context, const Team& team);

  SearchBounds bounds_;
  ImageTable images_;
  PairFilter filter_;
  Buffer<Index::Class> tiles_;  // Each a node, and the class that it is of.
};

}  // namespace nearcell
