// A search with a skin whose entries are sites: the points, wrapped, and then their periodic
// copies. PairLoop and VerletRows are built on it.
#pragma once

#include "api/engine.hpp"
#include "verlet/periodic_copies.hpp"
#include "verlet/snapshot.hpp"

namespace nearcell {

class SiteSearch {
 public:
  /// With `follows_ids`, a change of the ids or images calls for a rebuild.
  SiteSearch(Cutoff cutoff, double skin, SearchOptions options, const Settings& settings,
             bool follows_ids);

  /// Checks a step's input. `queries` may be null.
  [[nodiscard]] SearchInput input_of(const Points& points, const Points* queries,
                                     const Space& space) const;

  /// Whether the last rebuild's list holds every entry of this input. If so, the two functions have
  /// got all points and queries as wrapped now. Less their jumps, those are where the list has
  /// them.
  bool holds(const SearchInput& input, const Snapshot::Moved& points_moved,
             const Snapshot::Moved& queries_moved = {});

  /// Sends `sink` hits whose indices are sites. The list reaches `margin` beyond the skin, which
  /// may be narrowed to `max_skin`. Half of a margin is for the rounding of the search, which is
  /// repeated if that was too little. Call holds() next, for the positions.
  void rebuild(const SearchInput& input, Sink& sink, const RowOrder& order = {}, double margin = 0,
               double max_skin = std::numeric_limits<double>::infinity());

  /// After an error.
  void forget() { is_built_ = false; }

  [[nodiscard]] const PeriodicCopies& copies() const { return copies_; }
  /// The largest cutoff plus the skin.
  [[nodiscard]] double reach() const { return skin_.reach; }
  [[nodiscard]] std::uint64_t rebuilds() const { return rebuilds_; }

  Engine engine;
  const Cutoff cutoff;
  const SearchOptions options;

 private:
  class Translator;

  double width_;
  Skin skin_;
  Snapshot::Uses uses_;
  Snapshot points_;
  Snapshot queries_;
  PeriodicCopies copies_;
  bool is_built_ = false;
  bool has_separate_queries_ = false;
  std::uint64_t rebuilds_ = 0;
};

}  // namespace nearcell
