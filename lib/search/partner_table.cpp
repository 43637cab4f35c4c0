#include "search/partner_table.hpp"

#include <numeric>

namespace nearcell {

Exclusions::Exclusions(std::span<const Pair> pairs)
    : table_(pairs.empty() ? nullptr : std::make_shared<const PartnerTable>(pairs)) {}

PartnerTable::PartnerTable(std::span<const Pair> pairs)
    : lowest_(pairs[0][0]), highest_(lowest_), pairs_(2 * pairs.size()) {
  for (const auto [a, b] : pairs) {
    lowest_ = std::min({lowest_, a, b});
    highest_ = std::max({highest_, a, b});
  }
  while (bucket_of(highest_) > 2 * pairs_.size()) ++shift_;

  // Each bucket is filled from its end, which leaves its start.
  starts_.resize(bucket_of(highest_) + 2);
  for (const Pair& pair : pairs) {
    for (const std::int64_t key : pair) ++starts_[bucket_of(key)];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (const auto [a, b] : pairs) {
    pairs_[--starts_[bucket_of(a)]] = {a, b};
    pairs_[--starts_[bucket_of(b)]] = {b, a};
  }
  for (std::size_t bucket = 0; shift_ > 0 && bucket + 1 < starts_.size(); ++bucket)
    std::sort(pairs_.data() + starts_[bucket], pairs_.data() + starts_[bucket + 1]);
}

}  // namespace nearcell
