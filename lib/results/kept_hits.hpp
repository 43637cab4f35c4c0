// Hits that outlive their search, as bits and shared candidates. That is a fraction of the size of
// their entries, and all that it takes to write or measure those.
#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "base/pool.hpp"
#include "results/sink.hpp"

namespace nearcell {

/// Keeps the sites of hits that have a tile, and otherwise their indices.
class KeptHits final : public Sink {
 public:
  /// Its arrays follow it in memory.
  struct Block {
    Hits hits;
    const SinkContext* context;
    std::size_t bytes;
    const Block* next;  ///< In the same task.
  };

  void begin(const SinkContext& searched, Team& team) override;
  void take(const Hits& hits, Worker& worker) override { keep(hits, context, worker); }
  void finish(std::uint64_t, Team&) override { memory_.add_spare(); }

  /// For hits from another search than the one that began. Its context must last as long as they.
  void keep(const Hits& hits, const SinkContext& of_hits, const Worker& worker);

  /// A copy that lasts as long as the hits.
  template <class T>
  T* keep_array(const T* values, std::size_t size, const Worker& worker) {
    return std::uninitialized_copy_n(values, size, memory_.take<T>(size, worker.id)) - size;
  }

  /// Calls use(block, its hits, worker) for each block that has entries, and expect(block) a little
  /// earlier. Hits with sites get an evaluator, which has their `positions` if those are wanted.
  template <class Expect, class Use>
  void for_each(Team& team, bool positions, const Expect& expect, const Use& use) const {
    team.for_each(task_count_, [&](std::size_t k, Worker& worker) {
      for (const Block* block = tasks_[k]; block != nullptr;) {
        const Arena::Scope tile_scope(worker.scratch);
        const TileSites* kept = block->hits.tile;
        std::optional<PairEvaluator> evaluator;
        TileSites tile{};
        if (kept != nullptr) {
          tile = {*kept, &evaluator.emplace(block->context->geometry, *kept, worker.scratch,
                                            positions, block->context->shape.first_number)};
        }
        for (; block != nullptr && block->hits.tile == kept; block = block->next) {
          worker.stop.now();
          // Nothing that the coming blocks need is in a cache.
          if (const Block* after = block->next != nullptr ? block->next->next : nullptr) {
            expect(*after);
            for (std::size_t byte = 0; byte < after->bytes; byte += kCacheLine)
              kernels::prefetch(after, byte + 512);
          }
          const Arena::Scope scope(worker.scratch);
          Hits hits = block->hits;
          hits.tile = &tile;
          use(*block, hits, worker);
        }
      }
    });
    team.equalize_scratch();
  }

  /// A copy of the search's. Whoever measures the hits after that has ended must renew its
  /// geometry.
  SinkContext context{};

 private:
  struct OpenTask {
    Block* last = nullptr;
    std::size_t rows = 0;
  };

  std::size_t rows_per_task_ = 0;
  Pool memory_;
  Buffer<const Block*> tasks_;  // The first block of each.
  std::atomic<std::size_t> task_count_ = 0;
  PerWorker<OpenTask> open_tasks_;
};

}  // namespace nearcell
