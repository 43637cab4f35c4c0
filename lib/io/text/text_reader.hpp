// What the readers of text formats have in common.
#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include "io/readers.hpp"
#include "io/text/records.hpp"
#include "io/text/scanner.hpp"

namespace nearcell::io {

class TextReader : public FrameReader {
 public:
  explicit TextReader(Source file, std::size_t lines_read = 0)
      : source(std::move(file)), scanner(source.input, lines_read) {}

  std::optional<PendingFrame> next() final {
    try {
      std::optional<PendingFrame> frame = cut_frame();
      is_first_frame = false;
      return frame;
    } catch (const BadLine& error) {
      scanner.fail(error.what());
    }
  }

  [[nodiscard]] double fraction_read() const final { return scanner.fraction_read(); }

 protected:
  /// A BadLine that it throws is about the scanner's current line.
  virtual std::optional<PendingFrame> cut_frame() = 0;

  /// The next line that is not blank, which must hold `what`.
  std::string_view line_of(std::string_view what) {
    if (!scanner.advance_to_text()) throw BadLine("the file ends before ", what);
    return scanner.line();
  }

  Source source;
  Scanner scanner;
  bool is_first_frame = true;
};

}  // namespace nearcell::io
