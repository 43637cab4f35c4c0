#include "io/input.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>

#include "io/file_error.hpp"

namespace nearcell::io {

namespace {
constexpr unsigned kBufferBytes = 32 << 10;  // zlib bypasses it for reads of twice as much.
}

Input::Input(const std::string& path) : name_(shown_name(path)), file_(nullptr, gzclose) {
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY);
  struct stat status {};
  if (descriptor < 0 || fstat(descriptor, &status) != 0) fail(system_cause());
  file_.reset(gzdopen(descriptor, "rb"));
  if (!file_) throw std::bad_alloc();
  if (S_ISDIR(status.st_mode)) fail("is a directory, not a file");
  if (S_ISREG(status.st_mode) && lseek(descriptor, 0, SEEK_CUR) == 0) stored_size_ = status.st_size;
  gzbuffer(file_.get(), kBufferBytes);
}

std::size_t Input::inflate(char* bytes, std::size_t size) {
  const std::size_t got = gzfread(bytes, 1, size, file_.get());
  int error = Z_OK;
  gzerror(file_.get(), &error);
  if (error == Z_ERRNO) fail(system_cause());
  if (error == Z_MEM_ERROR) throw std::bad_alloc();
  if (error != Z_OK)
    fail(message("the gzipped data is ", error == Z_BUF_ERROR ? "cut off" : "damaged"));
  return got;
}

std::size_t Input::read(char* bytes, std::size_t size) {
  const std::size_t kept = peeked_.copy(bytes, size, peeked_used_);
  peeked_used_ += kept;
  return kept == size ? size : kept + inflate(bytes + kept, size - kept);
}

std::string_view Input::peek(std::size_t size) {
  if (peeked_.size() - peeked_used_ < size) {
    peeked_.erase(0, std::exchange(peeked_used_, 0));
    const std::size_t kept = peeked_.size();
    peeked_.resize(size);
    peeked_.resize(kept + inflate(peeked_.data() + kept, size - kept));
  }
  return std::string_view(peeked_).substr(peeked_used_, size);
}

void Input::skip(std::uint64_t size) {
  const std::size_t kept = std::min<std::uint64_t>(size, peeked_.size() - peeked_used_);
  peeked_used_ += kept;
  if (size > kept && gzseek(file_.get(), static_cast<z_off_t>(size - kept), SEEK_CUR) < 0)
    fail(system_cause());
}

std::shared_ptr<Bytes> Input::take(std::uint64_t size) {
  const std::optional<std::uint64_t> present = remaining();
  if (present && *present < size) return nullptr;
  auto bytes = std::make_shared<Bytes>();
  for (std::size_t filled = 0; filled < size; filled = bytes->size()) {
    Bytes larger(present ? size : std::min<std::size_t>(size, 2 * filled + (1 << 20)));
    std::copy_n(bytes->data(), filled, larger.data());
    *bytes = std::move(larger);
    const std::size_t more = bytes->size() - filled;
    if (read(reinterpret_cast<char*>(bytes->data()) + filled, more) < more) return nullptr;
  }
  return bytes;
}

void Input::finish() {
  std::string ignored(2 * kBufferBytes, '\0');
  while (gzdirect(file_.get()) == 0 && read(ignored.data(), ignored.size()) > 0) continue;
}

std::optional<std::uint64_t> Input::remaining() const {
  const auto position = static_cast<std::uint64_t>(gztell(file_.get()));
  // A file that is still being written may have outgrown its size.
  if (stored_size_ == 0 || gzdirect(file_.get()) == 0 || position > stored_size_) return {};
  return stored_size_ - position + (peeked_.size() - peeked_used_);
}

double Input::share_read() const {
  if (stored_size_ == 0) return 0;
  return std::min(1.0,
                  static_cast<double>(gzoffset(file_.get())) / static_cast<double>(stored_size_));
}

void Input::fail(std::string_view cause) const { throw FileError(name_, cause); }

}  // namespace nearcell::io
