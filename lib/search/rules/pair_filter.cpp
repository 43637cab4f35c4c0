#include "search/rules/pair_filter.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "base/message.hpp"
#include "geometry/pair_evaluator.hpp"
#include "nearcell/errors.hpp"

namespace nearcell {

namespace {

/// A component under this fraction of a vector's largest may be a zero that rounding has disturbed.
constexpr double kClearlyNotZero = 0x1p-20;

/// What exclusions call point i of a set.
std::int64_t key_of(const Attributes& set, std::uint32_t i) {
  return set.ids ? (*set.ids)[i] : std::int64_t{i} + set.first_number;
}

using LongShift = std::array<std::int64_t, 3>;

/// An entry's shift, with the host's own images if it gave them.
LongShift total_shift(const Shift& shift, const Attributes& queries, std::uint32_t row,
                      const Attributes& points, std::uint32_t index) {
  const Shift from = queries.images ? (*queries.images)[row] : Shift{};
  const Shift to = points.images ? (*points.images)[index] : Shift{};
  LongShift total{};
  for (std::size_t c = 0; c < 3; ++c) total[c] = std::int64_t{shift[c]} + to[c] - from[c];
  return total;
}

/// Of a point's two mirror ghosts, exactly one is kept: the one that lies forward of it.
bool keeps_mirror(const Attributes& set, const LongShift& shift, const Vec3& v) {
  if (set.images) return shift > LongShift{};
  const double least = kClearlyNotZero * std::max({std::abs(v[0]), std::abs(v[1]), std::abs(v[2])});
  const auto* first = std::ranges::find_if(v, [&](double c) { return std::abs(c) > least; });
  return first != v.end() && *first > 0;
}

}  // namespace

/// A block whose hits are marked.
struct PairFilter::Marked {
  const Hits& hits;
  const Tile& tile;
  const Cloud& candidates;
  Worker& worker;
};

/// One of several images of a point.
struct PairFilter::Rival {
  std::uint32_t column;
  double squared;
  LongShift shift;
  Vec3 vector;
};

void PairFilter::check(const Points& points, const SearchOptions& options) {
  const Exclusions& exclusions = options.exclusions;
  const Attributes& set = attributes_of(points);
  if (options.half_by_id && !set.ids)
    throw InputError("a half list by id needs the points to have ids", {PointSet::kPoints});
  if (exclusions.empty()) return;
  if (options.queries && !(set.ids && attributes_of(*options.queries).ids))
    throw InputError("exclusions with separate queries need ids on both the points and the queries",
                     {set.ids ? PointSet::kQueries : PointSet::kPoints});
  if (set.ids) return;
  for (const std::int64_t number : {exclusions.table_->lowest(), exclusions.table_->highest()}) {
    if (number >= set.first_number && std::cmp_less(number - set.first_number, points.size()))
      continue;
    throw InputError(message("an exclusion names point ", number, ", but there are ", points.size(),
                             " points, numbered from ", set.first_number));
  }
}

void PairFilter::reset(const RadiusContext& context, const PairGeometry& geometry, Team& team) {
  context_ = &context;
  geometry_ = &geometry;
  const SearchOptions& options = context.input.options;
  partners_ = options.exclusions.table_.get();
  const Attributes& set = attributes_of(context.input.points);
  assigns_ghost_pairs_ = options.half_by_id && set.owned && *set.owned < context.points.size();
  if (assigns_ghost_pairs_) mirror_pairs_.reset(team);
  if (partners_ == nullptr) return;
  margins_.reset(team);
  if (set.ids) ids_.build(*set.ids, team);
}

double PairFilter::exclusion_margin() const {
  if (partners_ == nullptr) return Margin().least;
  return margins_
      .merged([](Margin& all, const Margin& one) { all.least = std::min(all.least, one.least); })
      .least;
}

bool MirrorPair::has_turned(const Points& points, const PairGeometry& geometry,
                            Arena& scratch) const {
  const Arena::Scope scope(scratch);
  Shift shift{};
  Vec3 vector{};
  PairEvaluator(geometry, {{&index, 1}, &image}, scratch)
      .measure(row, std::array{0U}, {.shifts = shift.data(), .vectors = vector.data()});
  const Attributes& set = attributes_of(points);
  return keeps_mirror(set, total_shift(shift, set, row, set, index), vector) != is_kept;
}

void PairFilter::list_mirror_pairs(std::vector<MirrorPair>& pairs) const {
  pairs.clear();
  if (assigns_ghost_pairs_)
    mirror_pairs_.for_each(
        [&](const auto& some) { pairs.insert(pairs.end(), some.begin(), some.end()); });
}

void PairFilter::apply(const Hits& hits, const Tile& tile, const Cloud& candidates,
                       Worker& worker) {
  const Arena::Scope scope(worker.scratch);
  const Marked block{hits, tile, candidates, worker};
  if (partners_ != nullptr) exclude(block);
  if (assigns_ghost_pairs_) assign_ghost_pairs(block);
}

void PairFilter::assign_ghost_pairs(const Marked& block) {
  const Hits& hits = block.hits;
  const Attributes& set = attributes_of(context_->input.points);
  const std::size_t columns = hits.bits.columns;
  if (hits.indices[columns - 1] < *set.owned) return;
  const auto first = static_cast<std::size_t>(
      std::lower_bound(hits.indices, hits.indices + columns, *set.owned) - hits.indices);
  std::array<std::int64_t, Hits::kMaxRows> row_ids;
  for (std::size_t r = 0; r < hits.bits.rows; ++r)
    row_ids[r] = (*attributes_of(context_->input.queries).ids)[hits.rows[r]];
  // The columns around those of the ghosts get an id that is unlikely to be a row's.
  auto* column_ids = block.worker.scratch.take<std::int64_t>(columns);
  std::fill_n(column_ids + first / kernels::kPadding * kernels::kPadding, kernels::kPadding, -1);
  std::transform(hits.indices + first, hits.indices + columns, column_ids + first,
                 [ids = set.ids->data()](std::uint32_t i) { return ids[i]; });
  std::fill_n(column_ids + columns, kernels::kPadding, -1);
  if (!context_->kernels.assign_by_id(hits.bits, first, row_ids.data(), column_ids)) return;
  for (std::size_t r = 0; r < hits.bits.rows; ++r) assign_mirror_pairs(block, r, first);
}

/// A point and its own ghost on one side are the same pair as with its ghost on the other.
void PairFilter::assign_mirror_pairs(const Marked& block, std::size_t r, std::size_t first_ghost) {
  const Hits& hits = block.hits;
  const Arena::Scope scope(block.worker.scratch);
  const Attributes& set = attributes_of(context_->input.points);
  const std::int64_t id = key_of(attributes_of(context_->input.queries), hits.rows[r]);
  auto* columns = block.worker.scratch.take<std::uint32_t>(hits.bits.columns);
  std::size_t count = 0;
  for (auto column = static_cast<std::uint32_t>(first_ghost); column < hits.bits.columns;
       ++column) {
    if (key_of(set, hits.indices[column]) == id && hits.bits.test(r, column))
      columns[count++] = column;
  }
  if (count == 0) return;
  for (const Rival& image : measure(block, r, {columns, count})) {
    const bool kept = keeps_mirror(set, image.shift, image.vector);
    if (!kept) hits.bits.clear(r, image.column);
    if (set.images && !context_->input.lattice.is_periodic()) continue;
    const std::uint32_t code =
        *block.tile.images({block.candidates.tag + image.column, 1}, block.worker.scratch);
    mirror_pairs_[block.worker].push_back({hits.rows[r], hits.indices[image.column], code, kept});
  }
}

void PairFilter::expect(std::span<const std::uint32_t> rows) const {
  if (partners_ == nullptr) return;
  const Attributes& set = attributes_of(context_->input.queries);
  for (const std::uint32_t row : rows) {
    const std::int64_t key = key_of(set, row);
    partners_->prefetch(key);
    if (set.ids) ids_.prefetch(key);  // Bonded points mostly have nearby ids.
  }
}

template <class Use>
void PairFilter::for_each_point_called(std::int64_t key, const Use& use) const {
  const Attributes& set = attributes_of(context_->input.points);
  if (set.ids) return ids_.for_each_with(key, use);
  const auto index = static_cast<std::uint64_t>(key - set.first_number);
  if (index < context_->points.size()) use(static_cast<std::uint32_t>(index));
}

// If any image of a partner is an entry, its nearest is among the candidates. So a partner that is
// one point with one column, as nearly all are, needs no measuring.
void PairFilter::exclude(const Marked& block) {
  const Hits& hits = block.hits;
  const kernels::BitMatrix bits = hits.bits;
  Arena& scratch = block.worker.scratch;

  // Each step is done for all rows before the next, so that their cache misses overlap.
  std::array<std::span<const Exclusions::Pair>, Hits::kMaxRows> pairs;
  std::size_t total = 0;
  for (std::size_t r = 0; r < bits.rows; ++r) {
    pairs[r] = partners_->pairs_of(key_of(attributes_of(context_->input.queries), hits.rows[r]));
    kernels::prefetch(pairs[r].data());
    kernels::prefetch(pairs[r].data(), pairs[r].size_bytes() - 1);
    total += pairs[r].size();
  }
  auto* row_of = scratch.take<std::uint32_t>(total);
  auto* partners = scratch.take<std::uint32_t>(total);
  auto* keys = scratch.take<std::int64_t>(total);
  std::size_t count = 0;
  for (std::uint32_t r = 0; r < bits.rows; ++r) {
    for (const Exclusions::Pair& pair : pairs[r]) {
      std::size_t points = 0;
      for_each_point_called(pair[1], [&](std::uint32_t index) {
        partners[count] = index;
        ++points;
      });
      if (points > 1) drop_nearest(block, r, pair[1]);
      row_of[count] = r;
      keys[count] = pair[1];
      count += points == 1 ? 1 : 0;
    }
  }

  auto* columns = scratch.take<std::uint32_t>(count);
  for (std::size_t k = 0; k < count; ++k) columns[k] = block.tile.first_tag(partners[k]);
  context_->kernels.locate(block.candidates, {columns, count},
                           scratch.take<std::uint32_t>(bits.columns / kernels::kPadding), columns);
  const std::uint32_t* indices = hits.indices;
  const auto last = static_cast<std::uint32_t>(bits.columns - 1);
  for (std::size_t k = 0; k < count; ++k) {
    const std::uint32_t column = std::min(columns[k], last);
    if ((column < last) & (indices[std::min(column + 1, last)] == partners[k])) {
      drop_nearest(block, row_of[k], keys[k]);
    } else {
      // Whether the partner is a candidate at all cannot be predicted.
      const std::uint64_t is_there = indices[column] == partners[k] ? 1 : 0;
      bits.row(row_of[k])[column / 64] &= ~(is_there << (column % 64));
    }
  }
}

/// Of all the images of all the points with this key.
void PairFilter::drop_nearest(const Marked& block, std::size_t r, std::int64_t key) {
  const Arena::Scope scope(block.worker.scratch);
  const std::span indices(block.hits.indices, block.hits.bits.columns);
  auto* columns = block.worker.scratch.take<std::uint32_t>(indices.size());
  std::size_t count = 0;
  for_each_point_called(key, [&](std::uint32_t index) {
    const std::span tags(block.candidates.tag, indices.size());
    auto column = static_cast<std::uint32_t>(
        std::ranges::lower_bound(tags, block.tile.first_tag(index)) - tags.begin());
    while (column < indices.size() && indices[column] == index) columns[count++] = column++;
  });
  if (count == 1) block.hits.bits.clear(r, columns[0]);
  if (count <= 1) return;

  // Which of the others are candidates depends on how the work was cut.
  const auto is_outside = [&](const Rival& rival) {
    const std::uint32_t index = block.hits.indices[rival.column];
    return !is_within(rival.squared, context_->cutoffs.squared(block.hits.rows[r], index),
                      context_->input.options.inclusive);
  };
  std::span rivals = measure(block, r, {columns, count});
  rivals = {rivals.begin(), std::remove_if(rivals.begin(), rivals.end(), is_outside)};
  if (rivals.size() == 1) block.hits.bits.clear(r, rivals[0].column);
  if (rivals.size() <= 1) return;

  const bool from_lower = key_of(attributes_of(context_->input.queries), block.hits.rows[r]) <= key;
  // From the higher end, every shift and vector is the opposite.
  const auto is_nearer = [&](const Rival& a, const Rival& b) {
    const Rival& first = from_lower ? a : b;
    const Rival& second = from_lower ? b : a;
    return std::tie(a.squared, first.shift, first.vector, a.column) <
           std::tie(b.squared, second.shift, second.vector, b.column);
  };
  std::partial_sort(rivals.begin(), rivals.begin() + 2, rivals.end(), is_nearer);
  block.hits.bits.clear(r, rivals[0].column);
  double& margin = margins_[block.worker].least;
  margin = std::min(margin, std::sqrt(rivals[1].squared) - std::sqrt(rivals[0].squared));
}

/// Lives in the worker's scratch.
std::span<PairFilter::Rival> PairFilter::measure(const Marked& block, std::size_t r,
                                                 std::span<const std::uint32_t> columns) const {
  Arena& scratch = block.worker.scratch;
  const std::size_t count = columns.size();
  const std::span slots(scratch.take<std::uint32_t>(count), count);
  for (std::size_t k = 0; k < count; ++k) slots[k] = block.candidates.tag[columns[k]];
  const PairEvaluator evaluator(
      *geometry_, {{block.tile.indices(slots, scratch), count}, block.tile.images(slots, scratch)},
      scratch);
  std::ranges::iota(slots, 0);
  auto* shifts = scratch.take<Shift>(count);
  auto* squared = scratch.take<double>(count);
  auto* vectors = scratch.take<Vec3>(count);
  const std::uint32_t row = block.hits.rows[r];
  evaluator.measure(
      row, slots,
      {.shifts = shifts->data(), .squared_distances = squared, .vectors = vectors->data()});

  const std::span rivals(scratch.take<Rival>(count), count);
  for (std::size_t k = 0; k < count; ++k) {
    rivals[k] = {columns[k], squared[k],
                 total_shift(shifts[k], attributes_of(context_->input.queries), row,
                             attributes_of(context_->input.points), block.hits.indices[columns[k]]),
                 vectors[k]};
  }
  return rivals;
}

}  // namespace nearcell
