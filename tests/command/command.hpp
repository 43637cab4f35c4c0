// Runs the nearcell command as a user would, in a folder of its own.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace nearcell::test {

class CommandTest : public ::testing::Test {
 protected:
  struct Outcome {
    int status;
    std::string out;
    std::string error;
  };

  CommandTest();
  ~CommandTest() override;

  /// `before` is shell code to run first.
  Outcome run(const std::string& arguments, const std::string& before = "") const;

  /// Expects success, and returns each line of the --json output.
  std::vector<nlohmann::json> reports(const std::string& arguments) const;
  nlohmann::json report(const std::string& arguments) const { return reports(arguments).at(0); }

  /// Expects this exit status, and one line on stderr that holds `text`.
  void expect_failure(const std::string& arguments, int status, const std::string& text,
                      const std::string& before = "") const;

  void write(const std::string& name, const std::string& content) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

 private:
  std::filesystem::path folder_;
};

}  // namespace nearcell::test
