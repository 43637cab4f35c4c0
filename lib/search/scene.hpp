// What one search runs on: the lattice, the indexed points and queries, and the images between
// them.
#pragma once

#include <cstdint>
#include <optional>

#include "geometry/images.hpp"
#include "geometry/lattice.hpp"
#include "grid/index.hpp"
#include "nearcell/search.hpp"

namespace nearcell {

class Scene {
 public:
  explicit Scene(const kernels::Kernels& kernels) : kernels_(kernels) {}

  /// Checks the shapes and the cell, and takes the cell.
  void set_space(const Points& points, const std::optional<Points>& queries,
                 const std::optional<Cell>& cell, const std::optional<Periodic>& periodic);

  /// Checks and indexes the points given to set_space.
  void build(const Points& points, const std::optional<Points>& queries, Team& team);

  /// Prepares for distances up to `radius`. Throws InputError if the shifts would not fit.
  void set_radius(double radius);

  /// Lists the images within reach, which may take much memory.
  void list_images() { images_.list_all(lattice_, image_range_); }

  [[nodiscard]] const kernels::Kernels& kernels() const { return kernels_; }
  [[nodiscard]] const Lattice& lattice() const { return lattice_; }
  [[nodiscard]] std::size_t dimension() const { return dimension_; }
  [[nodiscard]] const Index& points() const { return points_; }
  [[nodiscard]] const Index& queries() const { return separate_ ? queries_ : points_; }
  [[nodiscard]] bool has_separate_queries() const { return separate_; }
  [[nodiscard]] const ImageTable& images() const { return images_; }
  [[nodiscard]] const Vec3& image_range() const { return image_range_; }

  [[nodiscard]] double radius() const { return radius_; }
  /// The most by which a distance between wrapped points can differ from the contract's formula.
  [[nodiscard]] double slack() const { return slack_; }
  /// No entry's wrapped points are farther apart than this.
  [[nodiscard]] double reach() const { return radius_ + slack_; }

 private:
  [[nodiscard]] double wrapping_error(const Drift& points, const Drift& queries) const;

  const kernels::Kernels& kernels_;
  Lattice lattice_;
  std::size_t dimension_ = 3;
  Index points_;
  Index queries_;
  bool separate_ = false;
  double radius_ = 0;
  double slack_ = 0;
  Vec3 image_range_{};
  ImageTable images_;
};

}  // namespace nearcell
