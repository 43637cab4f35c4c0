// Adds up a list without storing it.
#pragma once

#include "results/block_entries.hpp"
#include "results/digest.hpp"

namespace nearcell {

class SummarySink final : public Sink {
 public:
  /// Zeroes `summary`. If given, the digest calls points and rows by these ids.
  SummarySink& open(Summary& summary, const SearchOptions& options,
                    const std::int64_t* point_ids = nullptr, const std::int64_t* row_ids = nullptr);

  [[nodiscard]] Requirements requirements(const ListShape&) const override {
    return {.indices = false, .sites = true, .evaluator = true};
  }
  void begin(const SinkContext& context, Team& team) override;
  void take(const Hits& hits, Worker& worker) override;
  void finish(std::uint64_t entries, Team& team) override;

  /// Of the last search, with the pairs as the count, and before the distances were rounded.
  [[nodiscard]] Totals totals() const { return by_worker_.merged(&Totals::add); }

 private:
  [[nodiscard]] RowHash start_hash(std::uint32_t row) const;
  std::uint64_t hash_rows(const Hits& hits, const BlockEntries& entries, Arena& scratch) const;
  void add_pairs(const Hits& hits, BlockEntries& entries, Totals& totals, Arena& scratch) const;

  Summary* summary_ = nullptr;
  bool digests_shifts_ = false;
  const std::int64_t* point_ids_ = nullptr;
  const std::int64_t* row_ids_ = nullptr;
  const SinkContext* context_ = nullptr;
  PerWorker<Totals> by_worker_;
};

}  // namespace nearcell
