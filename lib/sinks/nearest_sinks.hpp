// Stores the rows of a nearest search, or adds them up.
#pragma once

#include "base/exact_sum.hpp"
#include "nearcell/nearest.hpp"
#include "search/nearest_sink.hpp"
#include "sinks/outputs.hpp"

namespace nearcell {

class NearestListSink final : public NearestSink {
 public:
  /// Empties `list`, which stays empty until the search has finished.
  NearestListSink(NearestList& list, std::size_t k, const Outputs& outputs);

  [[nodiscard]] Demand demand(const Scene& scene) const override;
  void begin(const Scene& scene, Team& team) override;
  void expect(std::span<const std::uint32_t> rows) const override;
  void take(const NearestRow& row, Worker& worker) override;
  void finish() override;

  // For a list that several searches fill.

  void make_room(const ListShape& shape);
  /// A sink for one of them, which neither makes room nor finishes the list.
  [[nodiscard]] NearestListSink part(std::size_t first_row) const;

 private:
  NearestList& list_;
  std::size_t k_;
  Outputs outputs_;
  NearestList::View view_;
  bool is_part_ = false;
  PointNumbers list_row_of_;
  PointNumbers number_of_;
};

class NearestSummarySink final : public NearestSink {
 public:
  struct Part {
    std::uint64_t entries = 0;
    std::uint64_t digest = 0;
    ExactSum kth_distances;
  };

  /// Zeroes `summary` until the search has finished. `parts` is scratch.
  NearestSummarySink(NearestSummary& summary, std::size_t k, bool digest_shifts,
                     PerWorker<Part>& parts);

  [[nodiscard]] Demand demand(const Scene&) const override { return {}; }
  void begin(const Scene& scene, Team& team) override;
  void expect(std::span<const std::uint32_t>) const override {}
  void take(const NearestRow& row, Worker& worker) override;
  void finish() override;

 private:
  NearestSummary& summary_;
  std::size_t k_;
  bool digest_shifts_;
  PerWorker<Part>& parts_;
  const Scene* scene_ = nullptr;
};

}  // namespace nearcell
