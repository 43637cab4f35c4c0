#include "base/arena.hpp"
#include "base/process_memory.hpp"

#include <algorithm>
#include <new>

namespace nearcell {

namespace {
// A chunk this large is for a few long arrays, so huge pages waste little of it.
constexpr std::size_t kFullyUsed = std::size_t{32} << 20;
}  // namespace

Bytes SharedChunks::borrow(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  idle_.reserve(idle_.size() + borrowed_ + 1);
  // The smallest that fits, or else the largest, which is then replaced.
  const auto best = std::ranges::min_element(idle_, {}, [&](const Bytes& chunk) {
    return std::pair(chunk.size() < bytes,
                     std::max(chunk.size(), bytes) - std::min(chunk.size(), bytes));
  });
  Bytes chunk;
  if (best != idle_.end()) {
    chunk = std::move(*best);
    idle_.erase(best);
  }
  chunk.reserve(bytes, bytes > kFullyUsed ? Pages::kHugeIfLarge : Pages::kSmall);
  ++borrowed_;
  return chunk;
}

void SharedChunks::give_back(Bytes chunk) {
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(chunk));
  --borrowed_;
}

void Arena::enter_next_chunk(std::size_t bytes) {
  std::size_t before = 0;
  for (std::size_t k = 0; k <= chunk_; ++k) before += chunks_[k].size();
  if (chunk_ + 1 == chunks_.size()) throw std::bad_alloc();
  Bytes& next = chunks_[chunk_ + 1];
  if (next.size() < bytes) {
    release(next);
    const std::size_t size = bytes + affordable_spare(bytes, before);
    next = shared_ != nullptr ? shared_->borrow(size) : Bytes(size, Pages::kSmall);
    wanted_ = std::max(wanted_, before + size);
  }
  chunk_count_ = std::max(chunk_count_, ++chunk_ + 1);
  used_ = 0;
}

void Arena::release(Bytes& chunk) {
  Bytes released = std::move(chunk);
  if (shared_ != nullptr && released.size() > 0) shared_->give_back(std::move(released));
}

void Arena::release_further_chunks() {
  for (; chunk_count_ > 1; --chunk_count_) release(chunks_[chunk_count_ - 1]);
}

}  // namespace nearcell
