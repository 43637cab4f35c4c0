// Shows AddressSanitizer the ends of arrays that are carved from one block. In any other build
// this does nothing.
#pragma once

#include <cstddef>

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#endif
#elif defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#endif

namespace nearcell {

#ifdef ASAN_POISON_MEMORY_REGION
/// The bytes to leave between two arrays, so that an overrun touches them and not the next array.
inline constexpr std::size_t kRedZone = 64;
inline void poison(const void* bytes, std::size_t size) { ASAN_POISON_MEMORY_REGION(bytes, size); }
inline void unpoison(const void* bytes, std::size_t size) {
  ASAN_UNPOISON_MEMORY_REGION(bytes, size);
}
#else
inline constexpr std::size_t kRedZone = 0;
inline void poison(const void*, std::size_t) {}
inline void unpoison(const void*, std::size_t) {}
#endif

}  // namespace nearcell
