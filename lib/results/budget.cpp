#include "results/budget.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/process_memory.hpp"

namespace nearcell {

Budget::Budget(const Settings& settings, const Requirements& requirements, std::size_t rows,
               double max_entries)
    : entry_limit_(static_cast<double>(settings.entry_limit > 0 ? settings.entry_limit
                                                                : Settings().entry_limit)),
      fixed_bytes_(static_cast<double>(rows) * requirements.bytes_per_row),
      bytes_per_entry_(requirements.bytes_per_entry) {
  if (settings.memory_limit != 0) {
    memory_limit_ = static_cast<double>(settings.memory_limit);
  } else if (bytes(max_entries) > kHarmlessBytes) {
    memory_limit_ = static_cast<double>(process_memory());
  }
}

double Budget::hopeless() const {
  const double storable = bytes_per_entry_ > 0 ? memory_limit_ / bytes_per_entry_ : entry_limit_;
  return 2 * std::max(std::min(entry_limit_, storable), kQuickToCount);
}

void Budget::require(double entries, const char* qualifier) const {
  if (allows(entries) || (estimate_ && entries <= kTrivialToCount)) return;
  if (estimate_ > entries) std::tie(entries, qualifier) = std::pair(*estimate_, "about");
  if (entries > entry_limit_) {
    refuse(
        Limit::kEntries, message("the search would find ", qualifier), entries, entry_limit_,
        bytes_per_entry_ > 0 ? message(" entries (", byte_size(bytes(entries)), ")") : " entries");
  }
  refuse(Limit::kMemory, message("the result would take ", qualifier), bytes(entries),
         memory_limit_, entries > 0 ? message(" for ", rounded(entries), " entries") : "");
}

}  // namespace nearcell
