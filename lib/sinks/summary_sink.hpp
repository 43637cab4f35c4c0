// Adds up a list without storing it.
#pragma once

#include "base/exact_sum.hpp"
#include "nearcell/lists.hpp"
#include "search/sink.hpp"
#include "sinks/outputs.hpp"

namespace nearcell {

class SummarySink final : public Sink {
 public:
  struct Part {
    std::uint64_t pairs = 0;
    std::uint64_t digest = 0;
    ExactSum distances;

    void add(const Part& other) {
      pairs += other.pairs;
      digest += other.digest;
      distances.add(other.distances);
    }
  };

  /// Zeroes `summary` until the search has finished. `parts` are left with what each worker added.
  /// With `digest_ids`, the digest calls rows and points by their ids.
  SummarySink(Summary& summary, bool digest_shifts, PerWorker<Part>& parts,
              bool digest_ids = false);

  [[nodiscard]] Demand demand(const Scene& scene) const override;
  void begin(const Scene& scene, Team& team) override;
  void take(const Hits& hits, Worker& worker) override;
  void finish(std::uint64_t entries, Team& team) override;

 private:
  std::uint64_t hash_rows(const Hits& hits, const BlockEntries& entries, Arena& scratch) const;
  void add_pairs(const Hits& hits, const BlockEntries& entries, Part& part, Arena& scratch) const;

  Summary& summary_;
  bool digest_shifts_;
  bool digest_ids_;
  PerWorker<Part>& parts_;
  const Scene* scene_ = nullptr;
};

}  // namespace nearcell
