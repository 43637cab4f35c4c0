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

  /// Runs any shell code in the folder.
  Outcome shell(const std::string& code) const;

  /// `before` is shell code to run first.
  Outcome run(const std::string& arguments, const std::string& before = "") const;

  /// Expects success, and returns each line of the --json output.
  std::vector<nlohmann::json> reports(const std::string& arguments) const;
  nlohmann::json report(const std::string& arguments) const { return reports(arguments).at(0); }

  /// Expects this exit status, and one line on stderr that holds `text`.
  void expect_failure(const std::string& arguments, int status, const std::string& text,
                      const std::string& before = "") const;

  /// The summary of a search of radius 2 in a new file. Its digest covers the shifts.
  nlohmann::json search(const std::string& name, const std::string& content,
                        const std::string& options = "") const;

  /// Expects that search to fail, with `text` straight after the file's name.
  void expect_broken(const std::string& name, const std::string& content, const std::string& text,
                     const std::string& options = "") const;

  /// The values of an .npy file that the command wrote, whose header must start with `header`.
  template <class T>
  std::vector<T> array(const std::string& name, const std::string& header = "") const {
    const std::string bytes = array_bytes(name, header);
    std::vector<T> values(bytes.size() / sizeof(T));
    bytes.copy(reinterpret_cast<char*>(values.data()), bytes.size());
    return values;
  }

  /// How many are in the folder, hidden ones included.
  [[nodiscard]] std::ptrdiff_t files() const;

  void write(const std::string& name, const std::string& content) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

 private:
  [[nodiscard]] std::string array_bytes(const std::string& name, const std::string& header) const;

  std::filesystem::path folder_;
};

}  // namespace nearcell::test
