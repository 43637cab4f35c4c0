// A batch is a loop over systems. Each worker searches small ones alone, with an engine of its own,
// and all share the few that are too large for that.
#pragma once

#include <memory>
#include <vector>

#include "api/engine.hpp"
#include "results/csr_writer.hpp"

namespace nearcell {

class BatchSearch {
 public:
  explicit BatchSearch(Engine& engine) : engine_(engine) {}

  void within(const Batch& batch, const Cutoff& cutoff, const SearchOptions& options,
              CsrWriter& writer);
  void nearest(const Batch& batch, std::int64_t k, const SearchOptions& options,
               NearestList& result);

 private:
  struct System {
    Engine& engine;
    const SearchInput& input;
    std::size_t first_row;
    const Worker* owner;  ///< The worker that searches it alone, or null if they all share it.
  };

  struct Tally {
    double entries = 0;
    double rows = 0;
  };

  /// Checks the batch, assembles the team, and returns the shape of the whole list.
  ListShape prepare(const Batch& batch, const SearchOptions& options);

  template <class Search>
  void for_each_system(const Batch& batch, const SearchOptions& options, const Search& search);

  template <class EntriesOf, class GoesOn>
  std::optional<double> add_up(const Batch& batch, const SearchOptions& options,
                               const EntriesOf& entries_of, const GoesOn& goes_on);

  Engine& engine_;
  std::vector<std::unique_ptr<Engine>> worker_engines_;
  PerWorker<Tally> unreported_;
};

}  // namespace nearcell
