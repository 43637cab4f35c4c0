// Parallel, stable sorts of anything by a small key, and so by a rank, a flag or an id.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "parallel/team.hpp"

namespace nearcell::mpi {

/// Calls place(i, position) for each i under `size` whose bucket_of(i) is under `buckets`. Returns
/// where each bucket starts, and the end.
template <class BucketOf, class Place>
std::vector<std::size_t> sort_into_buckets(std::size_t size, std::size_t buckets,
                                           const BucketOf& bucket_of, const Place& place,
                                           Team& team) {
  const std::size_t step = team.share(size, 1, 4096 + buckets);
  const std::size_t chunks = divide_up(size, step);
  const std::size_t width = buckets + kCacheLine;
  std::vector<std::size_t> counts(chunks * width);
  const auto pass = [&](const auto& use) {
    team.for_each(chunks, [&](std::size_t chunk, Worker&) {
      std::size_t* own = &counts[chunk * width];
      for (std::size_t i = chunk * step, end = std::min(size, i + step); i < end; ++i) {
        if (const std::size_t bucket = bucket_of(i); bucket < buckets) use(i, own[bucket]++);
      }
    });
  };
  pass([](std::size_t, std::size_t) {});
  std::vector<std::size_t> starts(buckets + 1);
  for (std::size_t bucket = 0, next = 0; bucket < buckets; starts[++bucket] = next) {
    for (std::size_t chunk = 0; chunk < chunks; ++chunk)
      next += std::exchange(counts[chunk * width + bucket], next);
  }
  pass(place);
  return starts;
}

/// Lists value_of(i) in `memory` for each i under `size` that is_kept(i).
template <class T, class IsKept, class ValueOf>
std::span<T> select(std::size_t size, const IsKept& is_kept, const ValueOf& value_of,
                    Buffer<T>& memory, Team& team) {
  T* kept = memory.reserve(size);
  const auto starts = sort_into_buckets(
      size, 1, [&](std::size_t i) -> std::size_t { return is_kept(i) ? 0 : 1; },
      [&](std::size_t i, std::size_t position) { kept[position] = value_of(i); }, team);
  return {kept, starts[1]};
}

/// The order of some 64-bit keys, by a radix sort over the bits in which they differ.
class KeyOrder {
 public:
  std::span<const std::uint32_t> of(std::span<const std::int64_t> keys, Team& team) {
    const std::size_t size = keys.size();
    std::uint32_t* order = order_.reserve(size);
    surveys_.reset(team);
    team.for_ranges(size, [&](std::size_t begin, std::size_t end, const Worker& worker) {
      std::iota(order + begin, order + end, static_cast<std::uint32_t>(begin));
      Survey survey;
      for (std::size_t i = std::max<std::size_t>(begin, 1); i < end; ++i)
        survey.add({static_cast<std::uint64_t>(keys[i] ^ keys[0]), keys[i] < keys[i - 1]});
      surveys_[worker].add(survey);
    });
    const Survey all = surveys_.merged([](Survey& sum, const Survey& part) { sum.add(part); });

    was_sorted_ = !all.has_descent;
    for (std::uint64_t left = all.has_descent ? all.differing_bits : 0; left != 0;) {
      const int shift = std::countr_zero(left);
      left &= ~((kDigits - 1) << shift);
      std::uint32_t* next = spare_.reserve(size);
      const auto digit = [&](std::size_t k) {
        return ((static_cast<std::uint64_t>(keys[order[k]]) ^ kSign) >> shift) % kDigits;
      };
      sort_into_buckets(
          size, kDigits, digit, [&](std::size_t k, std::size_t to) { next[to] = order[k]; }, team);
      std::swap(order_, spare_);
      order = next;
    }
    return {order, size};
  }

  /// Whether the last keys were in order already.
  [[nodiscard]] bool was_sorted() const { return was_sorted_; }

 private:
  static constexpr std::uint64_t kDigits = 1 << 11;
  static constexpr std::uint64_t kSign = std::uint64_t{1} << 63;

  struct Survey {
    std::uint64_t differing_bits = 0;
    bool has_descent = false;

    void add(const Survey& other) {
      differing_bits |= other.differing_bits;
      has_descent |= other.has_descent;
    }
  };

  Buffer<std::uint32_t> order_;
  Buffer<std::uint32_t> spare_;
  PerWorker<Survey> surveys_;
  bool was_sorted_ = false;
};

}  // namespace nearcell::mpi
