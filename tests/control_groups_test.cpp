// Reads the limits from imitations of /proc and /sys.
#include "base/control_groups.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <string>

namespace nearcell::test {
namespace {

namespace fs = std::filesystem;

class ControlGroups : public ::testing::Test {
 protected:
  ~ControlGroups() override { fs::remove_all(root_); }

  void join(const std::string& groups) const { write(root_ / "proc/self/cgroup", groups); }
  void set(const std::string& file, const std::string& value) const {
    write(root_ / "sys/fs/cgroup" / file, value);
  }
  void set_version_1_quota(const std::string& group, const std::string& quota) const {
    set("cpu/" + group + "/cpu.cfs_quota_us", quota);
    set("cpu/" + group + "/cpu.cfs_period_us", "100000");
  }
  [[nodiscard]] ControlGroupLimits limits() const { return read_control_groups(root_); }

 private:
  static void write(const fs::path& file, const std::string& text) {
    fs::create_directories(file.parent_path());
    std::ofstream(file) << text << '\n';
  }

  fs::path root_ = fs::temp_directory_path() / ("nearcell-groups-" + std::to_string(getpid()));
};

TEST_F(ControlGroups, NoneMeansNoLimit) {
  EXPECT_EQ(limits().cpus, ControlGroupLimits().cpus);
  join("1:cpu:/\n0::/");
  set("cpu.max", "max 100000");
  set("memory.max", "max");
  set_version_1_quota(".", "-1");
  EXPECT_EQ(limits().cpus, ControlGroupLimits().cpus);
  EXPECT_EQ(limits().memory, ControlGroupLimits().memory);
}

TEST_F(ControlGroups, Version2TakesTheTightestOfNestedGroups) {
  join("0::/pods/pod/app");
  set("pods/cpu.max", "800000 100000");
  set("pods/pod/cpu.max", "125000 50000");
  set("pods/pod/app/cpu.max", "max 100000");
  set("pods/other/cpu.max", "100000 100000");
  set("pods/memory.max", "5000");
  set("pods/pod/app/memory.max", "7000");
  EXPECT_EQ(limits().cpus, 3);
  EXPECT_EQ(limits().memory, 5000);
  set("cpu.max", "1000 100000");
  EXPECT_EQ(limits().cpus, 1);
}

TEST_F(ControlGroups, Version1HasAGroupForEachController) {
  join("5:cpuset:/other\n4:memory:/job\n2:cpuacct,cpu:/job/step\n0::/");
  set_version_1_quota("other", "100000");
  set_version_1_quota("job", "400000");
  set_version_1_quota("job/step", "-1");
  set("memory/job/memory.limit_in_bytes", "5000");
  EXPECT_EQ(limits().cpus, 4);
  EXPECT_EQ(limits().memory, 5000);
}

TEST_F(ControlGroups, AContainerMaySeeOnlyItsOwnSubtree) {
  set_version_1_quota(".", "400000");
  set_version_1_quota("service", "200000");
  join("2:cpu,cpuacct:/docker/f00d");
  EXPECT_EQ(limits().cpus, 4);
  join("2:cpu,cpuacct:/docker/f00d/service");
  EXPECT_EQ(limits().cpus, 2);
}

}  // namespace
}  // namespace nearcell::test
