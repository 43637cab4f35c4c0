#include "recycler.hpp"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "base/process_memory.hpp"

namespace nearcell::python {

namespace {

constexpr std::size_t kMaxObjects = 64;
constexpr std::uint64_t kMaxBytes = std::uint64_t{4} << 30;
constexpr std::uint64_t kShareOfProcess = 8;
/// This much may stay for good. Above it, a thread frees what has been idle for kIdleSeconds.
constexpr std::size_t kLastingBytes = std::size_t{32} << 20;
constexpr std::uint64_t kIdleSeconds = 3;

/// Waste under this is ignored, and a small object is kept however wasteful it is.
constexpr std::size_t kTrivialBytes = std::size_t{4} << 10;
constexpr std::size_t kSmallObjectBytes = std::size_t{2} << 20;
constexpr int kMaxWastefulUses = 4;

class Shelf {
 public:
  /// Never destroyed, since arrays and the sweeping thread may outlive static objects.
  static Shelf& instance() {
    static auto* const shelf = new Shelf;
    return *shelf;
  }

  std::unique_ptr<Reusable> take(const ReuseKey& key) {
    const std::scoped_lock lock(mutex_);
    for (std::size_t position = idle_.size(); position-- > 0;) {
      if (idle_[position].object->key() == key) return remove(position);
    }
    return nullptr;
  }

  void put(std::unique_ptr<Reusable> object) {
    if (object->bytes() > budget_) return;
    const std::scoped_lock lock(mutex_);
    while (idle_.size() == kMaxObjects || bytes_ + object->bytes() > budget_) remove(0);
    bytes_ += object->bytes();
    idle_.push_back({std::move(object), seconds_});
    if (bytes_ > kLastingBytes && !sweeping_) start_sweeping();
  }

  std::size_t release() {
    const std::scoped_lock lock(mutex_);
    return clear();
  }

 private:
  struct Idle {
    std::unique_ptr<Reusable> object;
    std::uint64_t since;
  };

  Shelf() {
    idle_.reserve(kMaxObjects);
    // After a fork every idle page would be copied on its next use, so none is worth keeping.
    const auto before = [] {
      instance().mutex_.lock();
      instance().clear();
    };
    const auto in_parent = [] { instance().mutex_.unlock(); };
    const auto in_child = [] {
      instance().sweeping_ = false;
      instance().mutex_.unlock();
    };
    pthread_atfork(before, in_parent, in_child);
  }

  std::unique_ptr<Reusable> remove(std::size_t position) {
    std::unique_ptr<Reusable> object = std::move(idle_[position].object);
    idle_.erase(idle_.begin() + static_cast<std::ptrdiff_t>(position));
    bytes_ -= object->bytes();
    return object;
  }

  std::size_t clear() {
    idle_.clear();
    return std::exchange(bytes_, 0);
  }

  void start_sweeping() {
    try {
      std::thread([this] { sweep(); }).detach();
      sweeping_ = true;
    } catch (const std::exception&) {
      clear();
    }
  }

  void sweep() {
    for (bool more = true; more;) {
      std::this_thread::sleep_for(std::chrono::seconds(1));
      const std::scoped_lock lock(mutex_);
      ++seconds_;
      while (!idle_.empty() && seconds_ - idle_.front().since > kIdleSeconds) remove(0);
      more = sweeping_ = bytes_ > kLastingBytes;
    }
  }

  const std::uint64_t budget_ = std::min(kMaxBytes, process_memory() / kShareOfProcess);
  std::mutex mutex_;        // Guards what follows.
  std::vector<Idle> idle_;  // The longest idle first.
  std::size_t bytes_ = 0;
  std::uint64_t seconds_ = 0;  // Counted by the sweeping thread, so that no call reads a clock.
  bool sweeping_ = false;
};

}  // namespace

void Reusable::note_use(std::size_t bytes) {
  bytes_ = std::max(bytes_, bytes);
  const bool wasteful = bytes_ > 2 * bytes + kTrivialBytes;
  wasteful_uses_ = wasteful ? std::min(wasteful_uses_ + 1, kMaxWastefulUses) : 0;
}

std::unique_ptr<Reusable> take_idle(const ReuseKey& key) { return Shelf::instance().take(key); }

void recycle(std::unique_ptr<Reusable> object) noexcept {
  // Or else small searches would keep the memory of one large search from ever falling idle.
  if (object->wasteful_uses() == kMaxWastefulUses && object->bytes() > kSmallObjectBytes) return;
  Shelf::instance().put(std::move(object));
}

std::size_t release_idle() noexcept { return Shelf::instance().release(); }

}  // namespace nearcell::python
