// The scanner that the readers of text formats share.
#pragma once

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nearcell::io {

inline constexpr std::string_view kBlanks = " \t";

std::string lower_case(std::string_view text);

/// Replaces `fields` by the runs of characters between `separators`.
void split(std::string_view text, std::string_view separators,
           std::vector<std::string_view>& fields);

/// Nothing unless all of `field` is a number. Takes a plus sign, and Fortran's D for the exponent.
std::optional<double> parse_real(std::string_view field);
std::optional<std::size_t> parse_count(std::string_view field);

/// The lines of a UTF-8 file, without a byte-order mark or line ends.
class LineReader {
 public:
  explicit LineReader(const std::filesystem::path& path);

  /// Moves to the next line. Returns false at the end of the file.
  bool advance();

  [[nodiscard]] std::string_view line() const { return line_; }
  /// The line, split at blanks.
  const std::vector<std::string_view>& fields();

  /// Fails unless `field` is a finite number. `role` says what it should have been.
  [[nodiscard]] double real(std::string_view field, std::string_view role) const;

  /// Throws a FileError that names this line.
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  std::filesystem::path path_;
  std::ifstream stream_;
  std::string text_;
  std::string_view line_;
  std::string_view rest_;  // Of text_, after line_.
  std::vector<std::string_view> fields_;
  std::size_t number_ = 0;
};

}  // namespace nearcell::io
