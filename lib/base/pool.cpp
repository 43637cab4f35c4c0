#include "base/pool.hpp"
#include "base/process_memory.hpp"

#include <algorithm>

namespace nearcell {

namespace {
constexpr std::size_t kLargeChunk = std::size_t{1} << 20;
// The end of a chunk is lost when a request does not fit, so a chunk holds many requests.
constexpr std::size_t kRequestsPerChunk = 16;
}  // namespace

void Pool::reset(int workers) {
  cursors_.assign(static_cast<std::size_t>(workers), {});
  for (const auto& slab : slabs_) {
    slab->used.store(0, std::memory_order_relaxed);
    poison(slab->memory.data(), slab->memory.size());
  }
  current_.store(nullptr, std::memory_order_relaxed);
  next_slab_ = 0;
  grew_ = false;
}

std::byte* Pool::take_anew(std::size_t bytes, Cursor& cursor) {
  const std::size_t padded = round_up(bytes, kCacheLine) + kCacheLine;
  // A large request, or a worker's first, which may be all there is, gets a chunk to itself.
  const bool alone = padded > kLargeChunk / 4 || cursor.taken == 0;
  const std::size_t by_output = round_up(std::min(cursor.taken / 8, kLargeChunk), kCacheLine);
  const std::size_t by_request = std::min(kRequestsPerChunk * padded, 4 * cursor.taken + padded);
  const std::size_t size = alone ? padded : std::max(by_request, by_output);
  std::byte* chunk = take_chunk(size);
  cursor.taken += size;
  cursor.largest_chunk = std::max(cursor.largest_chunk, size);
  if (!alone) {
    cursor.next = chunk + bytes;
    cursor.left = size - bytes;
  }
  return chunk;
}

std::byte* Pool::take_chunk(std::size_t bytes) {
  for (;;) {
    Slab* slab = current_.load(std::memory_order_acquire);
    if (slab != nullptr) {
      const std::size_t start = slab->used.fetch_add(bytes, std::memory_order_relaxed);
      if (start + bytes <= slab->memory.size()) return slab->memory.data() + start;
    }
    const std::scoped_lock lock(mutex_);
    if (current_.load(std::memory_order_relaxed) != slab) continue;
    if (next_slab_ == slabs_.size()) {
      // Slabs that shrank without end would never be refused.
      const std::size_t least = std::max(bytes, capacity_ / 64);
      const std::size_t spare = std::max(3 * bytes, capacity_ / 4) - least;
      require_memory("the result", static_cast<double>(capacity_ + least), capacity_);
      add_slab(least + affordable_spare(least, spare));
    }
    current_.store(slabs_[next_slab_++].get(), std::memory_order_release);
  }
}

void Pool::add_slab(std::size_t bytes) {
  slabs_.push_back(std::make_unique<Slab>(bytes));
  capacity_ += bytes;
  grew_ = true;
}

void Pool::add_spare() {
  if (!grew_) return;
  std::size_t taken = 0;
  std::size_t largest_chunk = 0;
  for (const Cursor& cursor : cursors_) {
    taken += cursor.taken;
    largest_chunk = std::max(largest_chunk, cursor.largest_chunk);
  }
  // Each worker may leave most of a chunk unused, and so may each slab.
  const std::size_t ends = (cursors_.size() + slabs_.size()) * largest_chunk;
  add_slab(affordable_spare(0, taken / 8 + std::min(ends, 2 * taken)));
}

}  // namespace nearcell
