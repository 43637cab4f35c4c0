#include "geometry/lattice.hpp"

#include <Eigen/Geometry>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "base/limits.hpp"
#include "base/message.hpp"
#include "nearcell/errors.hpp"

namespace nearcell {

namespace {

using Matrix = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;
using Row = Eigen::RowVector3d;
using Flags = std::array<bool, 3>;

// No period can be shorter than this and leave room for a valid radius other than 0. Above it,
// squares of lengths and of their inverses stay finite.
constexpr double kShortestVector = 1e-140;

Matrix to_matrix(const Mat3& m) {
  return Matrix{
      {m[0][0], m[0][1], m[0][2]}, {m[1][0], m[1][1], m[1][2]}, {m[2][0], m[2][1], m[2][2]}};
}

Mat3 from_matrix(const Matrix& m) {
  return {{{m(0, 0), m(0, 1), m(0, 2)}, {m(1, 0), m(1, 1), m(1, 2)}, {m(2, 0), m(2, 1), m(2, 2)}}};
}

Vec3 from_column(const Eigen::Vector3d& v) { return {v[0], v[1], v[2]}; }

/// The periodic vectors at unit length, with perpendicular unit vectors on the open axes.
Matrix directions(const Matrix& vectors, const Flags& repeats) {
  Matrix unit = Matrix::Zero();
  for (int k = 0; k < 3; ++k) {
    if (repeats[k]) unit.row(k) = vectors.row(k).normalized();
  }
  for (int k = 0; k < 3; ++k) {
    if (repeats[k]) continue;
    const Row next = unit.row((k + 1) % 3);
    const Row last = unit.row((k + 2) % 3);
    const bool alone = next.isZero(0) || last.isZero(0);
    unit.row(k) = alone ? Row((next + last).unitOrthogonal()) : Row(next.cross(last).normalized());
  }
  return unit;
}

/// Row k gives the fractional coordinate along vector k, and ignores the open directions.
Matrix dual_of(const Matrix& vectors, const Matrix& unit, const Flags& repeats) {
  Matrix dual = unit.inverse().transpose();
  for (int k = 0; k < 3; ++k) dual.row(k) *= repeats[k] ? 1 / vectors.row(k).norm() : 0;
  return dual;
}

/// Subtracts from vector k the nearest lattice point of the other two, by Babai's rounding. Does
/// nothing unless that makes it clearly shorter, so the usual crystal cells stay as they are.
bool shorten(Matrix& basis, Matrix& to_caller, int k) {
  int first = (k + 1) % 3;
  int second = (k + 2) % 3;
  if (basis.row(first).squaredNorm() > basis.row(second).squaredNorm()) std::swap(first, second);
  const auto share = [](const Row& v, const Row& along) {
    return along.isZero(0) ? 0.0 : v.dot(along) / along.squaredNorm();
  };
  const Row u = basis.row(first);
  const Row w = basis.row(second);
  const double nearest_plane = std::rint(share(basis.row(k), w - share(w, u) * u));
  for (const double of_w : {nearest_plane, 0.0}) {
    const Row rest = basis.row(k) - of_w * w;
    const double of_u = std::rint(share(rest, u));
    const Row shorter = rest - of_u * u;
    const Row steps = to_caller.row(k) - of_w * to_caller.row(second) - of_u * to_caller.row(first);
    if (shorter.squaredNorm() < 0.99 * basis.row(k).squaredNorm() &&
        steps.cwiseAbs().maxCoeff() <= 4 * kMaxPeriods) {
      basis.row(k) = shorter;
      to_caller.row(k) = steps;
      return true;
    }
  }
  return false;
}

Flags periodic_axes(const std::optional<Cell>& cell, const std::optional<Periodic>& periodic,
                    std::size_t dimension) {
  if (cell && cell->dimension() != dimension) {
    throw InputError(
        message("the cell is ", cell->dimension(), "-D, but the points are ", dimension, "-D"));
  }
  if (periodic && periodic->dimension() != 0 && periodic->dimension() != dimension) {
    throw InputError(message("periodic has ", periodic->dimension(), " flags, but the points are ",
                             dimension, "-D"));
  }
  Flags repeats{};
  for (std::size_t k = 0; k < dimension; ++k) {
    repeats[k] = periodic ? (*periodic)[k] : cell.has_value();
    if (repeats[k] && !cell) {
      throw InputError(message("axis ", axis_name(k), " is periodic, but there is no cell"));
    }
  }
  return repeats;
}

void check_vector(const Vec3& vector, std::size_t k, bool repeats) {
  for (const double component : vector) {
    if (!(std::abs(component) <= kMaxLength)) {
      throw InputError(
          message("cell vector ", axis_name(k), " has the component ", component,
                  ", but components must be finite and at most ", kMaxLength, " in magnitude"),
          {.in_cell = true});
    }
  }
  if (repeats && squared_length(vector) < kShortestVector * kShortestVector) {
    throw InputError(message("cell vector ", axis_name(k), " is periodic, but its length is zero",
                             vector == Vec3{} ? "" : message(" to within ", kShortestVector)),
                     {.in_cell = true});
  }
}

}  // namespace

Cell::Cell(std::span<const double> numbers) : dimension_(numbers.size() % 3 == 0 ? 3 : 2) {
  const bool whole_matrix = numbers.size() == dimension_ * dimension_;
  if (!whole_matrix && numbers.size() != dimension_) {
    throw InputError(message("a cell is 2 or 3 edge lengths, or a matrix of 4 or 9 numbers, but ",
                             numbers.size(), " were given"));
  }
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    vectors_[whole_matrix ? k / dimension_ : k][k % dimension_] = numbers[k];
  }
}

