// Hands each row to the host's visitor, and adds up what it asks for.
#pragma once

#include <span>

#include "base/exact_sum.hpp"
#include "nearcell/visitor.hpp"
#include "results/sink.hpp"

namespace nearcell {

class VisitorSink final : public Sink {
 public:
  /// Zeroes `sums` until the search has finished.
  VisitorSink& open(const Visitor& visitor, const SearchOptions& options, std::span<double> sums);

  [[nodiscard]] Requirements requirements(const ListShape&) const override {
    return {.indices = false, .sites = true, .evaluator = true};
  }
  void begin(const SinkContext& context, Team& team) override;
  void take(const Hits& hits, Worker& worker) override;
  void finish(std::uint64_t entries, Team& team) override;

 private:
  [[nodiscard]] ExactSum* sums_of(std::size_t worker) const {
    return by_worker_.data() + worker * sums_.size();
  }

  const Visitor* visitor_ = nullptr;
  bool shifts_ = false;
  std::span<double> sums_;
  Buffer<ExactSum> by_worker_;
  const SinkContext* context_ = nullptr;
};

}  // namespace nearcell
