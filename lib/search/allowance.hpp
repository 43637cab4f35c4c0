// How many entries a search may find.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>

#include "search/sink.hpp"

namespace nearcell {

/// Counting this many entries takes a few seconds.
inline constexpr double kQuickToCount = 0x1p33;
/// And this many a moment, however awkward the search.
inline constexpr double kTrivialToCount = 0x1p27;

/// As in Settings.
struct Limits {
  std::uint64_t memory;
  std::uint64_t entries;
};

class Allowance {
 public:
  /// No limit.
  Allowance() = default;

  /// For a result of `rows` rows and at most `most_entries` entries.
  Allowance(const Limits& limits, const Demand& demand, std::size_t rows, double most_entries);

  /// The most that are allowed.
  [[nodiscard]] double entries() const;

  [[nodiscard]] bool admits(double entries) const {
    return entries <= entry_limit_ && bytes(entries) <= memory_limit_;
  }

  /// For a count that is to find the size: it may run on past the limits while that is trivial, and
  /// is then refused with the `estimate`.
  [[nodiscard]] Allowance for_counting(double estimate) const {
    Allowance counting = *this;
    counting.estimate_ = estimate;
    return counting;
  }

  /// Throws LimitError unless `entries` are allowed. `qualifier` says how well that figure is
  /// known.
  void require(double entries, const char* qualifier) const {
    if (admits(entries) || (estimate_ && entries <= kTrivialToCount)) return;
    if (estimate_ > entries) refuse(*estimate_, "about");
    refuse(entries, qualifier);
  }

 private:
  [[nodiscard]] double bytes(double entries) const {
    return fixed_bytes_ + entries * bytes_per_entry_;
  }
  [[noreturn]] void refuse(double entries, const char* qualifier) const;

  double entry_limit_ = std::numeric_limits<double>::max();
  double memory_limit_ = std::numeric_limits<double>::max();
  std::optional<double> estimate_;
  double fixed_bytes_ = 0;
  double bytes_per_entry_ = 0;
};

}  // namespace nearcell
