// How far apart two points may be: one radius, or a rule that gives each pair its own.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace nearcell {

/// A pair's cutoff c is one double, and the pair is kept if its squared distance is under c * c.
class Cutoff {
 public:
  enum class Rule { kRadius, kTypes, kSumOfRadii, kMaxOfRadii, kQueryRadius };

  /// The same radius for every pair.
  Cutoff(double radius) : radius_(radius) {}

  /// A square table, row by row, with a row for each type of query and a column for each type of
  /// point. It is copied. Throws InputError if it is not square or holds an invalid length.
  static Cutoff by_type(std::span<const double> table);
  /// The same from a table of c * c, for a host that compares with squares of its own.
  static Cutoff by_type_squared(std::span<const double> table);

  /// ri + rj: the pairs of spheres that overlap.
  static Cutoff sum_of_radii() { return Cutoff(Rule::kSumOfRadii); }
  /// max(ri, rj).
  static Cutoff max_of_radii() { return Cutoff(Rule::kMaxOfRadii); }
  /// ri, the radius of the row's own point or query.
  static Cutoff query_radius() { return Cutoff(Rule::kQueryRadius); }

  [[nodiscard]] Rule rule() const { return rule_; }

 private:
  friend class PairCutoffs;

  explicit Cutoff(Rule rule) : rule_(rule) {}
  Cutoff(std::span<const double> table, bool is_squared);

  Rule rule_ = Rule::kRadius;
  double radius_ = 0;
  std::size_t types_ = 0;
  double least_ = 0;  // Of the table.
  double greatest_ = 0;
  double off_mean_ = 0;  // How far any length is from the mean of its two on the diagonal.
  std::vector<double> lengths_;
  std::vector<double> squares_;
};

}  // namespace nearcell
