#include "search/allowance.hpp"

#include <algorithm>

#include "base/message.hpp"
#include "base/process_memory.hpp"
#include "nearcell/errors.hpp"

namespace nearcell {

Allowance::Allowance(const Limits& limits, const Demand& demand, std::size_t rows,
                     double most_entries)
    : entry_limit_(static_cast<double>(limits.entries)),

      fixed_bytes_(static_cast<double>(rows) * demand.bytes_per_row),
      bytes_per_entry_(demand.bytes_per_entry) {
  if (limits.memory != 0) {
    memory_limit_ = static_cast<double>(limits.memory);
  } else if (bytes(most_entries) > kHarmlessBytes) {
    memory_limit_ = static_cast<double>(process_memory());
  }
}

double Allowance::entries() const {
  if (bytes_per_entry_ == 0) return entry_limit_;
  return std::min(entry_limit_, (memory_limit_ - fixed_bytes_) / bytes_per_entry_);
}

void Allowance::refuse(double entries, const char* qualifier) const {
  const std::string found = message(qualifier, " ", rounded(entries), " entries");
  if (entries > entry_limit_) {
    const std::string size =
        bytes_per_entry_ > 0 ? message(" (", byte_size(bytes(entries)), ")") : "";
    throw LimitError(message("the search would find ", found, size, ", but the entry limit is ",
                             rounded(entry_limit_),
                             "; is a length in the wrong unit, or k too large?"));
  }
  throw LimitError(message("the result would take ", qualifier, " ", byte_size(bytes(entries)),
                           entries > 0 ? " for " + found : "", ", but the memory limit is ",
                           byte_size(memory_limit_)));
}

}  // namespace nearcell
