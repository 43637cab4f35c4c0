#include "search/rules/pair_cutoffs.hpp"

#include <bit>
#include <functional>
#include <limits>

#include "base/hash.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "nearcell/errors.hpp"

namespace nearcell {

namespace {

/// So few points are searched faster in one class.
constexpr std::size_t kFewToDivide = 64;
constexpr std::size_t kFewToSortFor = 4;

std::size_t number_of(const Points& points, std::size_t i) {
  return i + static_cast<std::size_t>(attributes_of(points).first_number);
}

}  // namespace

void PairCutoffs::check(const Cutoff& cutoff) { check_length(cutoff.radius_, "the radius"); }

void PairCutoffs::check(const Cutoff& cutoff, const Points& points, const SearchOptions& options) {
  const Points& queries = options.queries ? *options.queries : points;
  const SetName& rows = options.queries ? kQueriesName : kPointsName;
  const bool half = options.half || options.half_by_id;
  const auto require = [&](auto attribute, const char* name, bool of_points) {
    if (of_points && !(attributes_of(points).*attribute))
      throw InputError(message("this cutoff needs the points to have ", name), {PointSet::kPoints});
    if (!(attributes_of(queries).*attribute))
      throw InputError(message("this cutoff needs the ", rows.many, " to have ", name), {rows.set});
  };
  const auto refuse_half = [](const std::string& reason) {
    throw InputError("a half list needs a cutoff that is the same both ways, but " + reason);
  };
  if (cutoff.rule_ == Rule::kRadius) return check(cutoff);
  if (cutoff.rule_ != Rule::kTypes) {
    require(&Attributes::radii, "radii", cutoff.rule_ != Rule::kQueryRadius);
    if (half && cutoff.rule_ == Rule::kQueryRadius) refuse_half("this is the query's own radius");
    return;
  }
  require(&Attributes::types, "types", true);
  for (std::size_t a = 0, types = cutoff.types_; half && a < types; ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      if (cutoff.squares_[a * types + b] != cutoff.squares_[b * types + a])
        refuse_half(message("the table differs for types ", b, " and ", a));
    }
  }
}

void PairCutoffs::reset(const Cutoff& cutoff, double skin, const SearchInput& input,
                        const kernels::Kernels& kernels, Team& team) {
  const Points& points = input.points;
  const Points& queries = input.queries;
  const bool separate = input.has_separate_queries;
  tested_rule_ = rule_ = cutoff.rule_;
  skin_ = skin;
  points_.classes.merge_all();
  query_classes_ = nullptr;
  if (rule_ == Rule::kRadius) {
    least_ = largest_ = bounds_[0][0] = cutoff.radius_ + skin;
    return;
  }
  kernels_ = &kernels;
  // Size classes need an index of their own, which costs more than this many scans of all points.
  keeps_index_ = index_of(points) != nullptr && input.shape.rows <= kFewToSortFor;

  const bool by_type = rule_ == Rule::kTypes;
  if (by_type) take_table(cutoff);
  const auto read = by_type ? &PairCutoffs::read_types : &PairCutoffs::read_radii;
  if (!separate || rule_ != Rule::kQueryRadius) (this->*read)(points_, points, kPointsName, team);
  if (separate) (this->*read)(queries_, queries, kQueriesName, team);
  if (by_type) {
    queries_.types = attributes_of(queries).types->data();
    std::uint32_t* present = present_memory_.reserve(types_);
    std::size_t count = 0;
    for (std::uint32_t type = 0; type < types_; ++type) {
      if (type_counts_[type] > 0) present[count++] = type;
    }
    present_ = {present, count};
    least_ = cutoff.least_ + skin;
    if (count > kManyTypes) simplify_test(cutoff);
    if (bound_by_whole_table(cutoff, input.shape.rows)) return;
    size_types(cutoff, type_counts(), type_sizes_.reserve(types_));
    divide_types(points_, points.size(), team);
    if (separate) divide_types(queries_, queries.size(), team);
  } else {
    queries_.radii = attributes_of(queries).radii->data();
  }
  if (separate) query_classes_ = queries_.classes.of_points();
  if (!separate && point_classes() != nullptr)
    query_classes_ = point_classes() + input.shape.first_row;

  const Side& of_queries = separate ? queries_ : points_;
  if (by_type) return bound_types(cutoff, of_queries);
  const std::size_t query_classes = query_classes_ != nullptr ? Index::kClasses : 1;
  const std::size_t classes = point_classes() != nullptr ? Index::kClasses : 1;
  for (std::size_t q = 0; q < query_classes; ++q) {
    for (std::size_t p = 0; p < classes; ++p)
      bounds_[q][p] = from_radius(of_queries.largest_radius[q], p);
  }
  largest_ = bounds_[0][0];
}

