// Writes compressed sparse rows in the caller's order, from one search or from many.
//
// A row's offset is known only once all rows are counted. Until then the hits are kept, and then
// each row is written once, straight to where it belongs.
#pragma once

#include <functional>

#include "nearcell/lists.hpp"
#include "results/flat_arrays.hpp"
#include "results/kept_hits.hpp"

namespace nearcell {

/// Keeps its scratch from one list to the next.
class CsrWriter final : public Sink {
 public:
  /// Empties `list`. The options must last until finish().
  CsrWriter& open(CsrList& list, const SearchOptions& options);

  /// After open(), for a search without outputs: fills each row up to a multiple of `multiple`
  /// entries. It asks for the `index` to fill with once the search has ended.
  void pad_rows(std::size_t multiple, std::function<std::uint32_t()> index);

  [[nodiscard]] Requirements requirements(const ListShape& shape) const override;
  void begin(const SinkContext& context, Team& team) override;
  void take(const Hits& hits, Worker& worker) override { take(hits, kept_.context, worker); }
  void finish(std::uint64_t entries, Team& team) override;

  // In place of a search. The options must be those of `list`.
  void copy(const NeighborList& list, Team& team);
  /// From the hits that it was made of, which are measured anew.
  void write(const NeighborList& list, const KeptHits& kept, Team& team);

  /// The sink for one system of a batch, in a list that has begun.
  class SystemSink final : public Sink {
   public:
    /// `owner` is the list's worker that runs this search alone, or null if they all share it.
    SystemSink(CsrWriter& writer, std::size_t first_row, const Worker* owner)
        : writer_(writer), first_row_(first_row), owner_(owner) {}

    [[nodiscard]] Requirements requirements(const ListShape& shape) const override {
      return writer_.requirements(shape);
    }
    void begin(const SinkContext& context, Team& team) override;
    void take(const Hits& hits, Worker& worker) override {
      writer_.take(hits, *context_, owner_ != nullptr ? *owner_ : worker);
    }

   private:
    CsrWriter& writer_;
    std::size_t first_row_;
    const Worker* owner_;
    const SinkContext* context_ = nullptr;
  };

 private:
  void take(const Hits& hits, const SinkContext& context, const Worker& worker);
  void sum_offsets(Team& team);
  void copy_offsets(const NeighborList& list, Team& team);
  /// From the first row of a search on.
  [[nodiscard]] std::int64_t* offsets_of(const SinkContext& context) const {
    return offsets_ + (context.shape.first_row - list_.view.first_row);
  }
  void write_entries(const KeptHits& kept, Team& team);
  void write_block(const KeptHits::Block& block, const Hits& hits, Worker& worker) const;

  FlatArrays list_;
  std::int64_t* offsets_ = nullptr;
  bool has_outputs_ = false;

  std::size_t row_multiple_ = 1;
  std::function<std::uint32_t()> ask_padding_;
  std::uint32_t padding_ = 0;

  KeptHits kept_;
  Buffer<std::int64_t> range_totals_;
};

}  // namespace nearcell
