// The bytes of a file or of standard input, gzipped or not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/buffer.hpp"

namespace nearcell::io {

/// Every failure throws a FileError.
class InputFile {
 public:
  /// "-" is standard input.
  explicit InputFile(const std::string& path);
  InputFile(InputFile&&) noexcept;
  ~InputFile();

  [[nodiscard]] const std::string& name() const { return name_; }

  /// Returns less than `size` only at the end.
  std::size_t read(char* bytes, std::size_t size);

  /// Up to `size` of the next bytes, which stay unread.
  std::string_view peek(std::size_t size);

  /// Returns false if the input ends first.
  bool skip(std::uint64_t size);

  /// Nothing if the input ends first. Memory follows what is there, since `size` may be a lie.
  std::shared_ptr<Bytes> take(std::uint64_t size);

  /// For a reader that has all it needs: damage to a gzipped file shows only at its end.
  void finish();

  /// The bytes still to come, where that is known.
  [[nodiscard]] std::optional<std::uint64_t> remaining() const;

  /// From 0 to 1, or 0 where the length is unknown.
  [[nodiscard]] double fraction_read() const;

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  struct File;

  std::size_t read_unbuffered(char* bytes, std::size_t size);
  std::size_t read_stored(char* bytes, std::size_t size);
  std::size_t read_gzipped(char* bytes, std::size_t size);

  std::string name_;
  std::unique_ptr<File> file_;
  std::string peeked_;
  std::size_t peeked_used_ = 0;
};

}  // namespace nearcell::io
