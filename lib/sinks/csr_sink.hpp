// Sends a search to a CsrWriter, as the whole of a list or as a part of one.
#pragma once

#include "sinks/csr_writer.hpp"

namespace nearcell {

class CsrSink final : public Sink {
 public:
  /// Empties `list`, which stays empty until the search has finished.
  CsrSink(CsrWriter& writer, CsrList& list, const Outputs& outputs) : writer_(writer) {
    writer_.open(list, outputs);
  }

  [[nodiscard]] Demand demand(const Scene& scene) const override {
    return writer_.demand(scene.dimension());
  }

  void begin(const Scene& scene, Team& team) override {
    writer_.begin(ListShape::of(scene), team);
    part_ = {scene.ruler(), 0, scene.numbers()};
  }

  void take(const Hits& hits, Worker& worker) override { writer_.take(hits, part_, worker); }
  void finish(std::uint64_t, Team& team) override { writer_.finish(team); }

 private:
  CsrWriter& writer_;
  CsrWriter::Part part_{};
};

/// One system of a batch, in a list that has begun.
class CsrPartSink final : public Sink {
 public:
  /// `owner` is the list's worker that runs this search alone, or null if they all share it.
  CsrPartSink(CsrWriter& writer, std::size_t first_row, const Worker* owner)
      : writer_(writer), first_row_(first_row), owner_(owner) {}

  [[nodiscard]] Demand demand(const Scene& scene) const override {
    return writer_.demand(scene.dimension());
  }

  void begin(const Scene& scene, Team& team) override {
    part_ = &writer_.add_part(scene, first_row_, owner_ != nullptr ? *owner_ : team.leader());
  }

  void take(const Hits& hits, Worker& worker) override {
    writer_.take(hits, *part_, owner_ != nullptr ? *owner_ : worker);
  }

  void finish(std::uint64_t, Team&) override {}

 private:
  CsrWriter& writer_;
  std::size_t first_row_;
  const Worker* owner_;
  const CsrWriter::Part* part_ = nullptr;
};

}  // namespace nearcell
