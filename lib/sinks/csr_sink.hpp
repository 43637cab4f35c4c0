// Stores compressed sparse rows in the caller's order.
//
// A row's place is known only once all rows are counted. Until then the hits wait as bits and
// shared candidates, a fraction of their final size, and then each row is written once, straight to
// its place.
#pragma once

#include <atomic>

#include "nearcell/lists.hpp"
#include "search/sink.hpp"
#include "sinks/outputs.hpp"

namespace nearcell {

struct WaitingHits;

class CsrSink final : public Sink {
 public:
  /// Empties `list`, which stays empty until the search has finished.
  CsrSink(CsrList& list, const Outputs& outputs);

  [[nodiscard]] Demand demand(const Scene& scene) const override;
  void begin(const Scene& scene, Team& team) override;
  void take(const Hits& hits, Worker& worker) override;
  void finish(std::uint64_t entries, Team& team) override;

 private:
  void set_aside(const Hits& hits, Worker& worker);
  void sum_offsets(Team& team);
  void write_chain(const WaitingHits* waiting, Worker& worker);
  void write_outputs_of(const Hits& hits, Worker& worker);

  CsrList& list_;
  Outputs outputs_;
  const Scene* scene_ = nullptr;
  std::size_t rows_per_chain_ = 0;
  std::atomic<std::size_t> chains_ = 0;
};

}  // namespace nearcell
