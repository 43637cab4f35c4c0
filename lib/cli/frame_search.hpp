// Searches one frame, and writes its list in pieces if it is too large to hold.
#pragma once

#include <functional>

#include "api/engine.hpp"
#include "cli/job.hpp"
#include "cli/joint_sinks.hpp"
#include "io/list_writer.hpp"
#include "sinks/csr_writer.hpp"
#include "sinks/nearest_sinks.hpp"
#include "sinks/summary_sink.hpp"

namespace nearcell::cli {

/// Holds the steps that write until it is their turn.
class Outbox {
 public:
  virtual void post(std::function<void()> step) = 0;
  /// Returns once all that was posted has run.
  virtual void flush() = 0;

 protected:
  ~Outbox() = default;
};

/// A frame and its list, which must stay as they are until the outbox is flushed.
struct Desk {
  explicit Desk(const SearchRequest& request) : job(request) {}

  Job job;
  CsrList list;
  NearestList nearest_list;
};

class FrameSearch {
 public:
  /// `budget` is the bytes that a list in memory may take. Without a writer, none is stored.
  FrameSearch(const Settings& settings, io::ListWriter* writer, std::uint64_t budget);

  /// Assembled for work on this many points.
  Team& team_for(std::size_t points);
  [[nodiscard]] const Runtime& runtime() const { return engine_.runtime; }

  Summary within(Desk& desk, Outbox& outbox, const ReportShare& report);
  NearestSummary nearest(Desk& desk, Outbox& outbox, const ReportShare& report);

 private:
  void write_pieces(Desk& desk, std::uint64_t most_entries, Outbox& outbox,
                    const ReportShare& report);
  void post(io::ListPiece piece, const Job& job, Outbox& outbox);
  [[nodiscard]] std::uint64_t entries_in_budget(const Job& job) const;
  [[nodiscard]] Settings shared_settings() const;

  Engine engine_;
  std::uint64_t entry_limit_;
  io::ListWriter* writer_;
  std::uint64_t budget_;
  CsrWriter csr_;
  NeighborCounts counts_;
  PerWorker<SummarySink::Part> summary_parts_;
  PerWorker<NearestSummarySink::Part> nearest_parts_;
};

io::ListFields fields_of(const SearchRequest& request);

}  // namespace nearcell::cli
