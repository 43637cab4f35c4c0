#include "sinks/summary_sink.hpp"

#include <algorithm>
#include <numeric>

#include "search/entries.hpp"
#include "sinks/digest.hpp"
#include "sinks/outputs.hpp"

namespace nearcell {

SummarySink::SummarySink(Summary& summary, bool digest_shifts, PerWorker<Part>& parts)
    : summary_(summary), digest_shifts_(digest_shifts), parts_(parts) {
  summary_ = {};
}

Demand SummarySink::demand(const Scene&) const { return {.indices = true, .images = true}; }

void SummarySink::begin(const Scene& scene, Team& team) {
  scene_ = &scene;
  parts_.reset(team);
}

void SummarySink::take(const Hits& hits, Worker& worker) {
  const Scene& scene = *scene_;
  const std::uint32_t* indices = expand(scene, hits, hits.indices, worker);
  const std::uint32_t* images = expand(scene, hits, hits.images, worker);
  auto* distances = worker.scratch.take<double>(hits.bits.columns);
  Part& part = parts_[worker];
  for (std::size_t r = 0; r < hits.bits.rows; ++r) {
    const std::uint32_t row = hits.rows[r];
    const std::size_t count = hits.counts[r];
    RowHash hash(row);
    if (digest_shifts_) {
      const RowGeometry geometry(scene, row);
      for (std::size_t k = 0; k < count; ++k)
        hash.add(indices[k], geometry.shift(indices[k], images[k]));
    } else {
      for (std::size_t k = 0; k < count; ++k) hash.add(indices[k]);
    }
    part.digest += hash.value();

    // Each pair belongs to the row that a half list would keep it in.
    std::size_t first = 0;
    if (!scene.has_separate_queries()) {
      first = static_cast<std::size_t>(std::lower_bound(indices, indices + count, row) - indices);
      while (first < count && indices[first] == row && images[first] < scene.images().home())
        ++first;
    }
    const std::span pairs(distances, count - first);
    write_outputs(scene, row, indices + first, images + first, pairs.size(),
                  {nullptr, distances, nullptr, 3});
    scene.kernels().square_roots(pairs);
    part.pairs += pairs.size();
    part.distances.add(std::accumulate(pairs.begin(), pairs.end(), 0.0));
    indices += count;
    images += count;
  }
}

void SummarySink::finish(std::uint64_t entries, Team&) {
  const Part total = parts_.merged([](Part& sum, const Part& part) {
    sum.pairs += part.pairs;
    sum.digest += part.digest;
    sum.distances.add(part.distances);
  });
  summary_ = {entries, total.pairs, total.distances.value(), total.digest};
}

}  // namespace nearcell
