// How many entries a search may find.
#pragma once

#include <limits>
#include <optional>

#include "results/sink.hpp"

namespace nearcell {

class Budget {
 public:
  /// Counting this many entries takes a few seconds, and this many a moment.
  static constexpr double kQuickToCount = 0x1p33;
  static constexpr double kTrivialToCount = 0x1p27;

  /// For a result of `rows` rows and at most `max_entries` entries.
  Budget(const Settings& settings, const Requirements& requirements, std::size_t rows,
         double max_entries);

  /// An estimate need not be exact beyond this many entries, since it is refused without a count.
  [[nodiscard]] double hopeless() const;

  [[nodiscard]] bool allows(double entries) const {
    return entries <= entry_limit_ && bytes(entries) <= memory_limit_;
  }

  /// Throws LimitError unless `entries` are allowed. `qualifier` says how well that figure is
  /// known.
  void require(double entries, const char* qualifier) const;

  /// Decides on a search of about `estimate` entries. A close call is settled by count(a budget),
  /// which must search without storing.
  template <class Count>
  void admit(double estimate, const Count& count) const {
    if (estimate > kQuickToCount) return require(estimate, "about");
    if (allows(2 * estimate)) return;
    Budget for_counting = *this;
    for_counting.estimate_ = estimate;
    require(static_cast<double>(count(for_counting)), "about");
  }

 private:
  [[nodiscard]] double bytes(double entries) const {
    return fixed_bytes_ + entries * bytes_per_entry_;
  }

  double entry_limit_;
  double memory_limit_ = std::numeric_limits<double>::max();
  double fixed_bytes_;
  double bytes_per_entry_;
  /// While counting. A count runs on past the limits only while that is trivial, and is then
  /// refused with this.
  std::optional<double> estimate_;
};

}  // namespace nearcell
