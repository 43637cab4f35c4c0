// Builds the text of errors.
#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace nearcell {

/// The shortest text that reads back as the same number, in any locale.
template <class T>
  requires std::is_arithmetic_v<T>
std::string to_text(T number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

inline std::string to_text(std::string_view text) { return std::string(text); }

inline std::string rounded(double number, int digits = 3) {
  std::array<char, 32> text{};
  const auto format = std::chars_format::general;
  return {text.data(),
          std::to_chars(text.data(), text.data() + text.size(), number, format, digits).ptr};
}

inline std::string byte_size(double bytes) {
  for (const char* unit : {" bytes", " kB", " MB", " GB"}) {
    if (bytes < 999.5) return rounded(bytes) + unit;
    bytes /= 1000;
  }
  return rounded(bytes) + " TB";
}

template <class... Parts>
std::string message(const Parts&... parts) {
  std::string text;
  ((text += to_text(parts)), ...);
  return text;
}

template <class Range>
std::string joined(const Range& parts, std::string_view separator = ", ") {
  std::string text;
  for (const auto& part : parts) text += message(text.empty() ? "" : separator, part);
  return text;
}

}  // namespace nearcell
