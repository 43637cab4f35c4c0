#include "search/pair_cutoffs.hpp"

#include <atomic>
#include <functional>

#include "base/message.hpp"
#include "nearcell/errors.hpp"
#include "search/horizon.hpp"

namespace nearcell {

namespace {

/// So few points are searched faster in one class.
constexpr std::size_t kFewToDivide = 64;

std::size_t number_of(const Points& points, std::size_t i) {
  return i + static_cast<std::size_t>(attributes_of(points).first_number);
}

}  // namespace

void PairCutoffs::check(const Cutoff& cutoff) { check_length(cutoff.radius_, "the radius"); }

void PairCutoffs::check(const Cutoff& cutoff, const Points& points, const Points& queries,
                        bool half) {
  const auto require = [&](auto attribute, const char* name, bool of_points) {
    if (of_points && !(attributes_of(points).*attribute))
      throw InputError(message("this cutoff needs the points to have ", name));
    if (!(attributes_of(queries).*attribute))
      throw InputError(message("this cutoff needs the ", &queries == &points ? "points" : "queries",
                               " to have ", name));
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

void PairCutoffs::reset(const Cutoff& cutoff, double skin, const Points& points,
                        const Points& queries, std::optional<std::size_t> first_own, Team& team) {
  rule_ = cutoff.rule_;
  skin_ = skin;
  points_.classes.merge_all();
  query_classes_ = nullptr;
  if (rule_ == Rule::kRadius) {
    largest_ = bounds_[0][0] = cutoff.radius_ + skin;
    return;
  }

  const bool by_type = rule_ == Rule::kTypes;
  if (by_type) take_table(cutoff);
  const auto read = by_type ? &PairCutoffs::read_types : &PairCutoffs::read_radii;
  if (first_own || rule_ != Rule::kQueryRadius) (this->*read)(points_, points, "point", team);
  if (first_own) {
    if (by_type) {
      queries_.types = attributes_of(queries).types->data();
    } else {
      queries_.radii = attributes_of(queries).radii->data();
    }
    if (point_classes() != nullptr) query_classes_ = point_classes() + *first_own;
  } else {
    (this->*read)(queries_, queries, "query", team);
    query_classes_ = queries_.classes.of_points();
  }

  const Side& of_queries = first_own ? points_ : queries_;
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

double PairCutoffs::bound_for_union(const Cutoff& cutoff) const {
  if (rule_ == Rule::kTypes) return cutoff.lengths_.empty() ? 0 : std::ranges::max(cutoff.lengths_);
  if (rule_ != Rule::kSumOfRadii) return largest_;
  return 2 * std::max(points_.largest_radius[0], largest_ - points_.largest_radius[0]);
}

void PairCutoffs::read_radii(Side& side, const Points& points, const char* noun, Team& team) {
  const double* radii = side.radii = attributes_of(points).radii->data();
  ranges_.reset(team);
  team.for_ranges(points.size(), [&](std::size_t begin, std::size_t end, const Worker& worker) {
    SizeRange range;
    bool all_valid = true;
    for (const double radius : std::span(radii + begin, radii + end)) {
      all_valid &= is_length(radius);
      range.include({radius, radius});
    }
    for (std::size_t i = begin; !all_valid && i < end; ++i)
      check_length(radii[i], message("the radius of ", noun, " ", number_of(points, i)));
    ranges_[worker].include(range);
  });
  const SizeRange range = ranges_.merged(std::mem_fn(&SizeRange::include));
  side.largest_radius = {range.greatest};
  side.classes.merge_all();
  if (points.size() <= kFewToDivide) return;
  side.classes.divide(
      points.size(), range, [radii](std::size_t i) { return radii[i]; }, team);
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

/// A type's size is its cutoff with itself, or failing that its shortest with another.
void PairCutoffs::take_table(const Cutoff& cutoff) {
  types_ = cutoff.types_;
  squares_ = cutoff.squares_.data();
  if (skin_ > 0) {
    const auto pad = [&](double length) { return (length + skin_) * (length + skin_); };
    double* padded = padded_squares_.reserve(cutoff.lengths_.size());
    std::ranges::transform(cutoff.lengths_, padded, pad);
    squares_ = padded;
  }
  double* sizes = type_sizes_.reserve(types_);
  for (std::size_t type = 0; type < types_; ++type) {
    const auto row = std::span(cutoff.lengths_).subspan(type * types_, types_);
    const auto zero_last = [](double length) { return length > 0 ? length : 1e300; };
    sizes[type] = row[type] > 0 ? row[type] : std::ranges::min(row, {}, zero_last);
  }
}

void PairCutoffs::read_types(Side& side, const Points& points, const char* noun, Team& team) {
  const std::int32_t* types = side.types = attributes_of(points).types->data();
  std::uint8_t* has_type = side.has_type.reserve(types_);
  std::fill_n(has_type, types_, 0);
  team.for_ranges(points.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      if (static_cast<std::size_t>(types[i]) >= types_) {
        throw InputError(message(noun, " ", number_of(points, i), " has type ", types[i],
                                 ", but the table of cutoffs is ", types_, " x ", types_,
                                 " and types count from 0"));
      }
      // Read first, so that the workers do not fight over the cache line.
      const std::atomic_ref seen(has_type[types[i]]);
      if (seen.load(std::memory_order_relaxed) == 0) seen.store(1, std::memory_order_relaxed);
    }
  });

  const double* sizes = type_sizes_.data();
  SizeRange range;
  for (std::size_t type = 0; type < types_; ++type) {
    if (has_type[type] != 0) range.include({sizes[type], sizes[type]});
  }
  side.classes.merge_all();
  if (points.size() <= kFewToDivide) return;
  side.classes.divide(
      points.size(), range, [=](std::size_t i) { return sizes[types[i]]; }, team);
}

/// Types that no point has take no part, however large their cutoffs.
void PairCutoffs::bound_types(const Cutoff& cutoff, const Side& queries) {
  bounds_ = {};
  largest_ = 0;
  for (std::size_t a = 0; a < types_; ++a) {
    if (queries.has_type[a] == 0) continue;
    ByClass& bounds = bounds_[queries.classes.class_of_size(type_sizes_[a])];
    for (std::size_t b = 0; b < types_; ++b) {
      if (points_.has_type[b] == 0) continue;
      const double length = cutoff.lengths_[a * types_ + b] + skin_;
      double& bound = bounds[points_.classes.class_of_size(type_sizes_[b])];
      bound = std::max(bound, length);
      largest_ = std::max(largest_, length);
    }
  }
}

}  // namespace nearcell
