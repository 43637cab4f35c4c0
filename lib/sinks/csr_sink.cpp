#include "sinks/csr_sink.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "base/pool.hpp"

namespace nearcell {

/// Hits that wait for their place, followed in memory by their arrays. Each chain is one task.
struct WaitingHits {
  Hits hits;
  std::size_t bytes;
  const WaitingHits* next;
};

namespace {

struct OpenChain {
  WaitingHits* last = nullptr;
  std::size_t rows = 0;
};

}  // namespace

struct CsrList::Storage {
  Buffer<std::int64_t> offsets;
  Buffer<std::int32_t> indices;
  Buffer<std::int32_t> shifts;
  Buffer<double> distances;
  Buffer<double> vectors;

  Pool waiting;
  Buffer<const WaitingHits*> chains;
  PerWorker<OpenChain> open_chains;
  Buffer<std::int64_t> range_totals;
};

CsrList::CsrList() = default;
CsrList::~CsrList() = default;

CsrList::CsrList(CsrList&& other) noexcept { *this = std::move(other); }

CsrList& CsrList::operator=(CsrList&& other) noexcept {
  view_ = std::exchange(other.view_, {});
  storage_ = std::move(other.storage_);
  return *this;
}

CsrSink::CsrSink(CsrList& list, const Outputs& outputs) : list_(list), outputs_(outputs) {
  list_.view_ = {};
  if (!list_.storage_) list_.storage_ = std::make_unique<CsrList::Storage>();
}

Demand CsrSink::demand(const Scene& scene) const {
  return {.indices = true,
          .images = outputs_.any(),
          .bytes_per_row = 8,
          .bytes_per_entry = outputs_.flat_bytes(scene.dimension())};
}

void CsrSink::begin(const Scene& scene, Team& team) {
  scene_ = &scene;
  CsrList::Storage& storage = *list_.storage_;
  const std::size_t rows = scene.rows();
  rows_per_chain_ = team.share(rows, 16, 64);
  storage.offsets.reserve(rows + 1)[0] = 0;
  storage.waiting.reset(team.size());
  storage.chains.reserve(rows / rows_per_chain_ + static_cast<std::size_t>(team.size()));
  storage.open_chains.reset(team);
}

void CsrSink::take(const Hits& hits, Worker& worker) {
  std::int64_t* counts = list_.storage_->offsets.data() + 1;
  for (std::size_t r = 0; r < hits.bits.rows; ++r) kernels::prefetch(counts + hits.rows[r]);
  if (hits.total > 0) set_aside(hits, worker);
  for (std::size_t r = 0; r < hits.bits.rows; ++r) counts[hits.rows[r]] = hits.counts[r];
}

void CsrSink::set_aside(const Hits& hits, Worker& worker) {
  CsrList::Storage& storage = *list_.storage_;
  const std::size_t rows = hits.bits.rows;
  const std::size_t columns = hits.bits.columns;
  const std::size_t words = rows * hits.bits.words_per_row();
  const std::size_t bytes = sizeof(WaitingHits) + words * sizeof(std::uint64_t) +
                            (2 * rows + (outputs_.any() ? 2 : 1) * columns) * sizeof(std::uint32_t);
  auto* next = storage.waiting.take<std::byte>(bytes, worker.id);
  const auto keep = [&]<class T>(const T* values, std::size_t size) {
    const std::size_t length = size * sizeof(T);
    return static_cast<T*>(std::memcpy(std::exchange(next, next + length), values, length));
  };
  const WaitingHits header = {hits, bytes, nullptr};
  WaitingHits* waiting = keep(&header, 1);
  waiting->hits.rows = keep(hits.rows, rows);
  waiting->hits.counts = keep(hits.counts, rows);
  waiting->hits.bits.words = keep(hits.bits.words, words);
  waiting->hits.indices = keep(hits.indices, columns);
  if (outputs_.any()) waiting->hits.images = keep(hits.images, columns);

  OpenChain& chain = storage.open_chains[worker];
  (chain.last != nullptr ? chain.last->next : storage.chains[chains_++]) = waiting;
  chain = chain.rows + rows < rows_per_chain_ ? OpenChain{waiting, chain.rows + rows} : OpenChain{};
}

void CsrSink::finish(std::uint64_t entries, Team& team) {
  CsrList::Storage& storage = *list_.storage_;
  storage.waiting.settle();
  sum_offsets(team);

  const std::size_t width = scene_->dimension();
  const CsrList::View view = {
      .offsets = {storage.offsets.data(), scene_->rows() + 1},
      .indices = storage.indices.sized(entries),
      .shifts = storage.shifts.sized(outputs_.shifts ? entries * width : 0),
      .distances = storage.distances.sized(outputs_.distances ? entries : 0),
      .vectors = storage.vectors.sized(outputs_.vectors ? entries * width : 0),
      .dimension = width};
  team.for_each(chains_,
                [&](std::size_t k, Worker& worker) { write_chain(storage.chains[k], worker); });
  team.settle();
  list_.view_ = view;
}

/// Turns the counts of the rows into their running sum.
void CsrSink::sum_offsets(Team& team) {
  CsrList::Storage& storage = *list_.storage_;
  const std::span counts(storage.offsets.data() + 1, scene_->rows());
  const std::size_t step = team.share(counts.size(), 1, 2048);
  const std::size_t ranges = divide_up(counts.size(), step);
  const auto range = [&](std::size_t k) {
    return counts.subspan(k * step, std::min(step, counts.size() - k * step));
  };
  std::int64_t* starts = storage.range_totals.reserve(ranges + 1);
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

void CsrSink::write_chain(const WaitingHits* waiting, Worker& worker) {
  const CsrList::Storage& storage = *list_.storage_;
  auto* indices = reinterpret_cast<std::uint32_t*>(storage.indices.data());
  const std::int64_t* offsets = storage.offsets.data();
  std::array<std::span<std::uint32_t>, Hits::kMostRows + kernels::kPlacesAhead> places{};
  const auto list_places = [&](const Hits& hits, std::size_t count, std::size_t first) {
    for (std::size_t r = 0; r < std::min(count, hits.bits.rows); ++r) {
      places[first + r] = {indices + offsets[hits.rows[r]], hits.counts[r]};
    }
  };
  for (; waiting != nullptr; waiting = waiting->next) {
    const Hits& hits = waiting->hits;
    list_places(hits, Hits::kMostRows, 0);
    if (const WaitingHits* next = waiting->next) {
      list_places(next->hits, kernels::kPlacesAhead, hits.bits.rows);
      // Nothing that the coming blocks need is in a cache.
      if (const WaitingHits* after = next->next) {
        for (std::size_t r = 0; r < after->hits.bits.rows; ++r)
          kernels::prefetch(offsets + after->hits.rows[r]);
        for (std::size_t byte = 0; byte < after->bytes; byte += kCacheLine)
          kernels::prefetch(after, byte + 512);
      }
    }
    scene_->kernels().scatter_hits(hits.bits, hits.indices, places.data());
    if (outputs_.any()) write_outputs_of(hits, worker);
  }
}

void CsrSink::write_outputs_of(const Hits& hits, Worker& worker) {
  const CsrList::Storage& storage = *list_.storage_;
  const std::size_t width = scene_->dimension();
  measure_rows(
      *scene_, hits, worker.scratch, [&](std::size_t r, auto columns, const EntryMeter& meter) {
        const auto place = static_cast<std::size_t>(storage.offsets[hits.rows[r]]);
        const std::uint32_t next_row = hits.rows[std::min(r + 2, hits.bits.rows - 1)];
        meter.measure(hits.rows[r], columns,
                      {.shifts = outputs_.shifts ? &storage.shifts[place * width] : nullptr,
                       .distances = outputs_.distances ? &storage.distances[place] : nullptr,
                       .vectors = outputs_.vectors ? &storage.vectors[place * width] : nullptr,
                       .width = width,
                       .ahead = static_cast<std::size_t>(storage.offsets[next_row]) - place});
      });
}

}  // namespace nearcell
