#include "io/file_error.hpp"

#include <algorithm>
#include <bit>

namespace nearcell::io {

namespace {

/// The bytes of the printable UTF-8 character that starts `text`, or 0 if there is none.
std::size_t printable_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= ' ' && lead <= '~' ? 1 : 0;
  const std::size_t length = std::countl_one(lead);
  const auto continues = [](unsigned char c) { return std::countl_one(c) == 1; };
  const bool is_whole = length >= 2 && length <= std::min<std::size_t>(text.size(), 4) &&
                        std::ranges::all_of(text.substr(1, length - 1), continues);
  return is_whole && text >= "\u00a0" ? length : 0;
}

}  // namespace

std::string excerpt(std::string_view text) {
  constexpr std::size_t kMaxCharacters = 40;
  std::string shown;
  for (std::size_t characters = 0; characters < kMaxCharacters && !text.empty(); ++characters) {
    const std::size_t length = printable_length(text);
    shown += length > 0 ? text.substr(0, length) : text[0] == '\t' ? " " : "?";
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return message("'", shown, text.empty() ? "'" : "...'");
}

}  // namespace nearcell::io
