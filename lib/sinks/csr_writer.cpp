#include "sinks/csr_writer.hpp"
#include "base/process_memory.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace nearcell {

struct CsrList::Storage {
  Buffer<std::int64_t> offsets;
  Buffer<std::int32_t> indices;
  Buffer<std::int32_t> shifts;
  Buffer<double> distances;
  Buffer<double> vectors;
};

void CsrWriter::open(CsrList& list, const Outputs& outputs) {
  list_ = &list;
  outputs_ = outputs;
  list.view_.show({});
  list.storage_.create_once();
}

Demand CsrWriter::demand(std::size_t dimension) const {
  return {.indices = true,
          .images = outputs_.any(),
          .bytes_per_row = 8,
          .bytes_per_entry = outputs_.flat_bytes(dimension)};
}

void CsrWriter::begin(const ListShape& shape, Team& team) {
  shape_ = shape;
  rows_per_chain_ = team.share(shape.rows, 16, 64);
  list_->storage_->offsets.reserve(shape.rows + 1)[0] = 0;
  waiting_.reset(team.size());
  chains_.reserve(shape.rows / rows_per_chain_ + static_cast<std::size_t>(team.size()));
  chain_count_ = 0;
  open_chains_.reset(team);
}

const CsrWriter::Part& CsrWriter::add_part(const Scene& scene, std::size_t first_row,
                                           const Worker& worker) {
  const auto keep = [&]<class T>(const T* values, std::size_t size) {
    T* copy = waiting_.take<T>(size, worker.id);
    std::uninitialized_copy_n(values, size, copy);
    return copy;
  };
  Part part = {scene.ruler(), static_cast<std::uint32_t>(first_row), scene.numbers()};
  if (Ruler& ruler = part.ruler; outputs_.any() && ruler.point_periods != nullptr) {
    ruler.image_periods = keep(ruler.image_periods, scene.images().images().size());
    ruler.point_periods = keep(ruler.point_periods, scene.points().size());
    ruler.query_periods = scene.has_separate_queries() ? keep(ruler.query_periods, scene.rows())
                                                       : ruler.point_periods;
  }
  return *keep(&part, 1);
}

void CsrWriter::take(const Hits& hits, const Part& part, const Worker& worker) {
  std::int64_t* counts = list_->storage_->offsets.data() + 1 + part.first_row;
  for (std::size_t r = 0; r < hits.bits.rows; ++r) kernels::prefetch(counts + hits.rows[r]);
  if (hits.total > 0) set_aside(hits, part, worker);
  for (std::size_t r = 0; r < hits.bits.rows; ++r) counts[hits.rows[r]] = hits.counts[r];
}

void CsrWriter::set_aside(const Hits& hits, const Part& part, const Worker& worker) {
  const std::size_t rows = hits.bits.rows;
  const std::size_t columns = hits.bits.columns;
  const std::size_t words = rows * hits.bits.words_per_row();
  const std::size_t bytes = sizeof(Waiting) + words * sizeof(std::uint64_t) +
                            (2 * rows + (outputs_.any() ? 2 : 1) * columns) * sizeof(std::uint32_t);
  auto* next = waiting_.take<std::byte>(bytes, worker.id);
  const auto keep = [&]<class T>(const T* values, std::size_t size) {
    const std::size_t length = size * sizeof(T);
    return static_cast<T*>(std::memcpy(std::exchange(next, next + length), values, length));
  };
  const Waiting header = {hits, &part, bytes, nullptr};
  Waiting* waiting = keep(&header, 1);
  waiting->hits.rows = keep(hits.rows, rows);
  waiting->hits.counts = keep(hits.counts, rows);
  waiting->hits.bits.words = keep(hits.bits.words, words);
  waiting->hits.indices = keep(hits.indices, columns);
  if (outputs_.any()) waiting->hits.images = keep(hits.images, columns);

  OpenChain& chain = open_chains_[worker];
  (chain.last != nullptr ? chain.last->next : chains_[chain_count_++]) = waiting;
  chain = chain.rows + rows < rows_per_chain_ ? OpenChain{waiting, chain.rows + rows} : OpenChain{};
}

