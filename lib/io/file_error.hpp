#pragma once

#include <cerrno>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

#include "base/message.hpp"

namespace nearcell::io {

/// A file cannot be read or written. The message starts with its name.
class FileError : public std::runtime_error {
 public:
  FileError(const std::filesystem::path& path, std::string_view cause)
      : std::runtime_error(message(path.string(), ": ", cause)) {}
  FileError(const std::filesystem::path& path, std::size_t line, std::string_view cause)
      : FileError(message(path.string(), ":", line), cause) {}
};

/// What is wrong with a line. Whoever knows the file and the line's number makes a FileError of it.
class BadLine : public std::runtime_error {
 public:
  template <class... Parts>
  explicit BadLine(std::string_view start, const Parts&... parts)
      : std::runtime_error(message(start, parts...)) {}
};

/// What messages call an input.
inline std::string shown_name(const std::string& path) {
  return path == "-" ? "standard input" : path;
}

/// The cause of the system call that just failed.
inline std::string system_cause() { return std::generic_category().message(errno); }

/// A piece of a file, made short and printable for an error message.
std::string excerpt(std::string_view text);

}  // namespace nearcell::io
