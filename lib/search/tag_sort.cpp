#include "search/tag_sort.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace nearcell {

const SortedTag* sort_tags(std::span<const std::uint32_t> tags, unsigned shift, std::size_t limit,
                           Arena& scratch, StopCheck& stop) {
  const std::size_t size = tags.size();
  // As few passes as keep the counters no more numerous than the keys.
  const auto bits = static_cast<unsigned>(std::bit_width((limit - 1) | 1));
  const unsigned widest = std::clamp(static_cast<unsigned>(std::bit_width(size)), 4U, 12U);
  const auto digit_bits = static_cast<unsigned>(divide_up(bits, divide_up(bits, widest)));
  const std::uint32_t digits = 1U << digit_bits;
  auto* starts = scratch.take<std::uint32_t>(digits);
  const auto pass = [=, &stop](const auto& key_at, unsigned lowest, SortedTag* out) {
    const auto digit = [=](SortedTag key) { return (key.tag >> lowest) & (digits - 1); };
    std::fill_n(starts, digits, 0);
    stop.for_each(size, [=](std::size_t k) { ++starts[digit(key_at(k))]; });
    std::exclusive_scan(starts, starts + digits, starts, 0U);
    stop.for_each(size, [=](std::size_t k) {
      const SortedTag key = key_at(k);
      out[starts[digit(key)]++] = key;
    });
  };

  auto* keys = scratch.take<SortedTag>(size);
  auto* other = scratch.take<SortedTag>(size);
  pass([tags](std::size_t k) { return SortedTag{tags[k], static_cast<std::uint32_t>(k)}; }, shift,
       keys);
  for (unsigned done = digit_bits; done < bits; done += digit_bits) {
    pass([keys](std::size_t k) { return keys[k]; }, shift + done, other);
    std::swap(keys, other);
  }
  return keys;
}

std::uint32_t* order_of(std::span<const std::uint32_t> keys, bool distinct, std::size_t limit,
                        const kernels::Kernels& kernels, Arena& scratch, StopCheck stop) {
  auto* slots = scratch.take<std::uint32_t>(keys.size());
  if (distinct && keys.size() <= kMaxRanked) {
    auto* ranks = scratch.take<std::int32_t>(keys.size());
    kernels.rank({reinterpret_cast<const std::int32_t*>(keys.data()), keys.size()}, ranks);
    for (std::uint32_t k = 0; k < keys.size(); ++k) slots[ranks[k]] = k;
  } else {
    const SortedTag* sorted = sort_tags(keys, 0, limit, scratch, stop);
    for (std::size_t k = 0; k < keys.size(); ++k) slots[k] = sorted[k].arrival;
  }
  return slots;
}

}  // namespace nearcell