void CsrWriter::finish(Team& team) {
  waiting_.settle();
  sum_offsets(team);
  const CsrList::View view = make_room();
  team.for_each(chain_count_,
                [&](std::size_t k, Worker& worker) { write_chain(chains_[k], team, worker); });
  team.settle();
  list_->view_.show(view);
}

/// Turns the counts of the rows into their running sum.
void CsrWriter::sum_offsets(Team& team) {
  const std::span counts(list_->storage_->offsets.data() + 1, shape_.rows);
  const std::size_t step = team.share(counts.size(), 1, 2048);
  const std::size_t ranges = divide_up(counts.size(), step);
  const auto range = [&](std::size_t k) {
    return counts.subspan(k * step, std::min(step, counts.size() - k * step));
  };
  std::int64_t* starts = range_totals_.reserve(ranges + 1);
  starts[0] = 0;
  if (ranges > 1) {
    team.for_each(ranges, [&](std::size_t k, Worker&) {
      starts[k + 1] = std::reduce(range(k).begin(), range(k).end());
    });
    std::partial_sum(starts, starts + ranges, starts);
  }
  team.for_each(ranges, [&](std::size_t k, Worker&) {
    std::inclusive_scan(range(k).begin(), range(k).end(), range(k).begin(), std::plus(), starts[k]);
  });
}

CsrList::View CsrWriter::make_room() {
  CsrList::Storage& storage = *list_->storage_;
  const auto entries = static_cast<std::size_t>(storage.offsets[shape_.rows]);
  const std::size_t width = shape_.dimension;
  const auto held =
      static_cast<double>(storage.indices.capacity_bytes() + storage.shifts.capacity_bytes() +
                          storage.distances.capacity_bytes() + storage.vectors.capacity_bytes());
  require_free_memory(static_cast<double>(entries) * outputs_.flat_bytes(width) - held,
                      "the result", held);
  return {.offsets = {storage.offsets.data(), shape_.rows + 1},
          .indices = storage.indices.sized(entries),
          .shifts = storage.shifts.sized(outputs_.shifts ? entries * width : 0),
          .distances = storage.distances.sized(outputs_.distances ? entries : 0),
          .vectors = storage.vectors.sized(outputs_.vectors ? entries * width : 0),
          .dimension = width,
          .first_row = shape_.first_row};
}

void CsrWriter::write_chain(const Waiting* waiting, const Team& team, Worker& worker) {
  const CsrList::Storage& storage = *list_->storage_;
  auto* indices = reinterpret_cast<std::uint32_t*>(storage.indices.data());
  const auto offset_of = [offsets = storage.offsets.data()](const Waiting& of, std::size_t r) {
    return offsets + of.part->first_row + of.hits.rows[r];
  };
  std::array<std::span<std::uint32_t>, Hits::kMostRows + kernels::kPlacesAhead> places;
  places.fill({indices, 0});
  const auto list_places = [&](const Waiting& of, std::size_t count, std::size_t first) {
    for (std::size_t r = 0; r < std::min(count, of.hits.bits.rows); ++r)
      places[first + r] = {indices + *offset_of(of, r), of.hits.counts[r]};
  };
  for (; waiting != nullptr; waiting = waiting->next) {
    team.check_stop();
    const Hits& hits = waiting->hits;
    // Nothing that the coming blocks need is in a cache.
    if (const Waiting* after = waiting->next != nullptr ? waiting->next->next : nullptr) {
      for (std::size_t r = 0; r < after->hits.bits.rows; ++r) {
        kernels::prefetch(offset_of(*after, r));
        if (outputs_.any()) after->part->ruler.prefetch_row(after->hits.rows[r]);
      }
      for (std::size_t byte = 0; byte < after->bytes; byte += kCacheLine)
        kernels::prefetch(after, byte + 512);
    }
    const Arena::Scope scope(worker.scratch);
    const std::uint32_t* numbers = numbered(hits, waiting->part->numbers, worker.scratch);
    list_places(*waiting, Hits::kMostRows, 0);
    if (waiting->next != nullptr)
      list_places(*waiting->next, kernels::kPlacesAhead, hits.bits.rows);
    if (outputs_.any()) {
      write_measured(*waiting, numbers, places.data(), worker);
    } else {
      waiting->part->ruler.kernels->scatter_hits(hits.bits, numbers, places.data());
    }
  }
}

