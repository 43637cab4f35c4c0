// Hands each row to the host's visitor, and adds up what it asks for.
#pragma once

#include <span>

#include "base/exact_sum.hpp"
#include "nearcell/visitor.hpp"
#include "search/sink.hpp"

namespace nearcell {

class VisitorSink final : public Sink {
 public:
  /// Zeroes `sums` until the search has finished. `parts` is scratch.
  VisitorSink(const Visitor& visitor, bool shifts, std::span<double> sums, Buffer<ExactSum>& parts);

  [[nodiscard]] Demand demand(const Scene&) const override {
    return {.indices = true, .images = true};
  }
  void begin(const Scene& scene, Team& team) override;
  void take(const Hits& hits, Worker& worker) override;
  void finish(std::uint64_t entries, Team& team) override;

 private:
  [[nodiscard]] ExactSum* sums_of(std::size_t worker) const {
    return parts_.data() + worker * sums_.size();
  }

  const Visitor& visitor_;
  bool shifts_;
  std::span<double> sums_;
  Buffer<ExactSum>& parts_;
  const Scene* scene_ = nullptr;
};

}  // namespace nearcell
