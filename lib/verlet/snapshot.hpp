// The input of a Verlet list's last rebuild, and how far later input has moved away from it.
#pragma once

#include <array>
#include <cstdint>

#include "geometry/attributes.hpp"
#include "geometry/lattice.hpp"
#include "parallel/team.hpp"

namespace nearcell {

/// Bounds on how the distance of any pair has changed. Motion counts modulo the lattice, and apart
/// from what the strain of the cell carries along.
struct Change {
  double motion = 0;  ///< Of the two points that moved most, together.
  double growth = 0;  ///< Of the radius that grew most.
  // The fractions by which the strain can shorten and lengthen a vector.
  double shrinkage = 0;
  double stretch = 0;
  double rounding = 0;  ///< The error of `motion`. Zero if nothing has moved at all.
};

class Snapshot {
 public:
  /// Which attributes decide the list.
  struct Uses {
    bool types;
    bool radii;
    bool ids;
  };

  /// The shape of the points must have been checked.
  void take(const Points& points, const Lattice& lattice, const Uses& uses, Team& team);

  /// A view of the copy.
  [[nodiscard]] const Points& points() const { return points_; }

  /// Nothing if the points are not the same ones moved, or are invalid. If `periods` is not null,
  /// it gets `first_periods` plus the whole periods by which each point has jumped.
  std::optional<Change> compare(const Points& points, const Lattice& lattice,
                                const Periods* first_periods, Periods* periods,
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
