// For the tests of files in the dialects of real programs.
#pragma once

#include <string>
#include <vector>

#include "base/message.hpp"
#include "command/command.hpp"

namespace nearcell::test {

class DialectTest : public CommandTest {
 protected:
  using Entries = std::vector<int>;

  /// Of each frame of a new file. The radius is 2 unless `options` has --cutoff.
  Entries entries(const std::string& name, const std::string& content,
                  const std::string& options = "") const {
    write(name, content);
    const char* radius = !options.contains("--cutoff") ? " -r 2 " : " ";
    Entries counts;
    for (const auto& frame : reports(message("within ", name, radius, options)))
      counts.push_back(frame["entries"]);
    return counts;
  }

  /// Expects one line with `cause` and `option`, and then these entries with that option.
  void expect_doubt(const std::string& name, const std::string& content, const std::string& cause,
                    const std::string& option, const Entries& expected) const {
    SCOPED_TRACE(content);
    expect_broken(name, content, cause);
    expect_failure("within -r 2 " + name, 1, option.substr(0, option.find(' ')));
    EXPECT_EQ(entries(name, content, option), expected);
  }

  /// For three points that have 4 entries in a cube of edge 10, and 2 in open space.
  void expect_cell_in_doubt(const std::string& name, const std::string& content,
                            const std::string& cause) const {
    expect_doubt(name, content, cause, "--cell 10,10,10", {4});
    expect_doubt(name, content, cause, "--periodic none", {2});
  }
};

}  // namespace nearcell::test
