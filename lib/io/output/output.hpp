// Output that appears whole or not at all.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

namespace nearcell::io {

/// A file being written. Every failure throws a FileError.
class OutputFile {
 public:
  /// Errors name it `shown`. What it holds stays, since other processes may be writing it too.
  OutputFile(const std::filesystem::path& path, std::filesystem::path shown);
  static OutputFile standard_output();

  void write(std::string_view bytes);
  void skip(std::uint64_t bytes);
  void rewind();
  void flush();
  void close();

 private:
  using Handle = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  OutputFile(Handle file, std::filesystem::path shown);
  void check(bool succeeded) const;

  std::filesystem::path shown_;
  Handle file_;
};

/// A file or a folder that is written beside its target, and takes its place only on commit().
class StagedOutput {
 public:
  /// For a folder, `members` lists all that it may hold, and first one that it always has. Throws
  /// FileError if the target exists, unless `replace` is set. A folder that holds anything else is
  /// never replaced.
  StagedOutput(const std::filesystem::path& target, bool replace,
               std::span<const std::string_view> members = {});
  StagedOutput(const StagedOutput&) = delete;
  StagedOutput& operator=(const StagedOutput&) = delete;
  ~StagedOutput();

  /// Opens the file itself, or a member of the folder.
  [[nodiscard]] OutputFile open(std::string_view member = {}) const;

  /// Of a folder, where its members are until the commit.
  [[nodiscard]] std::filesystem::path folder() const { return stage_ / "new"; }

  /// On the target's disk at the start, or the largest number where the disk does not tell.
  [[nodiscard]] std::uint64_t free_bytes() const { return free_bytes_; }

  /// Its files must be closed.
  void commit();

 private:
  void check_target() const;

  std::filesystem::path shown_;
  std::filesystem::path target_;
  bool replace_;
  std::span<const std::string_view> members_;
  std::filesystem::path stage_;
  std::uint64_t free_bytes_ = UINT64_MAX;
};

/// From now on, a signal that ends the process first removes all staged output, unless it is a
/// crash. Call it before any thread starts.
void discard_staged_output_on_signals();

}  // namespace nearcell::io
