#include "io/output.hpp"

#include <algorithm>
#include <cstdlib>

#include "io/file_error.hpp"

namespace nearcell::io {

namespace fs = std::filesystem;

OutputFile::OutputFile(const fs::path& path, fs::path shown)
    : shown_(std::move(shown)), stream_(path, std::ios::binary) {
  check();
}

void OutputFile::write(std::string_view bytes) {
  stream_.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  check();
}

void OutputFile::rewind() {
  stream_.seekp(0);
  check();
}

void OutputFile::close() {
  stream_.close();
  check();
}

void OutputFile::check() const {
  if (!stream_) throw FileError(shown_, message("cannot write: ", system_cause()));
}

StagedOutput::StagedOutput(const fs::path& target, bool replace,
                           std::span<const std::string_view> members)
    : shown_(target),
      target_(fs::weakly_canonical(fs::absolute(target))),
      replace_(replace),
      members_(members) {
  if (!target_.has_filename()) target_ = target_.parent_path();
  check_target();
  // In the target's own folder, so that it can be moved into place in one step.
  std::string stage = target_.parent_path() / ".nearcell-XXXXXX";
  if (mkdtemp(stage.data()) == nullptr)
    throw FileError(shown_, message("cannot write: ", system_cause()));
  stage_ = stage;
}

StagedOutput::~StagedOutput() {
  std::error_code ignored;
  fs::remove_all(stage_, ignored);
}

void StagedOutput::check_target() const {
  if (!fs::exists(target_)) return;
  if (members_.empty() ? !fs::is_regular_file(target_) : !fs::is_directory(target_)) {
    throw FileError(shown_,
                    members_.empty() ? "exists, and is not a file" : "exists, and is not a folder");
  }
  if (!members_.empty()) {
    for (const fs::directory_entry& entry : fs::directory_iterator(target_)) {
      const std::string name = entry.path().filename();
      if (std::ranges::count(members_, name) == 0 || entry.is_directory()) {
        throw FileError(shown_, message("holds ", excerpt(name),
                                        ", which is no part of a list; name a new folder"));
      }
    }
    if (fs::is_empty(target_)) return;
  }
  if (!replace_) throw FileError(shown_, "already exists; use --force to replace it");
}

OutputFile StagedOutput::open(std::string_view member) const {
  if (member.empty()) return {stage_ / "new", shown_};
  fs::create_directory(stage_ / "new");
  return {stage_ / "new" / member, shown_ / member};
}

void StagedOutput::commit() {
  check_target();
  // A rename replaces a file, but not a folder that holds anything.
  const bool set_aside = fs::is_directory(target_);
  if (set_aside) fs::rename(target_, stage_ / "old");
  std::error_code error;
  fs::rename(stage_ / "new", target_, error);
  if (!error) return;
  if (set_aside) fs::rename(stage_ / "old", target_);
  throw FileError(shown_, message("cannot write: ", error.message()));
}

}  // namespace nearcell::io
