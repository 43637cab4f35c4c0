#include "base/buffer.hpp"

#include <sys/mman.h>

#include <new>

#include "base/process_memory.hpp"

namespace nearcell {

namespace {
constexpr std::size_t kHugePage = std::size_t{2} << 20;
}

Bytes::Bytes(std::size_t size, Pages pages) {
  require_memory("one more array", static_cast<double>(size), 0);
  const bool huge = pages == Pages::kHugeIfLarge && size >= 2 * kHugePage;
  const std::size_t alignment = huge ? kHugePage : kCacheLine;
  // Aligning by hand keeps small blocks on the allocator's fast path.
  std::size_t space = size + alignment;
  block_ = ::operator new(space);
  void* start = block_;
  data_ = static_cast<std::byte*>(std::align(alignment, size, start, space));
  size_ = size;
#ifdef MADV_HUGEPAGE
  if (huge) madvise(data_, size / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

void Bytes::grow(std::size_t size, Pages pages) {
  *this = Bytes();
  *this = Bytes(size + affordable_spare(size, size / 8), pages);
}

Bytes::~Bytes() { ::operator delete(block_); }

}  // namespace nearcell
