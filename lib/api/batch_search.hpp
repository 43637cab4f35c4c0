// A batch is a loop over systems. Each worker searches small ones alone, with an engine of its own,
// and all share the few that are too large for that.
#pragma once

#include <memory>
#include <vector>

#include "api/engine.hpp"
#include "sinks/csr_writer.hpp"

namespace nearcell {

class BatchSearch {
 public:
  void within(Engine& engine, const Batch& batch, const Cutoff& cutoff,
              const WithinOptions& options, CsrWriter& writer, CsrList& result);
  void nearest(Engine& engine, const Batch& batch, std::int64_t k, const NearestOptions& options,
               NearestList& result);

 private:
  /// Checks the batch, assembles the team, and returns the number of rows.
  static std::size_t prepare(Engine& engine, const Batch& batch, const Input& whole);

  /// Calls search(engine, input, first row, owner) for each system. The owner is as in CsrPartSink.
  template <class Search>
  void for_each_system(Engine& engine, const Batch& batch, const Input& whole,
                       const Search& search);

  std::vector<std::unique_ptr<Engine>> engines_;  // By worker.
  struct Tally {
    double entries = 0;
    double rows = 0;
  };
  PerWorker<Tally> unreported_;
};

}  // namespace nearcell
