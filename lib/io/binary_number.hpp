// The numbers of binary formats.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>

namespace nearcell::io {

struct NumberType {
  std::size_t bytes;
  /// Reads a value that is stored in this machine's byte order, or in the other.
  double (*load)(const std::byte* value, bool swapped);
};

template <class T>
inline constexpr NumberType kNumberType = {sizeof(T), [](const std::byte* value, bool swapped) {
                                             std::array<std::byte, sizeof(T)> bytes{};
                                             std::copy_n(value, sizeof(T), bytes.begin());
                                             if (swapped) std::ranges::reverse(bytes);
                                             return static_cast<double>(std::bit_cast<T>(bytes));
                                           }};

}  // namespace nearcell::io
