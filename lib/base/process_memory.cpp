#include "base/process_memory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "base/control_groups.hpp"
#include "base/message.hpp"
#include "nearcell/errors.hpp"

namespace nearcell {

std::uint64_t machine_memory() {
  static const auto physical = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) *
                               static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  return std::min(physical, control_group_limits().memory);
}

std::uint64_t process_memory() {
  std::uint64_t least = machine_memory();
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) {
      least = std::min<std::uint64_t>(least, limit.rlim_cur);
    }
  }
  return least;
}

double peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024 * static_cast<double>(usage.ru_maxrss);
}

void require_scratch(double bytes, std::string_view purpose) {
  if (bytes <= kHarmlessBytes) return;
  const auto limit = static_cast<double>(process_memory());
  if (bytes <= limit) return;
  throw LimitError(message(purpose, " would take about ", byte_size(bytes),
                           ", and the process may use ", byte_size(limit),
                           "; is a length in the wrong unit, or k too large?"));
}

}  // namespace nearcell
