#include "base/process_memory.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <tuple>

#include "base/control_groups.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"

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

namespace {

/// How many more bytes the process may take. Nothing here allocates.
double free_memory() {
  std::array<char, 256> text{};
  if (const int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC); file >= 0) {
    std::ignore = read(file, text.data(), text.size() - 1);
    close(file);
  }
  std::array<double, 6> used{};
  char* next = text.data();
  for (double& bytes : used)
    bytes = static_cast<double>(std::strtol(next, &next, 10) * sysconf(_SC_PAGESIZE));
  const auto [mapped, resident, of_files, code, unused, data] = used;

  double least = static_cast<double>(machine_memory()) - (resident - of_files);
  // Swap counts for a host that raises the memory limit, unless a control group sets a lower one.
  if (struct sysinfo machine{};
      sysinfo(&machine) == 0 && machine_memory() >= machine.totalram * machine.mem_unit)
    least += static_cast<double>(machine.freeswap * machine.mem_unit);
  for (const auto& [resource, taken] : {std::pair(RLIMIT_AS, mapped), {RLIMIT_DATA, data}}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      least = std::min(least, static_cast<double>(limit.rlim_cur) - taken);
  }
  // Allocations too small to be checked need some too.
  return std::max(least - kHarmlessBytes, 0.0);
}

}  // namespace

std::size_t affordable_spare(std::size_t needed, std::size_t spare) {
  if (static_cast<double>(needed + spare) <= kHarmlessBytes) return spare;
  const double left = free_memory() - static_cast<double>(needed);
  return std::min(spare, static_cast<std::size_t>(std::max(left / 8, 0.0)));
}

void require_memory(std::string_view what, double bytes, std::optional<double> held) {
  if (bytes <= kHarmlessBytes || bytes <= held) return;
  const double allowed = held ? *held + free_memory() : static_cast<double>(process_memory());
  if (bytes > allowed)
    refuse(Limit::kMemory, message(what, " would take at least"), bytes, allowed);
}

double peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024 * static_cast<double>(usage.ru_maxrss);
}

}  // namespace nearcell
