// From a global id to the points that have it: an original and its ghosts.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <span>

#include "base/hash.hpp"
#include "kernels/kernels.hpp"
#include "parallel/team.hpp"

namespace nearcell {

/// A hash table of chains. The order within a chain depends on scheduling.
class IdTable {
 public:
  void build(std::span<const std::int64_t> ids, Team& team) {
    ids_ = ids.data();
    bits_ = static_cast<unsigned>(std::bit_width(ids.size() + ids.size() / 2));
    mask_ = (std::size_t{1} << bits_) - 1;
    std::uint32_t* heads = heads_.reserve(mask_ + 1);
    std::uint32_t* next = next_.reserve(ids.size());
    team.fill(std::span(heads, mask_ + 1), kEnd);
    span_ = ids.empty() ? 0 : span_of(ids[0]);
    std::atomic<bool> may_collide = false;
    team.for_ranges(ids.size(), [&](std::size_t begin, std::size_t end) {
      if (!std::all_of(&ids[begin], ids.data() + end,
                       [&](std::int64_t id) { return span_of(id) == span_; }))
        may_collide = true;
      for (auto i = static_cast<std::uint32_t>(begin); i < end; ++i) {
        const std::atomic_ref head(heads[slot_of(ids[i])]);
        next[i] = head.exchange(i, std::memory_order_relaxed) & kEnd;
        if (next[i] != kEnd) head.fetch_or(kHasMore, std::memory_order_relaxed);
      }
    });
    may_collide_ = may_collide;
  }

  void prefetch(std::int64_t id) const { kernels::prefetch(&heads_[slot_of(id)]); }

  template <class Use>
  void for_each_with(std::int64_t id, const Use& use) const {
    const std::uint32_t head = heads_[slot_of(id)];
    for (std::uint32_t i = head & kEnd; i != kEnd; i = head >= kHasMore ? next_[i] : kEnd) {
      if (may_collide_ ? ids_[i] == id : span_of(id) == span_) use(i);
    }
  }

 private:
  static constexpr std::uint32_t kEnd = ~0U >> 1;
  /// In the head of a chain of several, which spares the others a cache miss.
  static constexpr std::uint32_t kHasMore = ~kEnd;

  /// Ids in one span of the table's length stay together, and never share a slot.
  [[nodiscard]] std::uint64_t span_of(std::int64_t id) const {
    return static_cast<std::uint64_t>(id) >> bits_;
  }
  [[nodiscard]] std::size_t slot_of(std::int64_t id) const {
    return (scramble(span_of(id)) + static_cast<std::uint64_t>(id)) & mask_;
  }

  const std::int64_t* ids_ = nullptr;
  unsigned bits_ = 0;
  std::uint64_t span_ = 0;
  bool may_collide_ = true;
  std::size_t mask_ = 0;
  Buffer<std::uint32_t> heads_;
  Buffer<std::uint32_t> next_;
};

}  // namespace nearcell
