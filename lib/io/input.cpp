#include "io/input.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>

#include "io/file_error.hpp"

namespace nearcell::io {

namespace {
constexpr std::size_t kBufferBytes = 64 << 10;
}

struct InputFile::File {
  explicit File(int descriptor) : descriptor(descriptor) {}
  File(const File&) = delete;
  ~File() {
    if (is_gzipped) inflateEnd(&stream);
    if (descriptor >= 0) close(descriptor);
  }

  int descriptor;
  std::uint64_t size = 0;  ///< 0 for a pipe.
  std::uint64_t position = 0;
  bool has_ended = false;

  bool is_gzipped = false;
  bool is_between_members = false;
  z_stream stream{};
  std::string compressed;
};

InputFile::InputFile(const std::string& path)
    : name_(shown_name(path)),
      file_(
          std::make_unique<File>(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY))) {
  struct stat status{};
  if (file_->descriptor < 0 || fstat(file_->descriptor, &status) != 0) fail(system_cause());
  if (S_ISDIR(status.st_mode)) fail("is a directory, not a file");
  if (S_ISREG(status.st_mode) && lseek(file_->descriptor, 0, SEEK_CUR) == 0)
    file_->size = status.st_size;
  if (peek(2) != "\x1f\x8b") return;

  constexpr int kGzipWrapper = 16;
  if (inflateInit2(&file_->stream, kGzipWrapper + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  file_->is_gzipped = true;
  file_->compressed = std::exchange(peeked_, {});
  file_->stream.next_in = reinterpret_cast<Bytef*>(file_->compressed.data());
  file_->stream.avail_in = file_->compressed.size();
}

InputFile::InputFile(InputFile&&) noexcept = default;
InputFile::~InputFile() = default;

std::size_t InputFile::read_stored(char* bytes, std::size_t size) {
  std::size_t filled = 0;
  while (filled < size && !file_->has_ended) {
    const ssize_t got = ::read(file_->descriptor, bytes + filled, size - filled);
    if (got < 0 && errno != EINTR) fail(system_cause());
    file_->has_ended = got == 0;
    filled += std::max<ssize_t>(got, 0);
  }
  file_->position += filled;
  return filled;
}

// zlib's gzread would end without a word at a member whose header is damaged.
std::size_t InputFile::read_gzipped(char* bytes, std::size_t size) {
  z_stream& stream = file_->stream;
  std::size_t filled = 0;
  while (filled < size) {
    if (stream.avail_in == 0) {
      file_->compressed.resize(kBufferBytes);
      stream.next_in = reinterpret_cast<Bytef*>(file_->compressed.data());
      stream.avail_in = read_stored(file_->compressed.data(), kBufferBytes);
      if (stream.avail_in == 0 && file_->is_between_members) break;
    }
    stream.next_out = reinterpret_cast<Bytef*>(bytes + filled);
    stream.avail_out = std::min<std::size_t>(size - filled, UINT32_MAX);
    const int status = inflate(&stream, Z_NO_FLUSH);
    filled = reinterpret_cast<char*>(stream.next_out) - bytes;
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status != Z_OK && status != Z_STREAM_END)
      fail(message("the gzipped data is ", status == Z_BUF_ERROR ? "cut off" : "damaged"));
    file_->is_between_members = status == Z_STREAM_END;
    if (file_->is_between_members) inflateReset(&stream);
  }
  return filled;
}

std::size_t InputFile::read_unbuffered(char* bytes, std::size_t size) {
  return file_->is_gzipped ? read_gzipped(bytes, size) : read_stored(bytes, size);
}

std::size_t InputFile::read(char* bytes, std::size_t size) {
  if (size < kBufferBytes) peek(size);
  const std::size_t kept = peeked_.copy(bytes, size, peeked_used_);
  peeked_used_ += kept;
  return kept == size ? size : kept + read_unbuffered(bytes + kept, size - kept);
}

std::string_view InputFile::peek(std::size_t size) {
  constexpr std::size_t kMinRead = 8 << 10;
  if (peeked_.size() - peeked_used_ < size) {
    peeked_.erase(0, std::exchange(peeked_used_, 0));
    const std::size_t kept = peeked_.size();
    peeked_.resize(std::max(size, kMinRead));
    peeked_.resize(kept + read_unbuffered(peeked_.data() + kept, peeked_.size() - kept));
  }
  return std::string_view(peeked_).substr(peeked_used_, size);
}

bool InputFile::skip(std::uint64_t size) {
  const std::size_t kept = std::min<std::uint64_t>(size, peeked_.size() - peeked_used_);
  peeked_used_ += kept;
  size -= kept;
  if (size > 0 && remaining() >= size) {
    if (lseek(file_->descriptor, static_cast<off_t>(size), SEEK_CUR) < 0) fail(system_cause());
    file_->position += std::exchange(size, 0);
  }
  while (size > 0) {
    const std::size_t step = peek(std::min<std::uint64_t>(size, kBufferBytes)).size();
    if (step == 0) return false;
    peeked_used_ += step;
    size -= step;
  }
  return true;
}

std::shared_ptr<Bytes> InputFile::take(std::uint64_t size) {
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

void InputFile::finish() {
  if (file_->is_gzipped) skip(UINT64_MAX);
}

std::optional<std::uint64_t> InputFile::remaining() const {
  // A file that is still being written may have outgrown its size.
  if (file_->size == 0 || file_->is_gzipped || file_->position > file_->size) return {};
  return file_->size - file_->position + (peeked_.size() - peeked_used_);
}

double InputFile::fraction_read() const {
  if (file_->size == 0) return 0;
  return std::min(1.0, static_cast<double>(file_->position - file_->stream.avail_in) /
                           static_cast<double>(file_->size));
}

void InputFile::fail(std::string_view cause) const { throw FileError(name_, cause); }

}  // namespace nearcell::io
