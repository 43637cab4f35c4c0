#include "parallel/team.hpp"

#include "base/message.hpp"
#include "nearcell/errors.hpp"

namespace nearcell {

namespace {
// Enough for a small crystal, and small enough for the allocator to keep at hand.
constexpr std::size_t kFirstScratch = std::size_t{48} << 10;
}  // namespace

void Team::assemble(bool shared) {
  const int size = shared ? executor_.concurrency() : 1;
  if (size < 1) {
    throw InputError(message("the executor's concurrency is ", size, ", but must be at least 1"));
  }
  for (auto id = static_cast<int>(workers_.size()); id < size; ++id) {
    workers_.emplace_back().id = id;
    workers_.back().scratch.settle(kFirstScratch);
  }
  size_ = size;
}

void Team::settle() {
  const auto active = std::span(workers_).first(static_cast<std::size_t>(size_));
  std::size_t most = 0;
  for (const Worker& worker : active) most = std::max(most, worker.scratch.peak());
  // Once settled, a peak that creeps up as points move must use up the room to spare before it
  // counts.
  if (most <= settled_ && size_ <= settled_workers_) return;
  for (Worker& worker : active) worker.scratch.reserve(most + most / 4);
  settled_ = most + most / 4;
  settled_workers_ = size_;
}

Worker& Team::worker_named(int id) {
  if (id >= 0 && id < size_) return workers_[static_cast<std::size_t>(id)];
  throw InputError(
      message("the executor named worker ", id, ", but its concurrency is only ", size_));
}

}  // namespace nearcell
