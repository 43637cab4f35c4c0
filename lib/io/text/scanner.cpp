#include "io/text/scanner.hpp"

#include <iconv.h>

#include <algorithm>
#include <span>

#include "io/file_error.hpp"

namespace nearcell::io {

namespace {

// Small blocks stay in a cache until they are parsed, and large ones get huge pages.
#ifdef NEARCELL_FUZZING
constexpr std::size_t kSmallestBlock = 256;  // So that short inputs span several.
#else
constexpr std::size_t kSmallestBlock = std::size_t{256} << 10;
#endif
constexpr std::size_t kLargestBlock = std::size_t{8} << 20;
constexpr std::size_t kLongestLine = std::size_t{64} << 20;
constexpr auto kNowhere = std::string_view::npos;

/// Makes a line feed of each carriage return that is not part of CRLF, or of the CRCRLF that comes
/// of converting twice. Those at the very end are left until more is known.
void end_lines_at_returns(std::span<char> bytes) {
  const std::string_view text(bytes.data(), bytes.size());
  for (std::size_t first = text.find('\r'); first != kNowhere;) {
    const std::size_t after = text.find_first_not_of('\r', first);
    if (after == kNowhere) return;
    if (text[after] != '\n') std::fill(&bytes[first], &bytes[after], '\n');
    first = text.find('\r', after);
  }
}

}  // namespace

Scanner::Scanner(InputFile& input, std::size_t lines_read)
    : input_(input), number_(lines_read), block_bytes_(kSmallestBlock) {
  if (const std::string_view mark = input.peek(2); mark == "\xFF\xFE" || mark == "\xFE\xFF") {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (reinterpret_cast<std::intptr_t>(converter) == -1) input.fail(system_cause());
    from_utf16_.reset(converter, iconv_close);
  }
  if (refill() && rest_.find('\0') < rest_.find('\n'))
    throw FileError(input.name(), number_ + 1,
                    "this is not text, or it is UTF-16 without its byte-order mark");
}

std::size_t Scanner::read_text(char* text, std::size_t size) {
  if (!from_utf16_) return input_.read(text, size);
  std::string bytes(input_.peek(size / 2));  // As UTF-8, it grows by half at most.
  char* from = bytes.data();
  char* to = text;
  std::size_t left = bytes.size();
  iconv(from_utf16_.get(), &from, &left, &to, &size);
  if (left > 0 && left == bytes.size()) input_.fail("the UTF-16 text is damaged");
  input_.read(bytes.data(), bytes.size() - left);
  return to - text;
}

bool Scanner::refill() {
  while (rest_.empty()) {
    const std::size_t kept = unfinished_.size();
    if (kept > kLongestLine)
      throw FileError(input_.name(), number_ + 1, "the line never ends; is this a text file?");
    const std::size_t room = std::max(block_bytes_, kept);
    auto block = std::make_shared<Bytes>(kept + room + 1);
    char* text = reinterpret_cast<char*>(block->data());
    unfinished_.copy(text, kept);
    std::size_t size = kept + read_text(text + kept, room);
    if (size == 0) return false;
    if (text[size - 1] != '\n' && input_.peek(1).empty()) {
      last_line_is_unended_ = text[size - 1] != '\r';
      text[size++] = '\n';
    }
    end_lines_at_returns({text, size});

    const std::string_view all(text, size);
    rest_ = all.substr(0, all.rfind('\n') + 1);
    unfinished_ = all.substr(rest_.size());
    block_ = std::move(block);
    fraction_before_block_ = std::exchange(fraction_after_block_, input_.fraction_read());
  }
  return true;
}

std::vector<Fields> Scanner::sample(std::size_t lines) const {
  constexpr std::size_t kMaxLines = 1000;
  const auto fields_of = [](std::string_view line) {
    return split(line.substr(0, line.find('#', line.find_first_not_of(kBlanks) + 1)));
  };
  std::vector<Fields> rows = {fields_of(line_)};
  for (std::string_view text = rest_; !text.empty() && rows.size() < std::min(lines, kMaxLines);) {
    Fields fields = fields_of(take_line(text));
    if (fields.size() == rows[0].size()) {
      rows.push_back(std::move(fields));
    } else if (!fields.empty()) {
      --lines;
    }
  }
  return rows;
}

void Scanner::expect(std::size_t bytes) {
  block_bytes_ = std::clamp(bytes, kSmallestBlock, kLargestBlock);
}

double Scanner::fraction_read() const {
  if (rest_.empty()) return fraction_after_block_;
  const auto used = static_cast<double>(rest_.data() - reinterpret_cast<char*>(block_->data()));
  return fraction_before_block_ + (fraction_after_block_ - fraction_before_block_) * used /
                                      (used + static_cast<double>(rest_.size()));
}

void Scanner::fail(std::string_view cause) const { throw FileError(input_.name(), number_, cause); }

}  // namespace nearcell::io
