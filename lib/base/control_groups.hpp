// The limits that Linux control groups, of version 1 or 2, put on this process.
#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>

namespace nearcell {

struct ControlGroupLimits {
  std::uint64_t memory = std::numeric_limits<std::uint64_t>::max();  ///< In bytes.
  int cpus = std::numeric_limits<int>::max();  ///< The quota of CPU time, rounded up.
};

/// The tightest limits of the process's groups and those above them. `root` holds proc/ and sys/.
ControlGroupLimits read_control_groups(const std::filesystem::path& root);

/// As they were at the first call.
const ControlGroupLimits& control_group_limits();

}  // namespace nearcell
