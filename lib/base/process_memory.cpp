#include "base/process_memory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

#include "base/message.hpp"
#include "nearcell/errors.hpp"

namespace nearcell {

namespace {

/// The tightest limit in `file` of a control group and those above it.
std::uint64_t group_limit(const std::filesystem::path& root, std::filesystem::path group,
                          const char* file) {
  std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
  for (group = group.relative_path();; group = group.parent_path()) {
    if (std::uint64_t bytes = 0; std::ifstream(root / group / file) >> bytes) {
      least = std::min(least, bytes);
    }
    if (group.empty()) return least;
  }
}

std::uint64_t machine_share() {
  auto least = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) *
               static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  std::ifstream groups("/proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                           std::getline(groups, controllers, ':') &&
                                           std::getline(groups, group);) {
    if (controllers.empty()) {
      least = std::min(least, group_limit("/sys/fs/cgroup", group, "memory.max"));
    } else if (controllers == "memory") {
      least = std::min(least, group_limit("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
    }
  }
  return least;
}

}  // namespace

std::uint64_t machine_memory() {
  // Reading the files allocates, which a search at a steady size must not.
  static const std::uint64_t share = machine_share();
  return share;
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
