// The periodic copies of the points near the faces of the cell, so that an entry needs no shift.
//
// The points and then their copies are the *sites*. A point's copies are a box of images along the
// reduced vectors, so the site of any image follows from the corner of that box.
#pragma once

#include <span>

#include "geometry/images.hpp"
#include "geometry/point_reader.hpp"
#include "results/sink.hpp"

namespace nearcell {

class PeriodicCopies {
 public:
  struct Copy {
    std::uint32_t point;
    std::uint32_t image;  ///< In images().
  };

  /// Copies each of the `wrapped` points wherever it could be within `reach` of the home cell.
  /// `table` is
  /// that of a search with the same reach.
  void build(const Points& wrapped, const Lattice& lattice, double reach, const ImageTable& table,
             Team& team);

  [[nodiscard]] std::size_t points() const { return points_; }
  [[nodiscard]] std::size_t sites() const { return points_ + copies_.size(); }
  /// By point.
  [[nodiscard]] std::span<const Copy> copies() const { return copies_; }
  /// Where the copies of a point start among those. That of points() is their end.
  [[nodiscard]] std::size_t first_copy(std::size_t point) const {
    return copies_.empty() ? 0 : boxes_[point].first_copy;
  }
  /// Whole periods of the caller's vectors.
  [[nodiscard]] std::span<const Vec3> images() const { return images_; }

  /// The site of each column of `hits` that has an entry. Lives in `scratch`.
  [[nodiscard]] const std::uint32_t* sites_of(const Hits& hits, const kernels::Kernels& kernels,
                                              Arena& scratch) const;

 private:
  using Steps = std::array<std::int32_t, 3>;

  struct ImageBox {
    std::uint32_t first_copy;
    std::int32_t home;  ///< The position of the point itself in the box.
    std::int32_t size_x;
    std::int32_t size_xy;
  };

  std::size_t points_ = 0;
  std::uint32_t home_code_ = 0;
  std::span<Copy> copies_;
  std::span<Vec3> images_;
  Buffer<ImageBox> boxes_;
  Buffer<Steps> steps_of_code_;  // For each image of the search, along the reduced vectors.
  Buffer<Copy> copy_memory_;
  Buffer<Vec3> image_memory_;
  Buffer<std::size_t> range_starts_;
};

}  // namespace nearcell
