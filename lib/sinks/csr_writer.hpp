// Writes compressed sparse rows in the caller's order, from one search or from many.
//
// A row's place is known only once all rows are counted. Until then the hits wait as bits and
// shared candidates, a fraction of their final size, and then each row is written once, straight to
// its place.
#pragma once

#include <atomic>

#include "base/pool.hpp"
#include "nearcell/lists.hpp"
#include "search/sink.hpp"
#include "sinks/outputs.hpp"

namespace nearcell {

/// Holds the scratch of that, and can write one list after another.
class CsrWriter {
 public:
  /// What the rows of one search share.
  struct Part {
    Ruler ruler;
    std::uint32_t first_row;  ///< In the list.
    PointNumbers numbers;
  };

  /// Empties `list`, which stays empty until finish().
  void open(CsrList& list, const Outputs& outputs);

  [[nodiscard]] Demand demand(std::size_t dimension) const;
  void begin(const ListShape& shape, Team& team);

  /// For a scene that will be gone before finish(), which copies what it needs.
  const Part& add_part(const Scene& scene, std::size_t first_row, const Worker& worker);

  /// `part` must last until finish().
  void take(const Hits& hits, const Part& part, const Worker& worker);
  void finish(Team& team);

  /// In place of all but open(), which must have the outputs of `list`.
  void copy(const NeighborList& list, Team& team);

 private:
  /// Hits that wait for their place, followed in memory by their arrays. Each chain is one task.
  struct Waiting {
    Hits hits;
    const Part* part;
    std::size_t bytes;
    const Waiting* next;
  };

  struct OpenChain {
    Waiting* last = nullptr;
    std::size_t rows = 0;
  };

  void set_aside(const Hits& hits, const Part& part, const Worker& worker);
  void sum_offsets(Team& team);
  CsrList::View make_room();
  void write_chain(const Waiting* waiting, const Team& team, Worker& worker);
  void write_measured(const Waiting& waiting, const std::uint32_t* numbers,
                      const std::span<std::uint32_t>* places, Worker& worker);

  CsrList* list_ = nullptr;
  Outputs outputs_;
  ListShape shape_{};
  std::size_t rows_per_chain_ = 0;
  Pool waiting_;
  Buffer<const Waiting*> chains_;
  std::atomic<std::size_t> chain_count_ = 0;
  PerWorker<OpenChain> open_chains_;
  Buffer<std::int64_t> range_totals_;
};

}  // namespace nearcell
