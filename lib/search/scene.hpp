// What one search runs on: the indexed points and queries, and for a radius the images between
// them.
#pragma once

#include <cstdint>
#include <optional>

#include "geometry/images.hpp"
#include "geometry/lattice.hpp"
#include "grid/index.hpp"
#include "search/horizon.hpp"

namespace nearcell {

/// What all searches take.
struct Input {
  const Points& points;
  const std::optional<Points>& queries;
  const std::optional<Cell>& cell;
  const std::optional<Periodic>& periodic;
};

class Scene {
 public:
  explicit Scene(const kernels::Kernels& kernels) : kernels_(kernels) {}

  /// Checks the shapes and the cell, and takes the cell.
  void set_space(const Input& input);

  /// Checks and indexes the input given to set_space. A Grid in the same cell lends its index.
  void build(const Input& input, std::size_t leaf_capacity, Team& team);

  /// For rows that belong to no points, in open space.
  void set_rows(std::size_t rows, std::size_t dimension);

  /// Prepares for distances up to `radius`. Throws InputError if the shifts would not fit.
  void set_radius(double radius);

  /// Lists the images within reach, which may take much memory.
  void list_images() { images_.list_all(lattice_, horizon_.images); }

  [[nodiscard]] const kernels::Kernels& kernels() const { return kernels_; }
  [[nodiscard]] const Lattice& lattice() const { return lattice_; }
  [[nodiscard]] std::size_t dimension() const { return dimension_; }
  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] const Index& points() const { return *points_; }
  [[nodiscard]] const Index& queries() const { return *queries_; }
  [[nodiscard]] bool has_separate_queries() const { return separate_; }

  [[nodiscard]] const ImageTable& images() const { return images_; }
  [[nodiscard]] const Horizon& horizon() const { return horizon_; }
  [[nodiscard]] double radius() const { return radius_; }
  /// No entry's wrapped points are farther apart than this.
  [[nodiscard]] double reach() const { return horizon_.widen(radius_); }
  /// The most by which a distance between wrapped points can differ from the contract's formula.
  [[nodiscard]] double slack() const { return reach() - radius_; }

 private:
  const kernels::Kernels& kernels_;
  Lattice lattice_;
  std::size_t dimension_ = 3;
  std::size_t rows_ = 0;
  Index own_points_;
  Index own_queries_;
  const Index* points_ = &own_points_;
  const Index* queries_ = &own_points_;
  bool separate_ = false;
  double radius_ = 0;
  Horizon horizon_;
  ImageTable images_;
};

}  // namespace nearcell
