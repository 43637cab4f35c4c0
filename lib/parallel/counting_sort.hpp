// The parallel, stable counting sort.
//
// The items are cut into chunks. Each chunk counts its items by bucket, the counts become offsets,
// and each chunk then moves its items. No counter is shared, and the order does not depend on the
// number of chunks.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>

#include "parallel/team.hpp"

namespace nearcell {

/// Part `part` of `parts` even ranges of `size` items.
inline std::pair<std::size_t, std::size_t> even_range(std::size_t size, std::size_t part,
                                                      std::size_t parts) {
  return {size * part / parts, size * (part + 1) / parts};
}

/// The steps of one sort, for a caller that runs many sorts in the same parallel loops.
class CountingSort {
 public:
  static std::size_t counters_for(std::size_t buckets, std::size_t chunks) {
    return (chunks + 1) * (buckets + kCountersPerLine);
  }

  CountingSort() = default;
  CountingSort(std::uint32_t* counters, std::size_t buckets, std::size_t chunks)
      : counters_(counters), buckets_(buckets), chunks_(chunks) {}

  /// Step 1, for each chunk: zeros, to which the caller adds the chunk's items.
  [[nodiscard]] std::uint32_t* counts(std::size_t chunk) const {
    return std::fill_n(row(chunk), buckets_, 0) - buckets_;
  }

  /// Step 2, for as many stripes of the buckets as there are chunks: adds up the counts.
  void add_up(std::size_t stripe) const {
    const auto [first, last] = even_range(divide_up(buckets_, kCountersPerLine), stripe, chunks_);
    const std::size_t begin = first * kCountersPerLine;
    const std::size_t end = std::min(last * kCountersPerLine, buckets_);
    if (begin >= end) return;
    std::uint32_t* totals = starts();
    std::fill(totals + begin, totals + end, 0);
    for (std::size_t chunk = 0; chunk < chunks_; ++chunk) {
      std::uint32_t* counts = row(chunk);
      for (std::size_t b = begin; b < end; ++b) totals[b] += std::exchange(counts[b], totals[b]);
    }
  }

  /// Step 3: the size of each bucket, which the caller replaces with where it is to start.
  [[nodiscard]] std::uint32_t* starts() const { return row(chunks_); }

  /// Step 4, for each chunk: the position of its next item in each bucket.
  [[nodiscard]] std::uint32_t* cursors(std::size_t chunk) const {
    std::transform(row(chunk), row(chunk) + buckets_, starts(), row(chunk), std::plus());
    return row(chunk);
  }

 private:
  static constexpr std::size_t kCountersPerLine = kCacheLine / sizeof(std::uint32_t);

  [[nodiscard]] std::uint32_t* row(std::size_t r) const {
    return counters_ + r * (buckets_ + kCountersPerLine);
  }

  std::uint32_t* counters_ = nullptr;
  std::size_t buckets_ = 0;
  std::size_t chunks_ = 0;
};

/// Calls move(i, its sorted position) for each i under `size` whose bucket_of(i) is under
/// `buckets`. Returns where each bucket starts, and the end, in `counters`.
template <class BucketOf, class Move>
std::span<const std::uint32_t> counting_sort(std::size_t size, std::size_t buckets,
                                             const BucketOf& bucket_of, const Move& move,
                                             Buffer<std::uint32_t>& counters, Team& team) {
  const std::size_t chunks = divide_up(size + 1, team.task_size(size + 1, 1, 4096 + buckets));
  const CountingSort sort(counters.reserve(CountingSort::counters_for(buckets, chunks)), buckets,
                          chunks);
  const auto for_items = [&](std::size_t chunk, std::uint32_t* next, const auto& use) {
    for (auto [i, end] = even_range(size, chunk, chunks); i < end; ++i) {
      if (const std::size_t bucket = bucket_of(i); bucket < buckets) use(i, next[bucket]++);
    }
  };
  team.for_each(chunks, [&](std::size_t chunk, Worker&) {
    for_items(chunk, sort.counts(chunk), [](std::size_t, std::uint32_t) {});
  });
  team.for_each(chunks, [&](std::size_t stripe, Worker&) { sort.add_up(stripe); });
  sort.starts()[buckets] = 0;
  std::exclusive_scan(sort.starts(), sort.starts() + buckets + 1, sort.starts(), 0U);
  team.for_each(chunks,
                [&](std::size_t chunk, Worker&) { for_items(chunk, sort.cursors(chunk), move); });
  return {sort.starts(), buckets + 1};
}

/// Lists value_of(i) in `memory` for each i under `size` that is_kept(i).
template <class T, class IsKept, class ValueOf>
std::span<T> select(std::size_t size, const IsKept& is_kept, const ValueOf& value_of,
                    Buffer<T>& memory, Team& team) {
  T* kept = memory.reserve(size);
  Buffer<std::uint32_t> counters;
  const auto starts = counting_sort(
      size, 1, [&](std::size_t i) -> std::size_t { return is_kept(i) ? 0 : 1; },
      [&](std::size_t i, std::size_t position) { kept[position] = value_of(i); }, counters, team);
  return {kept, starts[1]};
}

}  // namespace nearcell
