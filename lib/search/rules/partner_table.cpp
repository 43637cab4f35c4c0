#include "search/rules/partner_table.hpp"

namespace nearcell {

Exclusions::Exclusions(std::span<const Pair> pairs, const std::function<bool()>& should_stop)
    : table_(pairs.empty() ? nullptr
                           : std::make_shared<const PartnerTable>(pairs, StopCheck(should_stop))) {}

PartnerTable::PartnerTable(std::span<const Pair> pairs, StopCheck stop)
    : lowest_(pairs[0][0]), highest_(lowest_) {
  stop.for_each(pairs.size(), [&](std::size_t k) {
    lowest_ = std::min({lowest_, pairs[k][0], pairs[k][1]});
    highest_ = std::max({highest_, pairs[k][0], pairs[k][1]});
  });
  while (bucket_of(highest_) > 4 * pairs.size()) ++shift_;
  const std::size_t buckets = bucket_of(highest_) + 1;
  std::size_t* starts = starts_.reserve(buckets + 1);
  Pair* sorted = pairs_.reserve(2 * pairs.size());

  // Each bucket is filled from its end, which leaves its start.
  stop.for_each(buckets + 1, [&](std::size_t b) { starts[b] = 0; });
  stop.for_each(pairs.size(), [&](std::size_t k) {
    for (const std::int64_t key : pairs[k]) ++starts[bucket_of(key)];
  });
  stop.for_each(buckets, [&](std::size_t b) { starts[b + 1] += starts[b]; });
  stop.for_each(pairs.size(), [&](std::size_t k) {
    const auto [a, b] = pairs[k];
    sorted[--starts[bucket_of(a)]] = {a, b};
    sorted[--starts[bucket_of(b)]] = {b, a};
  });
  stop.for_each(shift_ > 0 ? buckets : 0, [&](std::size_t b) {
    std::sort(sorted + starts[b], sorted + starts[b + 1], [&](const Pair& x, const Pair& y) {
      stop.after(1);
      return x < y;
    });
  });
}

}  // namespace nearcell