PairCutoffs::Bounds PairCutoffs::from_rows(std::size_t query_class,
                                           std::span<const std::uint32_t> rows) const {
  Bounds bounds = {bounds_[query_class], 0};
  const bool has_classes = query_classes_ != nullptr || point_classes() != nullptr;
  if (!has_classes || rule_ == Rule::kTypes) return bounds;
  for (const std::uint32_t row : rows)
    bounds.row_radius = std::max(bounds.row_radius, queries_.radii[row]);
  for (std::size_t p = 0; p < Index::kClasses; ++p)
    bounds.by_class[p] = from_radius(bounds.row_radius, p);
  return bounds;
}

void PairCutoffs::list_squared(std::size_t row, const std::uint32_t* indices,
                               std::span<const std::uint32_t> sites, double* out) const {
  if (rule_ == Rule::kTypes) {
    const double* limits = table_row(query_type(row)).data();
    std::ranges::transform(sites, out, [=, types = points_.types](std::uint32_t site) {
      return limits[types[indices[site]]];
    });
  } else if (has_point_radii()) {
    std::ranges::transform(sites, out,
                           [&](std::uint32_t site) { return squared(row, indices[site]); });
  } else {
    std::fill_n(out, sites.size(), squared(row, 0));
  }
}

std::uint64_t PairCutoffs::fingerprint(const Cutoff& cutoff) {
  auto hash = static_cast<std::uint64_t>(cutoff.rule_);
  const auto add = [&](double x) {
    hash = scramble(hash + kGoldenStep + std::bit_cast<std::uint64_t>(x + 0.0));
  };
  add(cutoff.radius_);
  for (const double square : cutoff.squares_) add(square);
  return hash;
}

void PairCutoffs::size_types(const Cutoff& cutoff, std::span<const std::uint64_t> counts,
                             double* sizes) {
  const std::size_t types = cutoff.types_;
  std::fill_n(sizes, types, 0);
  for (std::size_t a = 0; a < types; ++a) {
    for (std::size_t b = 0; b < types && counts[a] > 0; ++b) {
      double& size = sizes[counts[a] < counts[b] ? a : b];
      if (counts[b] > 0) size = std::max(size, cutoff.lengths_[a * types + b]);
    }
  }
}

void PairCutoffs::read_radii(Side& side, const Points& points, const SetName& name, Team& team) {
  const double* radii = side.radii = attributes_of(points).radii->data();
  ranges_.reset(team);
  team.for_ranges(points.size(), [&](std::size_t begin, std::size_t end, const Worker& worker) {
    const auto [least, greatest] = kernels_->range_of({radii + begin, radii + end});
    // A radius that is too small to be valid may hide above a zero.
    for (std::size_t i = begin; i < end && !(least > 0 && is_length(least) && is_length(greatest));
         ++i) {
      if (!is_length(radii[i]))
        check_length(radii[i], message("the radius of ", name.one, " ", number_of(points, i)),
                     {name.set, number_of(points, i)});
    }
    ranges_[worker].include({least, greatest});
  });
  const SizeRange range = ranges_.merged(&SizeRange::include);
  side.largest_radius = {range.greatest};
  side.classes.merge_all();
  if (points.size() <= kFewToDivide || keeps_index_) return;
  side.classes.divide(points.size(), range, [radii](std::size_t i) { return radii[i]; }, team);
  const std::uint8_t* classes = side.classes.of_points();
  if (classes == nullptr) return;

  largest_radii_.reset(team);
  team.for_ranges(points.size(), [&](std::size_t begin, std::size_t end, const Worker& worker) {
    ByClass& largest = largest_radii_[worker];
    for (std::size_t i = begin; i < end; ++i) {
      if (radii[i] > largest[classes[i]]) largest[classes[i]] = radii[i];
    }
  });
  side.largest_radius = largest_radii_.merged([](ByClass& total, const ByClass& part) {
    for (std::size_t c = 0; c < total.size(); ++c) total[c] = std::max(total[c], part[c]);
  });
}

