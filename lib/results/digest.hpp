// The hash of one row. A list's digest is the sum of these, so its parts can be added in any order.
// Users compare digests between releases and machines: the constants and the steps must never
// change.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "base/exact_sum.hpp"
#include "base/hash.hpp"
#include "nearcell/lists.hpp"

namespace nearcell {

class RowHash {
 public:
  explicit RowHash(std::uint64_t row) : state_(scramble(row + kGoldenStep)) {}

  /// A zero shift adds nothing, so in open space it does not matter whether a list has shifts.
  void add(std::uint64_t index, const Shift& shift = {}) {
    const auto wide = [](std::int32_t periods) {
      return static_cast<std::uint64_t>(std::int64_t{periods});
    };
    const std::uint64_t entry = index + 1 + wide(shift[0]) * 0xd1b54a32d192ed03 +
                                wide(shift[1]) * 0xaef17502108ef2d9 +
                                wide(shift[2]) * 0xdb4f0b9175ae2165;
    state_ = (std::rotl(state_, 29) + entry) * kGoldenStep;
  }

  [[nodiscard]] std::uint64_t value() const { return scramble(state_); }

 private:
  std::uint64_t state_;
};

/// What a summary adds up, in parts that can be added in any order.
struct Totals {
  std::uint64_t count = 0;
  std::uint64_t digest = 0;
  ExactSum distances;

  void add(const Totals& other) {
    count += other.count;
    digest += other.digest;
    distances.add(other.distances);
  }
};

/// The shift of entry k of row i, or zero if the list has none.
inline Shift shift_at(const NeighborList& list, std::size_t i, std::size_t k) {
  const RowShifts shifts = list.shifts(i);
  return k < shifts.size() ? shifts[k] : Shift{};
}

inline Shift shift_at(const detail::FlatList& list, std::size_t i, std::size_t k) {
  const detail::FlatView& flat = view_of(list);
  Shift shift{};
  std::copy_n(flat.at<std::int32_t>(detail::FlatView::kShifts, flat.start(i) + k),
              flat.entry_bytes[detail::FlatView::kShifts] / 4, shift.begin());
  return shift;
}

/// Of row i of a stored list, under the given name, with each entry called name_of(entry).
template <class List, class NameOf>
std::uint64_t hash_row(const List& list, std::size_t i, std::uint64_t name, const NameOf& name_of) {
  const auto row = list[i];
  RowHash hash(name);
  for (std::size_t k = 0; k < row.size() && row[k] >= 0; ++k)
    hash.add(static_cast<std::uint64_t>(name_of(row[k])), shift_at(list, i, k));
  return hash.value();
}

}  // namespace nearcell