Lattice::Lattice(const Space& space, std::size_t dimension)
    : repeats_(periodic_axes(space.cell, space.periodic, dimension)) {
  const std::optional<Cell>& cell = space.cell;
  if (!cell) return;
  Matrix to_caller = Matrix::Zero();
  for (std::size_t k = 0; k < 3; ++k) {
    check_vector(cell->vectors()[k], k, repeats_[k]);
    if (!repeats_[k]) continue;
    wrapping_.vectors[k] = cell->vectors()[k];
    to_caller.diagonal()[static_cast<int>(k)] = 1;
  }
  if (!is_periodic()) return;

  Matrix basis = to_matrix(wrapping_.vectors);
  const Matrix unit = directions(basis, repeats_);
  if (const double volume = std::abs(unit.determinant()); !(volume >= kMinVolume)) {
    throw InputError(
        message("the periodic cell vectors are linearly dependent: at unit length they "
                "span a volume of ",
                rounded(volume), ", under ", kMinVolume),
        {.in_cell = true});
  }
  Matrix dual = dual_of(basis, unit, repeats_);
  dual_ = from_matrix(dual);
  density_ = from_column(dual.rowwise().norm());

  bool changed = false;
  while (shorten(basis, to_caller, 0) || shorten(basis, to_caller, 1) ||
         shorten(basis, to_caller, 2)) {
    changed = true;
  }
  if (changed) dual = dual_of(basis, directions(basis, repeats_), repeats_);
  wrapping_.dual = from_matrix(dual);
  wrapping_.to_caller = from_matrix(to_caller);
  reduced_lengths_ = from_column(basis.rowwise().norm());
  reduced_density_ = from_column(dual.rowwise().norm());
}

Vec3 Lattice::fractions(const Vec3& point) const {
  return from_column(to_matrix(dual_) * Eigen::Vector3d(point.data()));
}

Vec3 Lattice::periods_within(double length) const {
  return from_column(length * Eigen::Vector3d(density_.data()));
}

std::optional<Mat3> Lattice::oblique_normals() const {
  Mat3 normals{};
  bool is_oblique = false;
  for (std::size_t k = 0; k < 3; ++k) {
    for (std::size_t c = 0; c < 3 && repeats_[k]; ++c) {
      normals[k][c] = wrapping_.dual[k][c] / reduced_density_[k];
      is_oblique |= std::abs(normals[k][c]) > 0.2 && std::abs(normals[k][c]) < 0.95;
    }
  }
  return is_oblique ? std::optional(normals) : std::nullopt;
}

// If an entry's vector reaches t periods along a lattice vector v, each of t steps back along v
// shortens it. That bounds its projections on the vectors, and the dual basis turns those into
// fractions.
Vec3 Lattice::nearest_images(double count, double margin) const {
  const Matrix dual = to_matrix(wrapping_.dual);
  const Eigen::Array3d lengths(reduced_lengths_.data());
  const Eigen::Vector3d projections = lengths * (lengths * (count + 1) + margin);
  Vec3 images = from_column((dual * dual.transpose()).cwiseAbs() * projections);
  for (std::size_t k = 0; k < 3; ++k) images[k] = repeats_[k] ? std::floor(images[k]) + 2 : 0;
  return images;
}

Vec3 Lattice::max_periods(const Vec3& reduced_periods) const {
  return from_column(to_matrix(wrapping_.to_caller).cwiseAbs().transpose() *
                     Eigen::Vector3d(reduced_periods.data()));
}

const char* axis_name(std::size_t axis) { return std::array{"a", "b", "c"}[axis]; }

}  // namespace nearcell
