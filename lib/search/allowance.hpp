// How many entries a search may find.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "search/sink.hpp"

namespace nearcell {

/// Counting this many entries takes a few seconds.
inline constexpr double kQuickToCount = 0x1p33;

/// As in Settings.
struct Limits {
  std::uint64_t memory;
  std::uint64_t entries;
  std::uint64_t earlier_entries = 0;  ///< Those that the same result has from other searches.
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
    return earlier_ + entries <= entry_limit_ && bytes(earlier_ + entries) <= memory_limit_;
  }

  /// Throws LimitError unless `entries` are allowed. `qualifier` says how well that figure is
  /// known.
  void require(double entries, const char* qualifier) const {
    if (!admits(entries)) refuse(earlier_ + entries, qualifier);
  }

 private:
  [[nodiscard]] double bytes(double entries) const {
    return fixed_bytes_ + entries * bytes_per_entry_;
  }
  [[noreturn]] void refuse(double entries, const char* qualifier) const;

  double entry_limit_ = std::numeric_limits<double>::max();
  double memory_limit_ = std::numeric_limits<double>::max();
  double earlier_ = 0;
  double fixed_bytes_ = 0;
  double bytes_per_entry_ = 0;
};

}  // namespace nearcell
