#pragma once

#include <algorithm>

#include "results/sink.hpp"

namespace nearcell::mpi {

/// A nearest search breaks ties by index, so it runs on a copy of the points in the order of their
/// ids. This passes its rows on under the rank's own numbers. Any table may be null.
class RenumberingSink final : public NearestSink {
 public:
  RenumberingSink(NearestSink& sink, const std::uint32_t* of_points,
                  const std::uint32_t* of_rows = nullptr)
      : sink_(sink), of_points_(of_points), of_rows_(of_rows) {}

  /// For rows that have k + 1 entries, since they were searched as separate queries.
  void drop_own_points(std::size_t k) { k_without_own_ = k; }

  [[nodiscard]] Requirements requirements(const ListShape& shape) const override {
    return k_without_own_ > 0 ? Requirements() : sink_.requirements(shape);
  }
  void begin(const ListShape& shape, Team& team) override { sink_.begin(shape, team); }
  void expect(std::uint32_t row) const override {
    sink_.expect(of_rows_ != nullptr ? of_rows_[row] : row);
  }
  void finish() override { sink_.finish(); }

  void take(const NearestRow& given, Worker& worker) override {
    NearestRow row = given;
    if (of_rows_ != nullptr) row.row = of_rows_[row.row];
    for (std::size_t k = 0; of_points_ != nullptr && k < row.slots.size(); ++k)
      row.indices[row.slots[k]] = of_points_[row.indices[row.slots[k]]];
    if (k_without_own_ > 0) {
      auto* others = worker.scratch.take<std::uint32_t>(row.slots.size());
      const auto is_own = [&](std::uint32_t slot) {
        return row.indices[slot] == row.row && is_zero(row.shift(slot));
      };
      const std::size_t count = std::ranges::remove_copy_if(row.slots, others, is_own).out - others;
      row.slots = {others, std::min(count, k_without_own_)};
    }
    sink_.take(row, worker);
  }

 private:
  NearestSink& sink_;
  const std::uint32_t* of_points_;
  const std::uint32_t* of_rows_;
  std::size_t k_without_own_ = 0;
};

}  // namespace nearcell::mpi
