// The periodic cell, and which of its axes repeat.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <span>

namespace nearcell {

/// Lattice vectors a, b and c, in any orientation and handedness.
class Cell {
 public:
  using Vector = std::array<double, 3>;

  /// Two or three edge lengths of a rectangular cell, or the four or nine numbers of its matrix row
  /// by row. Throws InputError for any other count.
  explicit Cell(std::span<const double> numbers);

  /// As above: Cell{10, 10, 10}.
  Cell(std::initializer_list<double> numbers) : Cell(std::span(numbers.begin(), numbers.size())) {}

  /// The three vectors of a 3-D cell.
  static Cell from_vectors(const Vector& a, const Vector& b, const Vector& c) {
    return {a[0], a[1], a[2], b[0], b[1], b[2], c[0], c[1], c[2]};
  }

  [[nodiscard]] std::size_t dimension() const { return dimension_; }

  /// The vectors as rows. In 2-D, the third row and column are zero.
  [[nodiscard]] const std::array<Vector, 3>& vectors() const { return vectors_; }

 private:
  std::array<Vector, 3> vectors_{};
  std::size_t dimension_;
};

/// Which lattice vectors repeat: one flag for all, or one for each.
class Periodic {
 public:
  Periodic(std::same_as<bool> auto all) : flags_{all, all, all}, dimension_(0) {}
  Periodic(bool a, bool b) : flags_{a, b, false}, dimension_(2) {}
  Periodic(bool a, bool b, bool c) : flags_{a, b, c}, dimension_(3) {}

  [[nodiscard]] bool operator[](std::size_t axis) const { return flags_[axis]; }

  /// The number of flags given, or 0 if one stands for all.
  [[nodiscard]] std::size_t dimension() const { return dimension_; }

 private:
  std::array<bool, 3> flags_;
  std::size_t dimension_;
};

/// A cell and its periodic axes, as in SearchOptions.
struct Space {
  std::optional<Cell> cell{};
  std::optional<Periodic> periodic{};
};

}  // namespace nearcell
