// The hash of one row. A list's digest is the sum of these, so its parts can be added in any order.
// Users compare digests between releases and machines: the constants and the steps must never
// change.
#pragma once

#include <bit>
#include <cstdint>

#include "base/hash.hpp"
#include "nearcell/shift.hpp"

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

}  // namespace nearcell