/// Writes the indices with the outputs, which pick out each entry anyway.
void CsrWriter::write_measured(const Waiting& waiting, const std::uint32_t* numbers,
                               const std::span<std::uint32_t>* places, Worker& worker) {
  Arena& scratch = worker.scratch;
  const CsrList::Storage& storage = *list_->storage_;
  const Hits& hits = waiting.hits;
  const std::size_t width = shape_.dimension;
  const Ruler& ruler = waiting.part->ruler;
  const bool needs_vectors = outputs_.distances || outputs_.vectors;
  const BlockEntries entries(ruler, hits, scratch, {needs_vectors, numbers});
  double* unkept =
      needs_vectors && !outputs_.vectors ? scratch.take<double>(width * hits.total) : nullptr;

  // Calls use(r, its place in the list, its vectors, how far on a row that comes soon is).
  const auto for_each_row = [&](const auto& use) {
    const auto place_of = [&](std::size_t r) {
      return static_cast<std::size_t>(reinterpret_cast<std::int32_t*>(places[r].data()) -
                                      storage.indices.data());
    };
    for (std::size_t r = 0; r < hits.bits.rows; ++r) {
      const std::size_t place = place_of(r);
      double* vectors = outputs_.vectors ? &storage.vectors[place * width]
                        : needs_vectors  ? unkept + width * entries.start(r)
                                         : nullptr;
      use(r, place, vectors, place_of(r + 4) - place);
    }
  };
  worker.stop.after(hits.total);
  for_each_row([&](std::size_t r, std::size_t place, double* vectors, std::size_t ahead) {
    entries.meter().place(hits.rows[r], entries.columns(r),
                          {.indices = &storage.indices[place],
                           .shifts = outputs_.shifts ? &storage.shifts[place * width] : nullptr,
                           .vectors = vectors,
                           .width = width,
                           .ahead = ahead});
  });
  if (!outputs_.distances) return;
  worker.stop.after(hits.total);
  for_each_row([&](std::size_t r, std::size_t place, const double* vectors, std::size_t ahead) {
    ruler.kernels->measure_lengths(
        vectors, hits.counts[r],
        {.distances = &storage.distances[place], .width = width, .ahead = ahead});
  });
}

void CsrWriter::copy(const NeighborList& list, Team& team) {
  shape_ = {list.size(), list.dimension(), list.first_row()};
  const CsrList::Storage& storage = *list_->storage_;
  std::int64_t* offsets = list_->storage_->offsets.reserve(list.size() + 1);
  offsets[0] = 0;
  team.for_ranges(list.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) offsets[i + 1] = std::ssize(list[i]);
  });
  sum_offsets(team);
  const CsrList::View view = make_room();
  team.for_ranges(list.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const auto place = static_cast<std::size_t>(offsets[i]);
      const auto copy_triples = [&, width = shape_.dimension](const auto& row, auto* flat) {
        for (std::size_t k = 0; k < row.size(); ++k) {
          const auto triple = row[k];
          for (std::size_t c = 0; c < 3; ++c) {
            if (c < width) flat[(place + k) * width + c] = triple[c];
          }
        }
      };
      kernels::prefetch(list[std::min(i + 4, end - 1)].data());
      std::ranges::copy(list[i], storage.indices.data() + place);
      if (outputs_.distances)
        std::ranges::copy(list.distances(i), storage.distances.data() + place);
      copy_triples(list.shifts(i), storage.shifts.data());
      copy_triples(list.vectors(i), storage.vectors.data());
    }
  });
  list_->view_.show(view);
}

}  // namespace nearcell
