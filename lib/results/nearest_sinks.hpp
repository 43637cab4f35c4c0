// Stores the rows of a nearest search, or adds them up.
#pragma once

#include "nearcell/lists.hpp"
#include "results/digest.hpp"
#include "results/flat_arrays.hpp"

namespace nearcell {

class NearestListSink final : public NearestSink {
 public:
  /// Empties `list`. The options must last until finish().
  NearestListSink(NearestList& list, std::int64_t k, const SearchOptions& options)
      : list_(list, options, static_cast<std::size_t>(k)) {}

  [[nodiscard]] Requirements requirements(const ListShape& shape) const override {
    return {.bytes_per_entry = list_.bytes_per_entry(shape.dimension)};
  }
  void begin(const ListShape& shape, Team& team) override;
  void expect(std::uint32_t row) const override;
  void take(const NearestRow& row, Worker& worker) override;
  void finish() override;

  /// For one of several searches into a list that has begun.
  [[nodiscard]] NearestListSink from_row(std::size_t first_row) const;

 private:
  template <class Real>
  void write(const NearestRow& row) const;

  FlatArrays list_;
  bool is_whole_ = true;
  std::size_t first_row_ = 0;  // Within the list.
  std::uint32_t first_number_ = 0;
};

/// Adds up over all the searches since open(), so that a list may come in pieces.
class NearestSummarySink final : public NearestSink {
 public:
  /// Zeroes `summary`.
  NearestSummarySink& open(NearestSummary& summary, std::int64_t k, const SearchOptions& options);

  /// The next search's rows go to `list` too.
  NearestSummarySink& beside(NearestSink& list) {
    list_ = &list;
    return *this;
  }

  [[nodiscard]] Requirements requirements(const ListShape& shape) const override {
    return list_ != nullptr ? list_->requirements(shape) : Requirements();
  }
  void begin(const ListShape& shape, Team& team) override;
  void expect(std::uint32_t row) const override {
    if (list_ != nullptr) list_->expect(row);
  }
  void take(const NearestRow& row, Worker& worker) override;
  void finish() override;

 private:
  NearestSummary* summary_ = nullptr;
  NearestSink* list_ = nullptr;
  std::size_t k_ = 1;
  bool digests_shifts_ = false;
  ListShape shape_{};
  std::size_t rows_ = 0;
  Totals totals_;
  PerWorker<Totals> by_worker_;
};

}  // namespace nearcell
