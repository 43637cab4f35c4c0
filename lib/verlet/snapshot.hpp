// The input of a Verlet list's last rebuild, and how far later input has moved away from it.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <limits>

#include "geometry/attributes.hpp"
#include "geometry/lattice.hpp"
#include "nearcell/cutoff.hpp"
#include "nearcell/options.hpp"
#include "parallel/team.hpp"

namespace nearcell {

/// Bounds on how the distance of any pair has changed. Motion counts modulo the lattice, and apart
/// from what the strain of the cell carries along.
struct Change {
  double motion = 0;    ///< Of the two points that moved most, together.
  double farthest = 0;  ///< Of the one that moved most.
  double growth = 0;    ///< Of the radius that grew most.
  // The fractions by which the strain can shorten and lengthen a vector.
  double shrinkage = 0;
  double stretch = 0;
  double rounding = 0;     ///< The error of `motion`. Zero if nothing has moved at all.
  bool has_jumps = false;  ///< Whether any point has moved by whole periods.
};

/// How much change a list can take. A pair that it lacks was at least its cutoff plus the skin
/// apart.
struct Skin {
  double width;
  bool adds_radii;   ///< Whether a cutoff is the sum of two radii.
  double reach = 0;  ///< The largest cutoff plus the skin.
  double slack = 0;  ///< The rounding error of the search.
  /// The least by which an excluded image was nearer than another of the same pair.
  double exclusion_margin = std::numeric_limits<double>::infinity();

  /// Whether the list still holds every entry, and excludes the same images.
  [[nodiscard]] bool covers(const Change& change) const;
};

class Snapshot {
 public:
  /// Gets some consecutive points from `first` on, and the three whole periods by which each has
  /// jumped.
  using Moved = std::function<void(std::size_t first, const kernels::Columns<double>& points,
                                   const std::int32_t* jumps)>;

  /// Which attributes decide the list.
  struct Uses {
    bool types;
    bool radii;
    bool ids;
    bool wrapping = false;  ///< Whether points are kept and compared as wrapped into the cell.

    static Uses of(const Cutoff& cutoff, const SearchOptions& options) {
      const Cutoff::Rule rule = cutoff.rule();
      return {rule == Cutoff::Rule::kTypes,
              rule != Cutoff::Rule::kTypes && rule != Cutoff::Rule::kRadius,
              options.half_by_id || !options.exclusions.empty()};
    }
  };

  /// The shape of the points must have been checked.
  void take(const Points& points, const Lattice& lattice, const Uses& uses,
            const kernels::Kernels& kernels, Team& team);

  /// A view of the copy.
  [[nodiscard]] const Points& points() const { return points_; }

  /// Nothing if the points are not the same ones moved, or are invalid. Otherwise `moved` has got
  /// them all.
  std::optional<Change> compare(const Points& points, const Lattice& lattice, const Moved& moved,
                                const kernels::Kernels& kernels, Team& team);

 private:
  struct Extremes {
    std::array<double, 2> squared_moves{};  ///< The greatest first.
    double growth = 0;
    kernels::MotionBounds bounds{};
    bool comparable = true;

    void add_move(double squared);
    void include(const Extremes& other);
  };

  [[nodiscard]] bool has_same_shape(const Points& points, const Lattice& lattice) const;
  void compare_attributes(const Attributes& now, std::size_t begin, std::size_t end,
                          Extremes& extremes) const;

  Points points_;
  Lattice lattice_;
  Uses uses_{};
  std::array<Buffer<double>, 3> axes_;
  Buffer<std::int32_t> types_;
  Buffer<double> radii_;
  Buffer<std::int64_t> ids_;
  Buffer<Shift> images_;
  PerWorker<Extremes> extremes_;
};

}  // namespace nearcell
