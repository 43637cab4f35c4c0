#include "sinks/summary_sink.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

#include "sinks/digest.hpp"

namespace nearcell {

SummarySink::SummarySink(Summary& summary, bool digest_shifts, PerWorker<Part>& parts,
                         bool digest_ids)
    : summary_(summary), digest_shifts_(digest_shifts), digest_ids_(digest_ids), parts_(parts) {
  summary_ = {};
}

Demand SummarySink::demand(const Scene&) const { return {.indices = true, .images = true}; }

void SummarySink::begin(const Scene& scene, Team& team) {
  scene_ = &scene;
  parts_.reset(team);
}

void SummarySink::take(const Hits& hits, Worker& worker) {
  const BlockEntries entries(scene_->ruler(), hits, worker.scratch);
  parts_[worker].digest += hash_rows(hits, entries, worker.scratch);
  add_pairs(hits, entries, parts_[worker], worker.scratch);
}

std::uint64_t SummarySink::hash_rows(const Hits& hits, const BlockEntries& entries,
                                     Arena& scratch) const {
  const Arena::Scope scope(scratch);
  auto* names = scratch.take<std::uint64_t>(hits.bits.columns);
  for (std::size_t k = 0; k < hits.bits.columns; ++k) {
    const std::uint32_t index = hits.indices[k];
    names[k] = digest_ids_ ? (*scene_->point_attributes().ids)[index] : scene_->numbers()(index);
  }
  const std::uint32_t* columns = entries.columns(0).data();
  const auto hash_with = [&](const auto& shift_of) {
    const auto start = [&](std::size_t r) {
      const std::uint32_t row = hits.rows[r];
      return RowHash(digest_ids_ ? (*scene_->query_attributes().ids)[row]
                                 : scene_->first_row() + row);
    };
    const auto add = [&](RowHash& hash, std::size_t e) {
      hash.add(names[columns[e]], shift_of(e));
    };
    // Each step of a hash waits for the one before, so several rows go side by side.
    constexpr std::size_t kAbreast = 4;
    std::uint64_t sum = 0;
    for (std::size_t first = 0; first < hits.bits.rows; first += kAbreast) {
      const auto row = [&](std::size_t k) { return std::min(first + k, hits.bits.rows - 1); };
      std::array hashes = {start(row(0)), start(row(1)), start(row(2)), start(row(3))};
      const std::array starts = {entries.start(row(0)), entries.start(row(1)),
                                 entries.start(row(2)), entries.start(row(3))};
      const std::size_t shared =
          *std::min_element(hits.counts + first, hits.counts + row(kAbreast - 1) + 1);
      for (std::size_t e = 0; e < shared; ++e) {
        for (std::size_t k = 0; k < kAbreast; ++k) add(hashes[k], starts[k] + e);
      }
      for (std::size_t k = 0; k < kAbreast && first + k < hits.bits.rows; ++k) {
        RowHash hash = hashes[k];
        for (std::size_t e = shared; e < hits.counts[first + k]; ++e) add(hash, starts[k] + e);
        sum += hash.value();
      }
    }
    return sum;
  };
  if (!digest_shifts_) return hash_with([](std::size_t) { return Shift{}; });
  auto* shifts = scratch.take<Shift>(hits.total);
  entries.place_all(shifts->data(), nullptr);
  return hash_with([shifts](std::size_t e) { return shifts[e]; });
}

/// Each pair belongs to the row that a half list would keep it in.
void SummarySink::add_pairs(const Hits& hits, const BlockEntries& entries, Part& part,
                            Arena& scratch) const {
  auto* vectors = scratch.take<Vec3>(hits.total);
  std::array<std::size_t, Hits::kMostRows + 1> starts{};
  for (std::size_t r = 0; r < hits.bits.rows; ++r) {
    std::span pairs = entries.columns(r);
    if (!scene_->has_separate_queries()) {
      const auto key = [&](std::uint32_t index, std::uint32_t image) {
        return std::uint64_t{scene_->keys().of(index)} << 32 | image;
      };
      const std::uint64_t own = key(scene_->own_points()(hits.rows[r]), scene_->images().home());
      // By halving, without a branch to mispredict.
      std::size_t before = 0;
      for (std::size_t step = std::bit_floor(pairs.size()); step > 0; step /= 2) {
        const std::size_t next = std::min(before + step, pairs.size());
        before =
            key(hits.indices[pairs[next - 1]], hits.images[pairs[next - 1]]) < own ? next : before;
      }
      pairs = pairs.subspan(before);
    }
    entries.meter().place(hits.rows[r], pairs, {.vectors = vectors[starts[r]].data()});
    starts[r + 1] = starts[r] + pairs.size();
  }
  const std::size_t count = starts[hits.bits.rows];
  auto* distances = scratch.take<double>(count);
  scene_->kernels().measure_lengths(vectors->data(), count, {.distances = distances});
  part.pairs += count;
  for (std::size_t r = 0; r < hits.bits.rows; ++r)
    part.distances.add(std::accumulate(distances + starts[r], distances + starts[r + 1], 0.0));
}

void SummarySink::finish(std::uint64_t entries, Team&) {
  const Part total = parts_.merged(std::mem_fn(&Part::add));
  summary_ = {entries, total.pairs, total.distances.value(), total.digest};
}

}  // namespace nearcell
