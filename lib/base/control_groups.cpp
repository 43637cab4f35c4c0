#include "base/control_groups.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>
#include <vector>

namespace nearcell {

namespace {

namespace fs = std::filesystem;

/// The folders of a group and of those above it.
std::vector<fs::path> group_folders(const fs::path& mount, std::string group) {
  // A container may have only its own subtree mounted, while `group` starts from the host's root.
  for (std::error_code unreadable;
       !group.empty() && !fs::exists(mount.string() + group, unreadable);)
    group.erase(0, group.find('/', 1));
  std::vector<fs::path> folders = {mount};
  for (const fs::path& name : fs::path(group).relative_path())
    folders.push_back(folders.back() / name);
  return folders;
}

/// No limit is written as "max" in version 2, and as -1 or a huge number in version 1.
void apply_limits(const fs::path& folder, ControlGroupLimits& limits) {
  for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
    if (std::uint64_t bytes = 0; std::ifstream(folder / file) >> bytes)
      limits.memory = std::min(limits.memory, bytes);
  }
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0)
    limits.cpus = static_cast<int>(std::min<double>(limits.cpus, std::ceil(quota / period)));
}

}  // namespace

ControlGroupLimits read_control_groups(const fs::path& root) {
  ControlGroupLimits limits;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                           std::getline(groups, controllers, ':') &&
                                           std::getline(groups, group);) {
    // Version 2 names no controller. Version 1 has a folder for each, or a link if several share
    // one.
    for (const std::string controller : {"", "cpu", "memory"}) {
      if (("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
      for (const fs::path& folder : group_folders(root / "sys/fs/cgroup" / controller, group))
        apply_limits(folder, limits);
    }
  }
  return limits;
}

const ControlGroupLimits& control_group_limits() {
  // Reading the files allocates, which a search at a steady size must not.
  static const ControlGroupLimits limits = read_control_groups("/");
  return limits;
}

}  // namespace nearcell
