// Sinks that add up a list while they store it, so that one search gives both.
#pragma once

#include <atomic>
#include <functional>

#include "search/nearest_sink.hpp"
#include "search/sink.hpp"

namespace nearcell::cli {

/// Takes a share from 0 to 1. Several threads may call it at once.
using ReportShare = std::function<void(double)>;

/// Counts what a search has found so far. Workers report in batches, so that they seldom meet.
class Tally {
 public:
  explicit Tally(const ReportShare& report) : report_(report) {}

  void begin(const Scene& scene, const Team& team) {
    all_rows_ = static_cast<double>(scene.rows());
    unreported_.reset(team);
  }

  void add(std::size_t rows, std::size_t entries, const Worker& worker) {
    Count& own = unreported_[worker];
    own = {own.rows + rows, own.entries + entries};
    if (own.rows + own.entries < kBatch) return;
    entries_ += own.entries;
    report_(static_cast<double>(rows_ += own.rows) / all_rows_);
    own = {};
  }

  /// Never more than the truth.
  [[nodiscard]] std::uint64_t entries() const { return entries_.load(std::memory_order_relaxed); }

 private:
  static constexpr std::size_t kBatch = 1 << 16;

  struct Count {
    std::uint64_t rows = 0;
    std::uint64_t entries = 0;
  };

  const ReportShare& report_;
  double all_rows_ = 0;
  PerWorker<Count> unreported_;
  std::atomic<std::uint64_t> rows_ = 0;
  std::atomic<std::uint64_t> entries_ = 0;
};

/// Gives up storing once the list has more than `most_entries`. The counts then tell how to cut it.
class JointSink final : public Sink {
 public:
  /// `counts` and `list` are both null for a summary alone.
  JointSink(Sink& summary, Sink* counts, Sink* list, std::uint64_t most_entries,
            const ReportShare& report)
      : summary_(summary),
        counts_(counts),
        list_(list),
        most_entries_(most_entries),
        tally_(report) {}

  [[nodiscard]] Demand demand(const Scene&) const override {
    return {.indices = true, .images = true};
  }

  void begin(const Scene& scene, Team& team) override {
    tally_.begin(scene, team);
    summary_.begin(scene, team);
    if (list_ == nullptr) return;
    counts_->begin(scene, team);
    list_->begin(scene, team);
  }

  void take(const Hits& hits, Worker& worker) override {
    tally_.add(hits.bits.rows, hits.total, worker);
    summary_.take(hits, worker);
    if (list_ == nullptr) return;
    counts_->take(hits, worker);
    if (tally_.entries() <= most_entries_) list_->take(hits, worker);
  }

  void finish(std::uint64_t entries, Team& team) override {
    summary_.finish(entries, team);
    if (list_ != nullptr) (entries <= most_entries_ ? list_ : counts_)->finish(entries, team);
  }

 private:
  Sink& summary_;
  Sink* counts_;
  Sink* list_;
  std::uint64_t most_entries_;
  Tally tally_;
};

class JointNearestSink final : public NearestSink {
 public:
  /// `list` is null for a summary alone.
  JointNearestSink(NearestSink& summary, NearestSink* list, const ReportShare& report)
      : summary_(summary), list_(list), tally_(report) {}

  [[nodiscard]] Demand demand(const Scene& scene) const override {
    return (list_ != nullptr ? *list_ : summary_).demand(scene);
  }

  void begin(const Scene& scene, Team& team) override {
    tally_.begin(scene, team);
    summary_.begin(scene, team);
    if (list_ != nullptr) list_->begin(scene, team);
  }

  void expect(std::span<const std::uint32_t> rows) const override {
    if (list_ != nullptr) list_->expect(rows);
  }

  void take(const NearestRow& row, Worker& worker) override {
    tally_.add(1, row.places.size(), worker);
    summary_.take(row, worker);
    if (list_ != nullptr) list_->take(row, worker);
  }

  void finish() override {
    summary_.finish();
    if (list_ != nullptr) list_->finish();
  }

 private:
  NearestSink& summary_;
  NearestSink* list_;
  Tally tally_;
};

}  // namespace nearcell::cli
