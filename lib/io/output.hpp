// Output that appears whole or not at all.
#pragma once

#include <filesystem>
#include <fstream>
#include <span>
#include <string_view>

namespace nearcell::io {

/// A file being written. Every failure throws a FileError.
class OutputFile {
 public:
  /// Errors name it `shown`.
  OutputFile(const std::filesystem::path& path, std::filesystem::path shown);

  void write(std::string_view bytes);
  void rewind();
  void close();

 private:
  void check() const;

  std::filesystem::path shown_;
  std::ofstream stream_;
};

/// A file or a folder that is written beside its target, and takes its place only on commit().
class StagedOutput {
 public:
  /// For a folder, `members` lists all that it may hold. Throws FileError if the target exists,
  /// unless `replace` is set. A folder that holds anything else is never replaced.
  StagedOutput(const std::filesystem::path& target, bool replace,
               std::span<const std::string_view> members = {});
  StagedOutput(const StagedOutput&) = delete;
  StagedOutput& operator=(const StagedOutput&) = delete;
  ~StagedOutput();

  /// Opens the file itself, or a member of the folder.
  [[nodiscard]] OutputFile open(std::string_view member = {}) const;

  /// Its files must be closed.
  void commit();

 private:
  void check_target() const;

  std::filesystem::path shown_;
  std::filesystem::path target_;
  bool replace_;
  std::span<const std::string_view> members_;
  std::filesystem::path stage_;
};

}  // namespace nearcell::io
