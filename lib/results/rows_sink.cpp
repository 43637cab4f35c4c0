#include "results/rows_sink.hpp"

#include <bit>
#include <numeric>

#include "base/pool.hpp"
#include "results/block_entries.hpp"

namespace nearcell {

namespace {

constexpr std::size_t kEntriesAhead = 256;

/// Has measure(vectors, how far ahead to prefetch) write `count` vectors as doubles, and gives the
/// list those and their lengths. Each of its two arrays is null if it has none.
template <class Measure>
void write_reals(std::byte* distances, std::byte* vectors, bool float32, std::size_t count,
                 const kernels::Kernels& kernels, Arena& scratch, const Measure& measure) {
  const auto doubles_for = [&](std::byte* array, std::size_t size) {
    return array != nullptr && !float32 ? reinterpret_cast<double*>(array)
                                        : scratch.take<double>(size);
  };
  double* exact_vectors = doubles_for(vectors, 3 * count);
  measure(exact_vectors, vectors != nullptr ? kEntriesAhead : 0);
  if (vectors != nullptr && float32) round_to_float(exact_vectors, 3 * count, vectors);
  if (distances == nullptr) return;
  double* lengths = doubles_for(distances, count);
  kernels.measure_lengths(exact_vectors, count, {.distances = lengths, .ahead = kEntriesAhead});
  if (float32) round_to_float(lengths, count, distances);
}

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

RowsSink::RowsSink(NeighborList& list, const SearchOptions& options, bool keeps_images)
    : list_(list),
      storage_(ResultAccess::open<Storage>(list)),
      options_(options),
      keeps_images_(keeps_images || options.shifts) {}

Requirements RowsSink::requirements(const ListShape& shape) const {
  const double images = keeps_images_ && shape.is_periodic ? 1 : 0;
  const double distances = options_.distances ? 1 : 0;
  const double vectors = options_.vectors ? 1 : 0;
  return {
      .images = has_outputs(options_) || keeps_images_,
      .bytes_per_row = 16 + 20 * images + 8 * distances + 8 * vectors,
      .bytes_per_entry = 4 + 4 * images + (options_.float32 ? 4 : 8) * (distances + 3 * vectors)};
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
}

void RowsSink::take(const Hits& hits, Worker& worker) {
  auto* indices = storage_.entries.take<std::uint32_t>(hits.total, worker.id);
  // Stores retire in order, so one that missed the cache would hold up those of the kernel.
  auto* rows = storage_.rows.data();
  for (std::size_t r = 0; r < hits.bits.rows; ++r) kernels::prefetch(rows + hits.rows[r]);
  context_->geometry.kernels->expand_hits(hits.bits,
                                          numbered(hits, context_->shape, worker.scratch), indices);
  auto* next = reinterpret_cast<std::int32_t*>(indices);
  for (std::size_t r = 0; r < hits.bits.rows; next += hits.counts[r++])
    rows[hits.rows[r]] = {next, hits.counts[r]};
  if (keeps_images_ || options_.distances || options_.vectors) take_outputs(hits, worker);
}

void RowsSink::take_outputs(const Hits& hits, Worker& worker) {
  // Room for `width` elements an entry.
  const auto take_for_rows = [&]<class T>(Buffer<T*>& table, std::size_t width) {
    T* values = storage_.entries.take<T>(width * hits.total, worker.id);
    for (std::size_t r = 0, first = 0; r < hits.bits.rows; first += hits.counts[r++])
      table[hits.rows[r]] = values + width * first;
    return values;
  };
  const PairGeometry& geometry = context_->geometry;
  if (keeps_images_)
    geometry.kernels->expand_hits(hits.bits, hits.images, take_for_rows(storage_.images, 1));
  if (!options_.distances && !options_.vectors) return;

  const std::size_t real = options_.float32 ? 4 : 8;
  std::byte* vectors = options_.vectors ? take_for_rows(storage_.vectors, 3 * real) : nullptr;
  write_reals(options_.distances ? take_for_rows(storage_.distances, real) : nullptr, vectors,
              options_.float32, hits.total, *geometry.kernels, worker.scratch,
              [&](double* out, std::size_t ahead) {
                BlockEntries(geometry, hits, worker.scratch).write_all_vectors(nullptr, out, ahead);
              });
}

void RowsSink::finish(std::uint64_t entries, Team& team) {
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
  if (keeps_images_) {
    // The list outlives the search, so it needs its own copy of what decodes the images.
    view.images = storage_.images.data();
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
  return view_of(list).images != nullptr ? ResultAccess::storage<Storage>(list).point_periods.data()
                                         : nullptr;
}

PairGeometry RowsSink::geometry(NeighborList& list, const Points& points, const Lattice& lattice,
                                const kernels::Kernels& kernels) {
  const detail::RowsView& view = view_of(list);
  return {&kernels,           lattice.vectors(),  PointReader(points),    PointReader(points),
          view.point_periods, view.query_periods, {view.image_periods, 0}};
}

void RowsSink::measure_again(NeighborList& list, const PairGeometry& geometry, Team& team) {
  const detail::RowsView& view = view_of(list);
  if (view.distances == nullptr && view.vectors == nullptr) return;
  team.for_ranges(list.size(), [&](std::size_t begin, std::size_t end, Worker& worker) {
    for (auto i = static_cast<std::uint32_t>(begin); i < end; ++i) {
      const Arena::Scope scope(worker.scratch);
      const std::span row = list[i];
      const std::span columns(worker.scratch.take<std::uint32_t>(row.size()), row.size());
      std::ranges::transform(
          row, columns.begin(),
          [numbering = view.numbering](std::int32_t entry) { return numbering.index_of(entry); });
      const PairEvaluator evaluator(geometry, columns, view.images ? view.images[i] : nullptr,
                                    worker.scratch);
      std::iota(columns.begin(), columns.end(), 0);
      write_reals(view.distances ? view.distances[i] : nullptr,
                  view.vectors ? view.vectors[i] : nullptr, view.float32, row.size(),
                  *geometry.kernels, worker.scratch, [&](double* out, std::size_t ahead) {
                    evaluator.write_vectors(i, columns, {.vectors = out, .ahead = ahead});
                  });
    }
  });
}

}  // namespace nearcell
