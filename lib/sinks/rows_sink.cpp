#include "sinks/rows_sink.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/pool.hpp"

namespace nearcell {

struct NeighborList::Storage {
  Pool entries;
  // By row, in the caller's order.
  Buffer<std::span<std::int32_t>> rows;
  Buffer<std::uint32_t*> images;
  Buffer<double*> distances;
  Buffer<Vec3*> vectors;
  // What decodes an image into a shift.
  Buffer<Periods> image_periods;
  Buffer<Periods> point_periods;
  Buffer<Periods> query_periods;
};

RowsSink::RowsSink(NeighborList& list, const Outputs& outputs, bool keeps_images)
    : list_(list), outputs_(outputs), needs_images_(keeps_images || outputs.shifts) {
  list_.view_.show({});
  list_.storage_.create_once();
}

Demand RowsSink::demand(const Scene& scene) const {
  const double images = needs_images_ && scene.lattice().is_periodic() ? 1 : 0;
  const double distances = outputs_.distances ? 1 : 0;
  const double vectors = outputs_.vectors ? 1 : 0;
  return {.indices = true,
          .images = outputs_.any() || needs_images_,
          .bytes_per_row = 16 + 20 * images + 8 * distances + 8 * vectors,
          .bytes_per_entry = 4 + 4 * images + 8 * distances + 24 * vectors};
}

void RowsSink::begin(const Scene& scene, Team& team) {
  scene_ = &scene;
  keeps_images_ = needs_images_ && scene.lattice().is_periodic();
  NeighborList::Storage& storage = *list_.storage_;
  const std::size_t rows = scene.rows();
  storage.entries.reset(team.size());
  storage.rows.reserve(rows);
  if (keeps_images_) storage.images.reserve(rows);
  if (outputs_.distances) storage.distances.reserve(rows);
  if (outputs_.vectors) storage.vectors.reserve(rows);
}

void RowsSink::take(const Hits& hits, Worker& worker) {
  NeighborList::Storage& storage = *list_.storage_;
  auto* indices = storage.entries.take<std::uint32_t>(hits.total, worker.id);
  // Stores retire in order, so one that missed the cache would hold up those of the kernel.
  auto* rows = storage.rows.data();
  for (std::size_t r = 0; r < hits.bits.rows; ++r) kernels::prefetch(rows + hits.rows[r]);
  scene_->kernels().expand_hits(hits.bits, numbered(hits, scene_->numbers(), worker.scratch),
                                indices);
  auto* next = reinterpret_cast<std::int32_t*>(indices);
  for (std::size_t r = 0; r < hits.bits.rows; next += hits.counts[r++]) {
    rows[hits.rows[r]] = {next, hits.counts[r]};
  }
  if (outputs_.any() || keeps_images_) take_outputs(hits, worker);
}

void RowsSink::take_outputs(const Hits& hits, Worker& worker) {
  NeighborList::Storage& storage = *list_.storage_;
  const auto take_for_rows = [&]<class T>(Buffer<T*>& table) {
    T* values = storage.entries.take<T>(hits.total, worker.id);
    for (std::size_t r = 0, first = 0; r < hits.bits.rows; first += hits.counts[r++]) {
      table[hits.rows[r]] = values + first;
    }
    return values;
  };
  if (keeps_images_)
    scene_->kernels().expand_hits(hits.bits, hits.images, take_for_rows(storage.images));
  if (!outputs_.distances && !outputs_.vectors) return;

  constexpr std::size_t kAhead = 256;
  auto* vectors = reinterpret_cast<double*>(
      outputs_.vectors ? take_for_rows(storage.vectors) : worker.scratch.take<Vec3>(hits.total));
  BlockEntries(scene_->ruler(), hits, worker.scratch)
      .place_all(nullptr, vectors, outputs_.vectors ? kAhead : 0);
  if (!outputs_.distances) return;
  scene_->kernels().measure_lengths(
      vectors, hits.total, {.distances = take_for_rows(storage.distances), .ahead = kAhead});
}

void RowsSink::finish(std::uint64_t entries, Team& team) {
  NeighborList::Storage& storage = *list_.storage_;
  storage.entries.settle();
  if (keeps_images_) keep_periods(team);
  NeighborList::View& view = list_.view_;
  view.rows = {storage.rows.data(), scene_->rows()};
  view.entries = entries;
  view.dimension = scene_->dimension();
  view.first_row = scene_->first_row();
  const auto end =
      static_cast<std::uint32_t>(scene_->numbers().first + scene_->ruler().points.size());
  view.numbering = {scene_->numbers().first, std::bit_ceil(end) - 1};
  view.has_shifts = outputs_.shifts;
  if (outputs_.distances) view.distances = storage.distances.data();
  if (outputs_.vectors) view.vectors = storage.vectors.data();
}

/// Copies what decodes the images, since the list outlives the scene.
void RowsSink::keep_periods(Team& team) {
  const auto keep = [&](const Periods* periods, std::size_t size, Buffer<Periods>& buffer) {
    return team.copy(std::span(periods, size), buffer).data();
  };
  NeighborList::Storage& storage = *list_.storage_;
  const Ruler& ruler = scene_->ruler();
  const Periods* of_images =
      keep(ruler.image_periods, scene_->images().images().size(), storage.image_periods);
  const Periods* of_points = keep(ruler.point_periods, ruler.points.size(), storage.point_periods);
  const Periods* of_queries = scene_->has_separate_queries()
                                  ? keep(ruler.query_periods, scene_->rows(), storage.query_periods)
                                  : of_points + scene_->first_row();
  NeighborList::View& view = list_.view_;
  view.images = storage.images.data();
  view.image_periods = of_images;
  view.point_periods = of_points;
  view.query_periods = of_queries;
}

Periods* RowsSink::point_periods(NeighborList& list) {
  return list.view_.images != nullptr ? list.storage_->point_periods.data() : nullptr;
}

Ruler RowsSink::ruler(const NeighborList& list, const Points& points, const Lattice& lattice,
                      const kernels::Kernels& kernels) {
  const NeighborList::View& view = list.view_;
  return {&kernels,           lattice.vectors(),  PointReader(points), PointReader(points),
          view.point_periods, view.query_periods, view.image_periods};
}

void RowsSink::measure_again(NeighborList& list, const Ruler& ruler, Team& team) {
  const NeighborList::View& view = list.view_;
  if (view.distances == nullptr && view.vectors == nullptr) return;
  const NeighborList::Storage& storage = *list.storage_;

  team.for_ranges(list.size(), [&](std::size_t begin, std::size_t end, Worker& worker) {
    for (std::size_t i = begin; i < end; ++i) {
      const Arena::Scope scope(worker.scratch);
      const std::span row = list[i];
      const std::span places(worker.scratch.take<std::uint32_t>(row.size()), row.size());
      std::ranges::transform(row, places.begin(), [numbering = view.numbering](std::int32_t entry) {
        return numbering.index_of(entry);
      });
      const EntryMeter meter(ruler, places, view.images ? view.images[i] : nullptr, worker.scratch);
      std::iota(places.begin(), places.end(), 0);
      meter.measure(static_cast<std::uint32_t>(i), places,
                    {.distances = view.distances ? storage.distances[i] : nullptr,
                     .vectors = view.vectors ? storage.vectors[i]->data() : nullptr,
                     .ahead = 256});
    }
  });
}

}  // namespace nearcell
