// Two sinks on one search, such as a list and its summary.
#pragma once

#include <algorithm>

#include "results/sink.hpp"

namespace nearcell {

/// Only the first may store anything.
class SinkPair final : public Sink {
 public:
  SinkPair(Sink& first, Sink& second) : sinks_{&first, &second} {}

  [[nodiscard]] Requirements requirements(const ListShape& shape) const override {
    const Requirements a = sinks_[0]->requirements(shape);
    const Requirements b = sinks_[1]->requirements(shape);
    return {a.indices || b.indices, a.images || b.images,      a.order || b.order,
            a.bytes_per_row,        a.bytes_per_entry,         a.rows_per_group,
            a.sites || b.sites,     a.evaluator || b.evaluator};
  }
  void begin(const SinkContext& context, Team& team) override {
    for (Sink* sink : sinks_) sink->begin(context, team);
  }
  void take(const Hits& hits, Worker& worker) override {
    for (Sink* sink : sinks_) sink->take(hits, worker);
  }
  void finish(std::uint64_t entries, Team& team) override {
    for (Sink* sink : sinks_) sink->finish(entries, team);
  }

 private:
  std::array<Sink*, 2> sinks_;
};

}  // namespace nearcell
