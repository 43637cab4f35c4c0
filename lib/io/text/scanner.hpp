// The scanner that the readers of text formats share. It finds lines, and leaves them in large
// blocks that a frame can keep, so that their numbers are parsed later and on other threads.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "base/buffer.hpp"
#include "io/input.hpp"
#include "io/text/text.hpp"

namespace nearcell::io {

/// Takes the first line off `text`, which ends in a line feed.
inline std::string_view take_line(std::string_view& text) {
  std::string_view line(text.data(), text.find('\n'));
  text.remove_prefix(line.size() + 1);
  while (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

/// Lines may end in LF, CRLF or CR. A byte-order mark is dropped, and if it is UTF-16's, obeyed.
class Scanner {
 public:
  /// `lines_read` counts the lines that were already taken from `input`.
  explicit Scanner(InputFile& input, std::size_t lines_read = 0);

  /// Moves to the next line. Returns false at the end of the file.
  bool advance() {
    if (rest_.empty() && !refill()) return false;
    // Files that were joined end to end have a mark at the start of each.
    if (rest_.starts_with(kByteOrderMark)) rest_.remove_prefix(kByteOrderMark.size());
    line_ = take_line(rest_);
    ++number_;
    return true;
  }

  /// Moves to the next line that is not blank.
  bool advance_to_text() {
    while (advance()) {
      if (!is_blank(line_)) return true;
    }
    return false;
  }

  /// Makes advance() give the current line again.
  void put_back() {
    rest_ = {line_.data(), rest_.data() + rest_.size()};
    --number_;
  }

  /// Valid until the next advance(), or for as long as its block() is kept.
  [[nodiscard]] std::string_view line() const { return line_; }
  [[nodiscard]] std::string_view line_with_end() const { return {line_.data(), rest_.data()}; }
  [[nodiscard]] const std::shared_ptr<Bytes>& block() const { return block_; }
  [[nodiscard]] std::size_t number() const { return number_; }

  /// Whether the file stops within the current line, before any line end.
  [[nodiscard]] bool line_is_unended() const { return last_line_is_unended_ && rest_.empty(); }

  /// Some of the next lines, whole and still unread. At the start of a file, there are many.
  [[nodiscard]] std::string_view upcoming() const { return rest_; }

  /// The fields of the current line and of those upcoming lines that have as many, from the next
  /// `lines` in all. What follows a # is left out.
  [[nodiscard]] std::vector<Fields> sample(std::size_t lines) const;

  /// Asks for blocks that suit a frame of this many bytes.
  void expect(std::size_t bytes);

  [[nodiscard]] InputFile& input() const { return input_; }
  [[nodiscard]] double fraction_read() const;

  /// Throws a FileError that names the current line.
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  bool refill();
  std::size_t read_text(char* text, std::size_t size);

  InputFile& input_;
  std::shared_ptr<void> from_utf16_;
  std::shared_ptr<Bytes> block_;
  std::string_view line_;
  std::string_view rest_;        // The block's whole lines after line_.
  std::string_view unfinished_;  // What follows them.
  std::size_t number_;
  std::size_t block_bytes_;
  bool last_line_is_unended_ = false;
  double fraction_before_block_ = 0;
  double fraction_after_block_ = 0;
};

}  // namespace nearcell::io
