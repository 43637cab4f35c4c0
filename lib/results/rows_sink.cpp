#include "results/rows_sink.hpp"

#include <bit>

#include "base/pool.hpp"
#include "results/block_entries.hpp"

namespace nearcell {

namespace {

constexpr std::size_t kEntriesAhead = 256;

}  // namespace

struct RowsSink::Storage {
  Pool entries;

  // By row, in the caller's order.
  Buffer<std::span<std::int32_t>> rows;
  Buffer<std::uint32_t*> images;
  Buffer<std::byte*> distances;
  Buffer<std::byte*> vectors;

  // What decodes an image into a shift.
  Buffer<Periods> image_periods;
  Buffer<Periods> point_periods;
  Buffer<Periods> query_periods;
};

RowsSink::RowsSink(NeighborList& list, const SearchOptions& options, KeptHits* kept)
    : list_(list),
      storage_(ResultAccess::open<Storage>(list)),
      options_(options),
      kept_(kept),
      keeps_images_(options.shifts) {}

Requirements RowsSink::requirements(const ListShape& shape) const {
  const double images = keeps_images_ && shape.is_periodic ? 1 : 0;
  const double distances = options_.distances ? 1 : 0;
  const double vectors = options_.vectors ? 1 : 0;
  // Kept hits take about two bytes an entry.
  const double kept = kept_ != nullptr && distances + vectors > 0 ? 2 : 0;
  const bool measures = kept_ == nullptr && distances + vectors > 0;
  return {.indices = !measures,
          .images = images > 0,
          .bytes_per_row = 16 + 20 * images + 8 * distances + 8 * vectors,
          .bytes_per_entry =
              4 + kept + 4 * images + (options_.float32 ? 4 : 8) * (distances + 3 * vectors),
          .sites = measures || kept > 0,
          .evaluator = measures};
}

void RowsSink::begin(const SinkContext& context, Team& team) {
  context_ = &context;
  keeps_images_ &= context.shape.is_periodic;
  const std::size_t rows = context.shape.rows;
  storage_.entries.reset(team.size());
  storage_.rows.reserve(rows);
  if (keeps_images_) storage_.images.reserve(rows);
  if (options_.distances) storage_.distances.reserve(rows);
  if (options_.vectors) storage_.vectors.reserve(rows);
  if (kept_ != nullptr) kept_->begin(context, team);
}

void RowsSink::take(const Hits& hits, Worker& worker) {
  const kernels::Kernels& kernels = *context_->geometry.kernels;
  // Room for `width` elements an entry.
  const auto take_for_rows = [&]<class T>(Buffer<T*>& table, std::size_t width) {
    T* values = storage_.entries.take<T>(width * hits.total, worker.id);
    for (std::size_t r = 0, first = 0; r < hits.bits.rows; first += hits.counts[r++])
      table[hits.rows[r]] = values + width * first;
    return values;
  };
  // Stores retire in order, so one that missed the cache would hold up those of the kernel.
  auto* rows = storage_.rows.data();
  for (std::size_t r = 0; r < hits.bits.rows; ++r) kernels::prefetch(rows + hits.rows[r]);

  const bool has_reals = options_.distances || options_.vectors;
  auto* indices = storage_.entries.take<std::int32_t>(hits.total, worker.id);
  if (!has_reals || kept_ != nullptr)
    kernels.expand_hits(hits.bits, hits.counts, numbered(hits, context_->shape, worker.scratch),
                        reinterpret_cast<std::uint32_t*>(indices));
  if (keeps_images_)
    kernels.expand_hits(hits.bits, hits.counts, hits.images, take_for_rows(storage_.images, 1));
  const std::size_t real = options_.float32 ? 4 : 8;
  const Measures out = {
      .indices = indices,
      .distances = options_.distances ? take_for_rows(storage_.distances, real) : nullptr,
      .vectors = options_.vectors ? take_for_rows(storage_.vectors, 3 * real) : nullptr,
      .float32 = options_.float32};
  if (kept_ != nullptr && has_reals) kept_->take(hits, worker);
  if (kept_ == nullptr && has_reals && hits.total > 0)
    BlockEntries(hits, worker.scratch, kEntriesAhead).measure(out);
  for (std::size_t r = 0; r < hits.bits.rows; indices += hits.counts[r++])
    rows[hits.rows[r]] = {indices, hits.counts[r]};
}

void RowsSink::finish(std::uint64_t entries, Team& team) {
  if (kept_ != nullptr) kept_->finish(entries, team);
  storage_.entries.add_spare();
  const auto& [shape, geometry, has_separate_queries, order] = *context_;
  const auto end = static_cast<std::uint32_t>(shape.first_number + geometry.points.size());
  detail::RowsView view = {.rows = {storage_.rows.data(), shape.rows},
                           .has_shifts = options_.shifts,
                           .float32 = options_.float32,
                           .numbering = {shape.first_number, std::bit_ceil(end) - 1},
                           .distances = options_.distances ? storage_.distances.data() : nullptr,
                           .vectors = options_.vectors ? storage_.vectors.data() : nullptr,
                           .entries = entries,
                           .dimension = shape.dimension,
                           .first_row = shape.first_row};
  if (keeps_images_) view.images = storage_.images.data();
  if (keeps_images_ ||
      (kept_ != nullptr && shape.is_periodic && (has_outputs(options_) || options_.half_by_id))) {
    // The list outlives the search, so it needs its own copy of what decodes the images.
    view.image_periods = team.copy(geometry.image_periods, storage_.image_periods).data();
    view.point_periods =
        team.copy({geometry.point_periods, geometry.points.size()}, storage_.point_periods).data();
    view.query_periods =
        has_separate_queries
            ? team.copy({geometry.query_periods, shape.rows}, storage_.query_periods).data()
            : view.point_periods + shape.first_row;
  }
  ResultAccess::view(list_) = view;
}

Periods* RowsSink::point_periods(NeighborList& list) {
  return view_of(list).point_periods != nullptr
             ? ResultAccess::storage<Storage>(list).point_periods.data()
             : nullptr;
}

void RowsSink::measure(NeighborList& list, const KeptHits& kept, Team& team) {
  const detail::RowsView& view = view_of(list);
  if (view.distances == nullptr && view.vectors == nullptr) return;
  // The rows of a block follow one another.
  const auto start = [](std::byte* const* by_row, const KeptHits::Block& block) {
    return by_row != nullptr ? by_row + block.hits.rows[0] : nullptr;
  };
  const auto expect = [&](const KeptHits::Block& block) {
    for (std::byte* const* by_row : {view.distances, view.vectors})
      kernels::prefetch(static_cast<const void*>(start(by_row, block)));
  };
  kept.for_each(
      team, true, expect, [&](const KeptHits::Block& block, const Hits& hits, Worker& worker) {
        BlockEntries(hits, worker.scratch, kEntriesAhead)
            .measure(
                {.distances = view.distances != nullptr ? *start(view.distances, block) : nullptr,
                 .vectors = view.vectors != nullptr ? *start(view.vectors, block) : nullptr,
                 .float32 = view.float32});
      });
}

}  // namespace nearcell
