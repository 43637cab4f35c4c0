// The table behind Exclusions: for an id or an index, those that it is excluded from.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "base/buffer.hpp"
#include "base/stop_check.hpp"
#include "kernels/kernels.hpp"
#include "nearcell/exclusions.hpp"

namespace nearcell {

/// Each pair in both directions, sorted. Keys may be sparse, so the way in is by even buckets of
/// their range; where they are dense, a bucket is one key.
class PartnerTable {
 public:
  using Pair = Exclusions::Pair;

  /// There must be pairs.
  PartnerTable(std::span<const Pair> pairs, StopCheck stop);

  [[nodiscard]] std::int64_t lowest() const { return lowest_; }
  [[nodiscard]] std::int64_t highest() const { return highest_; }

  void prefetch(std::int64_t key) const {
    kernels::prefetch(starts_.data(), bucket_of(key) * sizeof(std::size_t));
  }

  /// The pairs that start with `key`.
  [[nodiscard]] std::span<const Pair> pairs_of(std::int64_t key) const {
    if (key < lowest_ || key > highest_) return {};
    const std::size_t bucket = bucket_of(key);
    const std::span all(pairs_.data() + starts_[bucket], pairs_.data() + starts_[bucket + 1]);
    if (shift_ == 0) return all;
    const auto [first, last] =
        std::equal_range(all.begin(), all.end(), Pair{key, 0},
                         [](const Pair& a, const Pair& b) { return a[0] < b[0]; });
    return {first, last};
  }

 private:
  [[nodiscard]] std::size_t bucket_of(std::int64_t key) const {
    return (static_cast<std::uint64_t>(key) - static_cast<std::uint64_t>(lowest_)) >> shift_;
  }

  std::int64_t lowest_;
  std::int64_t highest_;
  unsigned shift_ = 0;
  Buffer<std::size_t> starts_;
  Buffer<Pair> pairs_;
};

}  // namespace nearcell
