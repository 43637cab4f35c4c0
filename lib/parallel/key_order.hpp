
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>

#include "parallel/counting_sort.hpp"

namespace nearcell {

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
    const Survey all = surveys_.merged(&Survey::add);

    was_sorted_ = !all.has_descent;
    for (std::uint64_t left = all.has_descent ? all.differing_bits : 0; left != 0;) {
      const int shift = std::countr_zero(left);
      left &= ~((kDigits - 1) << shift);
      std::uint32_t* next = spare_.reserve(size);
      const auto digit = [&](std::size_t k) {
        return ((static_cast<std::uint64_t>(keys[order[k]]) ^ kSign) >> shift) % kDigits;
      };
      counting_sort(
          size, kDigits, digit, [&](std::size_t k, std::size_t to) { next[to] = order[k]; },
          counters_, team);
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
  Buffer<std::uint32_t> counters_;
  PerWorker<Survey> surveys_;
  bool was_sorted_ = false;
};

}  // namespace nearcell
