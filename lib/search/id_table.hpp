// From a global id to the points that have it: an original and its ghosts.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <span>

#include "base/hash.hpp"
#include "parallel/team.hpp"

namespace nearcell {

/// A hash table of chains. The order within a chain depends on scheduling.
class IdTable {
 public:
  void build(std::span<const std::int64_t> ids, Team& team) {
    ids_ = ids.data();
    mask_ = std::bit_ceil(ids.size() + kRun) - 1;
    std::uint32_t* heads = heads_.reserve(mask_ + 1);
    std::uint32_t* next = next_.reserve(ids.size());
    team.for_ranges(mask_ + 1, [&](std::size_t begin, std::size_t end) {
      std::fill(heads + begin, heads + end, kEnd);
    });
    team.for_ranges(ids.size(), [&](std::size_t begin, std::size_t end) {
      for (auto i = static_cast<std::uint32_t>(begin); i < end; ++i)
        next[i] = std::atomic_ref(heads[place_of(ids[i])]).exchange(i, std::memory_order_relaxed);
    });
  }

  template <class Use>
  void for_each_with(std::int64_t id, const Use& use) const {
    for (std::uint32_t i = heads_[place_of(id)]; i != kEnd; i = next_[i]) {
      if (ids_[i] == id) use(i);
    }
  }

 private:
  static constexpr std::uint32_t kEnd = ~0U;
  static constexpr std::size_t kRun = 64;

  /// Ids that follow one another, as those of a molecule do, stay together.
  [[nodiscard]] std::size_t place_of(std::int64_t id) const {
    const auto bits = static_cast<std::uint64_t>(id);
    return (scramble(bits / kRun) + bits) & mask_;
  }

  const std::int64_t* ids_ = nullptr;
  std::size_t mask_ = 0;
  Buffer<std::uint32_t> heads_;
  Buffer<std::uint32_t> next_;
};

}  // namespace nearcell
