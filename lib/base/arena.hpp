// One worker's scratch memory.
#pragma once

#include <array>
#include <cstddef>
#include <mutex>
#include <vector>

#include "base/buffer.hpp"

namespace nearcell {

/// Chunks of scratch for the few tasks that need far more than the others. Any worker may get such
/// a task, and all of them could not keep that much.
class SharedChunks {
 public:
  /// A chunk of at least `bytes`.
  Bytes borrow(std::size_t bytes);
  void give_back(Bytes chunk);

  /// Frees them all. None may be borrowed.
  void clear() { idle_.clear(); }

 private:
  std::mutex mutex_;
  std::vector<Bytes> idle_;  // Has room for every chunk that is borrowed too.
  std::size_t borrowed_ = 0;
};

/// A stack of scratch arrays. What does not fit in its own chunk of memory goes into further ones,
/// each at least as large as all before it.
class Arena {
 public:
  /// Gives back everything taken during its life.
  class Scope {
   public:
    explicit Scope(Arena& arena) : arena_(arena), chunk_(arena.chunk_), used_(arena.used_) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { arena_.rewind(chunk_, used_); }

   private:
    Arena& arena_;
    std::size_t chunk_;
    std::size_t used_;
  };

  /// Without `shared`, further chunks come from the heap.
  explicit Arena(SharedChunks* shared = nullptr) : shared_(shared) {}

  /// Uninitialised room for `count` elements, and for the padding that kernels need after them.
  template <class T>
  T* take(std::size_t count) {
    const std::size_t size = (count + kPadding) * sizeof(T);
    const std::size_t bytes = round_up(size + kRedZone, kCacheLine);
    if (used_ + bytes > chunks_[chunk_].size()) enter_next_chunk(bytes);
    std::byte* array = chunks_[chunk_].data() + std::exchange(used_, used_ + bytes);
    unpoison(array, size);
    poison(array + size, bytes - size);
    return reinterpret_cast<T*>(array);
  }

  /// Frees every array, and lets go of all chunks but its own.
  void clear() {
    rewind(0, 0);
    if (chunk_count_ > 1) release_further_chunks();
  }

  /// The size at which its own chunk would have held all that was ever in use at once.
  [[nodiscard]] std::size_t wanted() const { return wanted_; }

  /// Enlarges its own chunk. It must be clear.
  void reserve(std::size_t bytes) { chunks_[0].reserve(bytes, Pages::kSmall); }

  static constexpr std::size_t kPadding = 16;

 private:
  void rewind(std::size_t chunk, std::size_t used) {
    for (; kRedZone > 0 && chunk_ > chunk; used_ = chunks_[--chunk_].size())
      poison(chunks_[chunk_].data(), used_);
    poison(chunks_[chunk].data() + used, used_ - used);
    chunk_ = chunk;
    used_ = used;
  }

  void enter_next_chunk(std::size_t bytes);
  void release(Bytes& chunk);
  void release_further_chunks();

  SharedChunks* shared_;
  std::size_t chunk_ = 0;  // The one in use.
  std::size_t used_ = 0;   // Of that one.
  std::size_t chunk_count_ = 1;
  std::size_t wanted_ = 0;
  std::array<Bytes, 32> chunks_;  // Enough for any machine, since their sizes double.
};

}  // namespace nearcell
