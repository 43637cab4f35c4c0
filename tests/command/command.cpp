#include "command/command.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace nearcell::test {

CommandTest::CommandTest() {
  std::string name = std::filesystem::temp_directory_path() / "nearcell-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  folder_ = std::filesystem::path(name) / "work";
  std::filesystem::create_directory(folder_);
}

CommandTest::~CommandTest() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_.parent_path(), ignored);
}

CommandTest::Outcome CommandTest::run(const std::string& arguments,
                                      const std::string& before) const {
  return shell(before + " '" NEARCELL_COMMAND "' " + arguments);
}

CommandTest::Outcome CommandTest::shell(const std::string& code) const {
  const std::string line = "cd '" + folder_.string() + "' && " + code + " >../out 2>../error";
  const int status = std::system(line.c_str());
  return {WEXITSTATUS(status), read("../out"), read("../error")};
}

std::vector<nlohmann::json> CommandTest::reports(const std::string& arguments) const {
  const Outcome outcome = run(arguments + " --json");
  EXPECT_EQ(outcome.status, 0) << arguments;
  EXPECT_EQ(outcome.error, "");
  std::vector<nlohmann::json> parsed;
  std::istringstream lines(outcome.out);
  for (std::string line; std::getline(lines, line);) parsed.push_back(nlohmann::json::parse(line));
  return parsed;
}

void CommandTest::expect_failure(const std::string& arguments, int status, const std::string& text,
                                 const std::string& before) const {
  const Outcome outcome = run(arguments, before);
  EXPECT_EQ(outcome.status, status) << arguments;
  EXPECT_EQ(std::ranges::count(outcome.error, '\n'), 1) << outcome.error;
  EXPECT_NE(outcome.error.find(text), std::string::npos)
      << "no '" << text << "' in " << outcome.error;
}

nlohmann::json CommandTest::search(const std::string& name, const std::string& content,
                                   const std::string& options) const {
  write(name, content);
  return report("within " + name + " -r 2 --shifts " + options);
}

void CommandTest::expect_broken(const std::string& name, const std::string& content,
                                const std::string& text, const std::string& options) const {
  write(name, content);
  expect_failure("within " + name + " -r 2 " + options, 1, name + text);
}

std::string CommandTest::array_bytes(const std::string& name, const std::string& header) const {
  const std::string bytes = read(name);
  EXPECT_EQ(bytes.substr(0, 10), std::string("\x93NUMPY\1\0v\0", 10));
  EXPECT_EQ(bytes.substr(10, header.size()), header);
  return bytes.substr(128);
}

std::ptrdiff_t CommandTest::files() const {
  return std::distance(std::filesystem::directory_iterator(folder_), {});
}

void CommandTest::write(const std::string& name, const std::string& content) const {
  std::ofstream(folder_ / name, std::ios::binary) << content;
}

std::string CommandTest::read(const std::string& name) const {
  std::ostringstream content;
  content << std::ifstream(folder_ / name, std::ios::binary).rdbuf();
  return content.str();
}

}  // namespace nearcell::test
