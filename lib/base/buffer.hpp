// Memory that is reused, and never zeroed.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

#include "base/sanitizer.hpp"
#include "kernels/kernels.hpp"

namespace nearcell {

inline constexpr std::size_t kCacheLine = 64;
using kernels::prefetch;

constexpr std::size_t divide_up(std::size_t size, std::size_t step) {
  return (size + step - 1) / step;
}

constexpr std::size_t round_up(std::size_t size, std::size_t step) {
  return divide_up(size, step) * step;
}

/// Faulting in small pages can cost more than a search, but huge ones waste memory that is used
/// only here and there.
enum class Pages { kHugeIfLarge, kSmall };

/// Uninitialised bytes, aligned to a cache line. Throws LimitError where the process has no room
/// left for a large block, since Linux would grant it and later kill the process.
class Bytes {
 public:
  Bytes() = default;
  explicit Bytes(std::size_t size, Pages pages = Pages::kHugeIfLarge);
  Bytes(Bytes&& other) noexcept { swap(other); }
  Bytes& operator=(Bytes&& other) noexcept {
    Bytes(std::move(other)).swap(*this);
    return *this;
  }
  ~Bytes();

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Makes room for `size` bytes, and some more so that a size that drifts does not allocate again.
  /// Growing loses the contents.
  void reserve(std::size_t size, Pages pages = Pages::kHugeIfLarge) {
    if (size > size_) grow(size, pages);
  }

 private:
  void grow(std::size_t size, Pages pages);

  void swap(Bytes& other) noexcept {
    std::swap(block_, other.block_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
  }

  void* block_ = nullptr;
  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
};

/// An uninitialised array.
template <class T>
class Buffer {
  static_assert(std::is_trivially_destructible_v<T>);

 public:
  /// Makes room for `size` elements. Growing loses the contents.
  T* reserve(std::size_t size) {
    const std::size_t used =
        size * sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a pointer.
    bytes_.reserve(used);
    unpoison(bytes_.data(), used);
    poison(bytes_.data() + used, bytes_.size() - used);
    return data();
  }

  /// As reserve, but keeps the first `kept` elements.
  T* grow(std::size_t size, std::size_t kept) {
    if (kept == 0 || size * sizeof(T) <= bytes_.size()) return reserve(size);
    Buffer larger;
    std::copy_n(data(), kept, larger.reserve(size));
    bytes_ = std::move(larger.bytes_);
    return data();
  }

  std::span<T> sized(std::size_t size) { return {reserve(size), size}; }

  [[nodiscard]] std::size_t capacity_bytes() const { return bytes_.size(); }
  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(bytes_.data()); }
  T& operator[](std::size_t i) const {
    assert(reinterpret_cast<std::byte*>(data() + i) <= bytes_.data() + bytes_.size());
    return data()[i];
  }

 private:
  Bytes bytes_;
};

}  // namespace nearcell
