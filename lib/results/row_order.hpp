#pragma once

#include <cstddef>
#include <cstdint>

namespace nearcell {

/// The order of a row: by each point's key, and then by shift. A half list keeps the entries that
/// come after the row's own point.
class RowOrder {
 public:
  /// The key is the caller's index.
  RowOrder() = default;

  /// The key is a rank, such as that of the point's id. Among the first `plain_positions` sorted
  /// positions of the index, ranks and indices are known to ascend together.
  static RowOrder by_rank(const std::uint32_t* ranks, const std::uint32_t* points,
                          std::size_t plain_positions) {
    return {ranks, points, plain_positions};
  }

  /// For a sink that only adds up. The key is the sorted position, whose point `order` gives, and
  /// images need not follow one another. That is how a traversal finds them, so nothing is sorted.
  static RowOrder any(const std::uint32_t* order) { return {nullptr, order, 0}; }

  [[nodiscard]] bool is_by_index() const { return points_ == nullptr; }
  [[nodiscard]] bool is_by_rank() const { return ranks_ != nullptr; }
  [[nodiscard]] bool is_any() const { return !is_by_index() && !is_by_rank(); }

  /// The same order among the sorted positions under `end`, without look-ups if they are not
  /// needed.
  [[nodiscard]] RowOrder below(std::size_t end) const {
    return end <= plain_positions_ ? RowOrder() : *this;
  }

  /// Unless any order will do.
  [[nodiscard]] std::uint32_t key_of(std::uint32_t index) const {
    return ranks_ != nullptr ? ranks_[index] : index;
  }
  /// Unless it is by index.
  [[nodiscard]] std::uint32_t index_of(std::uint32_t key) const { return points_[key]; }

 private:
  RowOrder(const std::uint32_t* ranks, const std::uint32_t* points, std::size_t plain_positions)
      : ranks_(ranks), points_(points), plain_positions_(plain_positions) {}

  const std::uint32_t* ranks_ = nullptr;
  const std::uint32_t* points_ = nullptr;
  std::size_t plain_positions_ = 0;
};

}  // namespace nearcell
