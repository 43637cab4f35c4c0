// A Cutoff applied to the points of one search: the exact limit of each pair, and bounds for whole
// classes of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "nearcell/cutoff.hpp"
#include "search/rules/size_classes.hpp"
#include "search/search_context.hpp"

namespace nearcell {

class PairCutoffs {
 public:
  using Rule = Cutoff::Rule;

  /// Throws InputError if the cutoff is invalid.
  static void check(const Cutoff& cutoff);

  /// The same, or if the points lack what it needs. A half list needs a cutoff that is the same
  /// from
  /// both ends of a pair.
  static void check(const Cutoff& cutoff, const Points& points, const SearchOptions& options);

  /// Reads and checks the types or radii. `skin` is added to every cutoff.
  void reset(const Cutoff& cutoff, double skin, const SearchInput& input,
             const kernels::Kernels& kernels, Team& team);

  [[nodiscard]] Rule rule() const { return rule_; }
  [[nodiscard]] double skin() const { return skin_; }
  /// No pair has a larger cutoff.
  [[nodiscard]] double largest() const { return largest_; }

  /// The rule that the kernels test. With very many types, looking up every candidate is slow. They
  /// then test a simpler rule with a wider band, and leave the pairs in that to the formula: a
  /// radius from least() to largest(), or a sum of radius_of_type() that is off by at most
  /// off_sum().
  [[nodiscard]] Rule tested_rule() const { return tested_rule_; }
  [[nodiscard]] double least() const { return least_; }
  [[nodiscard]] double radius_of_type(std::size_t type) const { return type_radii_[type]; }
  [[nodiscard]] double off_sum() const { return off_sum_; }

  /// With a table: how many points and queries have each type.
  [[nodiscard]] std::span<const std::uint64_t> type_counts() const {
    return {type_counts_.data(), types_};
  }

  /// Writes a size for each type, such that no cutoff between types that occur is larger than both
  /// sizes. Each cutoff counts for the rarer of its two types, so that most points stay small.
  static void size_types(const Cutoff& cutoff, std::span<const std::uint64_t> counts,
                         double* sizes);

  /// Empty unless the rule is a table.
  static std::span<const double> squared_table(const Cutoff& cutoff) { return cutoff.squares_; }
  static double radius(const Cutoff& cutoff) { return cutoff.radius_; }

  /// Differs between cutoffs that differ.
  static std::uint64_t fingerprint(const Cutoff& cutoff);

  /// What a pair's squared distance is compared with.
  [[nodiscard]] double squared(std::size_t row, std::size_t index) const {
    if (rule_ == Rule::kTypes) return table_row(query_type(row))[point_type(index)];
    const double cutoff =
        rule_ == Rule::kRadius
            ? largest_
            : combine(queries_.radii[row], has_point_radii() ? points_.radii[index] : 0);
    return cutoff * cutoff;
  }

  /// The same for one row and the points indices[site], for each of `sites`.
  void list_squared(std::size_t row, const std::uint32_t* indices,
                    std::span<const std::uint32_t> sites, double* out) const;

  // Each is null if there is only class 0.
  [[nodiscard]] const std::uint8_t* point_classes() const { return points_.classes.of_points(); }
  [[nodiscard]] const std::uint8_t* query_classes() const { return query_classes_; }

  /// On the cutoffs of some rows of one class.
  struct Bounds {
    ByClass by_class;   ///< With each class of points.
    double row_radius;  ///< The largest of their own radii.
  };
  [[nodiscard]] Bounds from_rows(std::size_t query_class,
                                 std::span<const std::uint32_t> rows) const;

  /// The same with one point, where there are several classes of those.
  [[nodiscard]] double to_point(const Bounds& rows, std::size_t index) const {
    if (!has_point_radii()) return rows.by_class[point_classes()[index]];
    return combine(rows.row_radius, points_.radii[index]);
  }

  /// The largest cutoff from one row to a class of points.
  [[nodiscard]] double from_row(std::size_t query_class, std::size_t row,
                                std::size_t point_class) const {
    if (rule_ == Rule::kRadius || rule_ == Rule::kTypes) return bounds_[query_class][point_class];
    return from_radius(queries_.radii[row], point_class);
  }

  // What the rule is made of.

  [[nodiscard]] bool has_point_radii() const {
    return rule_ == Rule::kSumOfRadii || rule_ == Rule::kMaxOfRadii;
  }
  [[nodiscard]] const double* point_radii() const { return points_.radii; }
  [[nodiscard]] const double* query_radii() const { return queries_.radii; }
  [[nodiscard]] const std::int32_t* point_types() const { return points_.types; }
  [[nodiscard]] std::size_t point_type(std::size_t index) const {
    return static_cast<std::size_t>(points_.types[index]);
  }
  [[nodiscard]] std::size_t query_type(std::size_t row) const {
    return static_cast<std::size_t>(queries_.types[row]);
  }
  [[nodiscard]] std::span<const double> table_row(std::size_t type) const {
    return {squares_ + type * types_, types_};
  }

 private:
  static constexpr std::size_t kManyTypes = 32;

  /// The points or the queries.
  struct Side {
    const double* radii = nullptr;
    const std::int32_t* types = nullptr;
    SizeClasses classes;
    ByClass largest_radius{};
    Buffer<std::uint64_t> type_counts;
  };

  [[nodiscard]] double combine(double query_radius, double point_radius) const {
    return (rule_ == Rule::kSumOfRadii ? query_radius + point_radius
                                       : std::max(query_radius, point_radius)) +
           skin_;
  }

  [[nodiscard]] double from_radius(double radius, std::size_t point_class) const {
    return combine(radius, has_point_radii() ? points_.largest_radius[point_class] : 0);
  }

  void read_radii(Side& side, const Points& points, const SetName& name, Team& team);
  void read_types(Side& side, const Points& points, const SetName& name, Team& team);
  void divide_types(Side& side, std::size_t count, Team& team);
  bool bound_by_whole_table(const Cutoff& cutoff, std::size_t rows);
  void simplify_test(const Cutoff& cutoff);
  void take_table(const Cutoff& cutoff);
  void bound_types(const Cutoff& cutoff, const Side& queries);

  Rule rule_ = Rule::kRadius;
  Rule tested_rule_ = Rule::kRadius;
  double off_sum_ = 0;
  double skin_ = 0;
  double largest_ = 0;
  double least_ = 0;
  const kernels::Kernels* kernels_ = nullptr;
  bool keeps_index_ = false;
  Side points_;
  Side queries_;
  const std::uint8_t* query_classes_ = nullptr;
  std::array<ByClass, Index::kClasses> bounds_{};

  std::size_t types_ = 0;
  const double* squares_ = nullptr;
  Buffer<double> padded_squares_;
  Buffer<double> type_sizes_;
  Buffer<double> type_radii_;
  std::span<std::uint32_t> present_;  // The types that occur.
  Buffer<std::uint32_t> present_memory_;
  Buffer<std::uint64_t> type_counts_;
  Buffer<std::uint32_t> counts_by_worker_;

  PerWorker<SizeRange> ranges_;
  PerWorker<ByClass> largest_radii_;
};

}  // namespace nearcell