/// Most large tables come from a mixing rule, and are close to sums.
void PairCutoffs::simplify_test(const Cutoff& cutoff) {
  off_sum_ = cutoff.off_mean_;
  const bool is_near_sum = off_sum_ < std::min(cutoff.greatest_ - cutoff.least_, cutoff.least_) / 8;
  tested_rule_ = is_near_sum ? Rule::kSumOfRadii : Rule::kRadius;
  double* radii = type_radii_.reserve(types_);
  for (const std::size_t type : present_) radii[type] = cutoff.lengths_[type * types_ + type] / 2;
}

/// Where going through all pairs of types would take a good part of the search, and gain little.
bool PairCutoffs::bound_by_whole_table(const Cutoff& cutoff, std::size_t rows) {
  if (present_.size() * present_.size() < 4 * rows + 64 || cutoff.greatest_ > 2 * cutoff.least_)
    return false;
  largest_ = bounds_[0][0] = cutoff.greatest_ + skin_;
  return true;
}

void PairCutoffs::take_table(const Cutoff& cutoff) {
  types_ = cutoff.types_;
  squares_ = cutoff.squares_.data();
  std::fill_n(type_counts_.reserve(types_), types_, 0);
  if (skin_ > 0) {
    const auto pad = [&](double length) { return (length + skin_) * (length + skin_); };
    double* padded = padded_squares_.reserve(cutoff.lengths_.size());
    std::ranges::transform(cutoff.lengths_, padded, pad);
    squares_ = padded;
  }
}

void PairCutoffs::read_types(Side& side, const Points& points, const SetName& name, Team& team) {
  const std::int32_t* types = side.types = attributes_of(points).types->data();
  const std::size_t width = types_ + kCacheLine;
  const std::span by_worker =
      counts_by_worker_.sized(width * static_cast<std::size_t>(team.size()));
  std::ranges::fill(by_worker, 0);
  team.for_ranges(points.size(), [&](std::size_t begin, std::size_t end, const Worker& worker) {
    std::uint32_t* counts = &by_worker[width * static_cast<std::size_t>(worker.id)];
    // Only size classes need to know how common each type is.
    const std::uint32_t seen =
        keeps_index_ ? kernels_->types_among({types + begin, types + end}) : ~0U;
    if (seen >> std::min<std::size_t>(types_, 31) == 0) {
      for (std::size_t type = 0; (seen >> type) != 0; ++type) counts[type] += seen >> type & 1;
      return;
    }
    for (std::size_t i = begin; i < end; ++i) {
      if (static_cast<std::size_t>(types[i]) >= types_) {
        reject_point(name, number_of(points, i),
                     message("has type ", types[i], ", but the table of cutoffs is ", types_, " x ",
                             types_, " and types count from 0"));
      }
      ++counts[types[i]];
    }
  });
  std::uint64_t* counts = side.type_counts.reserve(types_);
  for (std::size_t type = 0; type < types_; ++type) {
    counts[type] = 0;
    for (std::size_t k = type; k < by_worker.size(); k += width) counts[type] += by_worker[k];
    type_counts_[type] += counts[type];
  }
}

void PairCutoffs::divide_types(Side& side, std::size_t count, Team& team) {
  const double* sizes = type_sizes_.data();
  SizeRange range;
  for (std::size_t type = 0; type < types_; ++type) {
    if (side.type_counts[type] > 0) range.include({sizes[type], sizes[type]});
  }
  side.classes.merge_all();
  if (count <= kFewToDivide || keeps_index_) return;
  side.classes.divide(
      count, range, [sizes, types = side.types](std::size_t i) { return sizes[types[i]]; }, team);
}

/// Types that no point has take no part, however large their cutoffs.
void PairCutoffs::bound_types(const Cutoff& cutoff, const Side& queries) {
  bounds_ = {};
  largest_ = 0;
  least_ = std::numeric_limits<double>::infinity();
  for (const std::size_t a : present_) {
    if (queries.type_counts[a] == 0) continue;
    ByClass& bounds = bounds_[queries.classes.class_of_size(type_sizes_[a])];
    for (const std::size_t b : present_) {
      if (points_.type_counts[b] == 0) continue;
      const double length = cutoff.lengths_[a * types_ + b] + skin_;
      double& bound = bounds[points_.classes.class_of_size(type_sizes_[b])];
      bound = std::max(bound, length);
      largest_ = std::max(largest_, length);
      least_ = std::min(least_, length);
    }
  }
}

}  // namespace nearcell
