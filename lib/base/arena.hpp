// One worker's scratch memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "base/buffer.hpp"

namespace nearcell {

/// A stack of scratch arrays. What does not fit spills to the heap until settle() makes room.
class Arena {
 public:
  /// Gives back everything taken during its life.
  class Scope {
   public:
    explicit Scope(Arena& arena)
        : arena_(arena), used_(arena.used_), spills_(arena.spills_.size()) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      arena_.used_ = used_;
      while (arena_.spills_.size() > spills_) arena_.spills_.pop_back();
    }

   private:
    Arena& arena_;
    std::size_t used_;
    std::size_t spills_;
  };

  /// Uninitialised room for `count` elements, and for the padding that kernels need after them.
  template <class T>
  T* take(std::size_t count) {
    const std::size_t bytes = round_up((count + kPadding) * sizeof(T), kCacheLine);
    const std::size_t start = std::exchange(used_, used_ + bytes);
    peak_ = std::max(peak_, used_);
    std::byte* memory =
        used_ <= memory_.size() ? memory_.data() + start : spills_.emplace_back(bytes).data();
    return reinterpret_cast<T*>(memory);
  }

  /// Gives back everything, outside any Scope.
  void clear() {
    used_ = 0;
    spills_.clear();
    settle();
  }

  /// The most bytes ever in use at once, or asked of settle().
  [[nodiscard]] std::size_t peak() const { return peak_; }

  /// Makes room for `bytes` and for the peak so far in one piece, unless something is in use.
  void settle(std::size_t bytes = 0) {
    peak_ = std::max(peak_, bytes);
    if (used_ == 0 && peak_ > memory_.size()) memory_.reserve(peak_ + peak_ / 4, Pages::kSmall);
  }

  /// Makes room without counting it towards the peak. Nothing may be in use.
  void reserve(std::size_t bytes) { memory_.reserve(bytes, Pages::kSmall); }

  static constexpr std::size_t kPadding = 16;

 private:
  Bytes memory_;
  std::vector<Bytes> spills_;
  std::size_t used_ = 0;
  std::size_t peak_ = 0;
};

}  // namespace nearcell
