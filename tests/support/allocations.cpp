#include "support/allocations.hpp"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>

namespace {

std::atomic<std::int64_t> count = 0;
std::atomic<std::int64_t> live = 0;
std::atomic<std::int64_t> first_failing = 0;
std::atomic<std::int64_t> failures = 0;

void* allocate(std::size_t size, std::size_t alignment) {
  void* memory = nullptr;
  const std::int64_t place = count++ - first_failing;
  if ((place >= 0 && place < failures) ||
      posix_memalign(&memory, std::max(alignment, alignof(std::max_align_t)), size) != 0) {
    throw std::bad_alloc();
  }
  ++live;
  return memory;
}

void release(void* memory) {
  if (memory != nullptr) --live;
  std::free(memory);
}

}  // namespace

void* operator new(std::size_t size) { return allocate(size, 1); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate(size, static_cast<std::size_t>(alignment));
}
void operator delete(void* memory) noexcept { release(memory); }
void operator delete(void* memory, std::size_t) noexcept { release(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { release(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { release(memory); }

namespace nearcell::test {

std::int64_t allocation_count() { return count; }

std::int64_t live_allocations() { return live; }

void fail_allocations(std::int64_t first, std::int64_t number) {
  first_failing = first;
  failures = number;
}

}  // namespace nearcell::test
