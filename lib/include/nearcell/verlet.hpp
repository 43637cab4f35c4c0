// A list with a skin, which lasts for many steps of a simulation.
#pragma once

#include <cstdint>
#include <memory>

#include "nearcell/cutoff.hpp"

#include "nearcell/lists.hpp"
#include "nearcell/options.hpp"
#include "nearcell/settings.hpp"

namespace nearcell {

/// Its padded list holds every entry within the cutoff, and others that were within the cutoff plus
/// the skin at the last rebuild. That holds while the host wraps points, strains the cell, or
/// changes the points' number, types or radii. Use one from one thread at a time.
///
/// After an error the padded list is empty, and the next update rebuilds it.
class VerletList {
 public:
  /// The options' cell applies to the steps that give none. They cannot have queries or rows.
  VerletList(const Cutoff& cutoff, double skin, const SearchOptions& options = {},
             const Settings& settings = {});
  VerletList(VerletList&& other) noexcept;
  VerletList& operator=(VerletList&& other) noexcept;
  ~VerletList();

  /// Rebuilds if need be, and returns the padded list.
  NeighborList& update(const Points& points, const Space& space = {});

  /// The same, with the list written to `result`. That is quicker than copy_padded(). After it,
  /// padded() is empty until one of the other calls brings that up to date.
  void update(const Points& points, const Space& space, CsrList& result);

  // The two halves of update(), for ranks that must decide together.

  /// Whether the padded list may miss an entry of these points. If not, its shifts, distances and
  /// vectors now belong to them. If so, it is of no use until rebuild().
  [[nodiscard]] bool needs_rebuild(const Points& points, const Space& space = {});
  NeighborList& rebuild(const Points& points, const Space& space = {});

  /// As the last update(), needs_rebuild() or rebuild() left it.
  [[nodiscard]] NeighborList& padded();
  void copy_padded(CsrList& result);

  /// Gives what Searcher::within would. It counts the rebuilds that motion calls for, but puts off
  /// making the padded list until one of the calls above asks for it.
  void update_exact(const Points& points, const Space& space, NeighborList& result);
  void update_exact(const Points& points, const Space& space, CsrList& result);

  /// The first build counts too.
  [[nodiscard]] std::uint64_t rebuilds() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace nearcell
