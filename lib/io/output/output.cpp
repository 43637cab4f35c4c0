#include "io/output/output.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <set>
#include <thread>

#include "io/file_error.hpp"

namespace nearcell::io {

namespace fs = std::filesystem;

namespace {

/// The staging folders that exist. Holding the mutex keeps a signal from ending the process.
struct Stages {
  std::mutex mutex;
  std::set<fs::path> folders;
};

Stages& stages() {
  static auto* const all = new Stages;  // Never destroyed, as a signal may come during exit.
  return *all;
}

bool has_default_action(int signal) {
  struct sigaction action{};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL;
}

/// Those that would end the process now. So not those that it ignores, as nohup arranges.
sigset_t terminating_signals() {
  constexpr std::array kHarmless = {SIGCHLD, SIGCONT, SIGSTOP, SIGTSTP,
                                    SIGTTIN, SIGTTOU, SIGURG,  SIGWINCH};
  constexpr std::array kFaults = {SIGBUS, SIGFPE, SIGILL, SIGSEGV};  // These must not be blocked.
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  sigset_t signals;
  sigemptyset(&signals);
  for (int signal = 1; signal <= SIGRTMAX; ++signal) {
    if (has_default_action(signal) && sigismember(&blocked, signal) == 0)
      sigaddset(&signals, signal);
  }
  for (const int signal : kHarmless) sigdelset(&signals, signal);
  for (const int signal : kFaults) sigdelset(&signals, signal);
  return signals;
}

void deliver_to_this_thread(int signal) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(signal);
  pthread_sigmask(SIG_BLOCK, &only, nullptr);
}

/// A thread of its own, unlike a handler, may take locks, and acts at once whatever the others are
/// blocked in.
void wait_for_signal(sigset_t signals) {
  int received = 0;
  // An MPI library may since have taken a signal for its own use.
  while (sigwait(&signals, &received) == 0 && !has_default_action(received))
    deliver_to_this_thread(received);
  stages().mutex.lock();
  std::error_code ignored;
  for (const fs::path& folder : stages().folders) fs::remove_all(folder, ignored);
  deliver_to_this_thread(received);
  _exit(128 + received);  // No signal with the default action ends a container's first process.
}

std::FILE* open_in_place(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT, 0666);
  return descriptor < 0 ? nullptr : fdopen(descriptor, "wb");
}

}  // namespace

void discard_staged_output_on_signals() {
  // These then make a write fail like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
  const sigset_t signals = terminating_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread(wait_for_signal, signals).detach();
}

OutputFile::OutputFile(Handle file, fs::path shown)
    : shown_(std::move(shown)), file_(std::move(file)) {
  check(file_ != nullptr);
}

OutputFile::OutputFile(const fs::path& path, fs::path shown)
    : OutputFile(Handle(open_in_place(path), std::fclose), std::move(shown)) {}

OutputFile OutputFile::standard_output() {
  return {Handle(stdout, std::fflush), "standard output"};
}

void OutputFile::write(std::string_view bytes) {
  check(bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file_.get()) == 1);
}

void OutputFile::skip(std::uint64_t bytes) {
  check(fseeko(file_.get(), static_cast<off_t>(bytes), SEEK_CUR) == 0);
}

void OutputFile::rewind() { check(std::fseek(file_.get(), 0, SEEK_SET) == 0); }
void OutputFile::flush() { check(std::fflush(file_.get()) == 0); }
void OutputFile::close() { check(file_.get_deleter()(file_.release()) == 0); }

void OutputFile::check(bool succeeded) const {
  if (!succeeded) throw FileError(shown_, message("cannot write: ", system_cause()));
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
  const std::scoped_lock lock(stages().mutex);
  if (mkdtemp(stage.data()) == nullptr)
    throw FileError(shown_, message("cannot write: ", system_cause()));
  stage_ = stage;
  stages().folders.insert(stage_);
  std::error_code unknown;
  if (const fs::space_info space = fs::space(stage_, unknown); !unknown && space.capacity > 0)
    free_bytes_ = space.free;
}

StagedOutput::~StagedOutput() {
  const std::scoped_lock lock(stages().mutex);
  std::error_code ignored;
  fs::remove_all(stage_, ignored);
  stages().folders.erase(stage_);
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
    // Its shell would be left in a folder that no longer exists.
    if (fs::equivalent(target_, "."))
      throw FileError(shown_, "is the current folder; name a new one");
    if (fs::is_empty(target_)) return;
    if (!fs::exists(target_ / members_[0]))
      throw FileError(shown_,
                      message("lacks ", members_[0], ", so it is not a list; name a new folder"));
  }
  if (!replace_) throw FileError(shown_, "already exists; use --force to replace it");
}

OutputFile StagedOutput::open(std::string_view member) const {
  const std::scoped_lock lock(stages().mutex);
  if (member.empty()) return {stage_ / "new", shown_};
  fs::create_directory(stage_ / "new");
  return {stage_ / "new" / member, shown_ / member};
}

void StagedOutput::commit() {
  const std::scoped_lock lock(stages().mutex);
  check_target();
  if (struct stat old{}; stat(target_.c_str(), &old) == 0) {
    // Whoever could not read the earlier one must not read this. Only a member can keep its group.
    const bool same_group = chown(folder().c_str(), static_cast<uid_t>(-1), old.st_gid) == 0;
    fs::permissions(folder(), static_cast<fs::perms>(old.st_mode & (same_group ? 07777 : 07707)));
  }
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
