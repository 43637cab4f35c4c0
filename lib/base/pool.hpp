// Memory for output whose size is not known beforehand, shared by the workers.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "base/buffer.hpp"

namespace nearcell {

/// Each worker fills a chunk of its own, and takes the next from a shared slab. Chunks grow with
/// the worker's output, so the shared counter is seldom touched and little is left unused. Slabs
/// are kept for the next round, whichever workers turn out to do the work.
class Pool {
 public:
  /// Frees everything taken, for reuse.
  void reset(int workers);

  /// Uninitialised room for `count` elements, which stays until the next reset. Until this worker's
  /// next call, the cache line that follows it may be overwritten as well.
  template <class T>
  T* take(std::size_t count, int worker) {
    static_assert(alignof(T) <= kAlignment);
    const std::size_t size = count * sizeof(T);
    const std::size_t bytes = round_up(size + 2 * kRedZone, kAlignment);
    Cursor& cursor = cursors_[static_cast<std::size_t>(worker)];
    std::byte* array = cursor.next;
    if (bytes + kCacheLine > cursor.left) {
      array = take_anew(bytes, cursor);
    } else {
      cursor.next += bytes;
      cursor.left -= bytes;
    }
    unpoison(array, size + kCacheLine);
    poison(array + size + kCacheLine, kRedZone);
    return reinterpret_cast<T*>(array);
  }

  /// After a round that had to allocate, adds enough to spare that the same output fits however it
  /// is shared among the workers. Memory that is never written costs only address space.
  void add_spare();

 private:
  static constexpr std::size_t kAlignment = 8;

  struct alignas(kCacheLine) Cursor {
    std::byte* next = nullptr;
    std::size_t left = 0;
    std::size_t taken = 0;
    std::size_t largest_chunk = 0;
  };

  struct Slab {
    explicit Slab(std::size_t size) : memory(size) {}
    Bytes memory;
    std::atomic<std::size_t> used = 0;
  };

  std::byte* take_anew(std::size_t bytes, Cursor& cursor);
  std::byte* take_chunk(std::size_t bytes);
  void add_slab(std::size_t bytes);

  std::vector<Cursor> cursors_;
  std::atomic<Slab*> current_ = nullptr;
  std::mutex mutex_;  // Guards what follows.
  std::vector<std::unique_ptr<Slab>> slabs_;
  std::size_t next_slab_ = 0;
  std::size_t capacity_ = 0;
  bool grew_ = false;
};

}  // namespace nearcell
