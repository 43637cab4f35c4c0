// Copies of whole arrays, on as many threads as a search.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "arrays.hpp"
#include "runner.hpp"

namespace nearcell::python {

/// Calls body(begin, end) for ranges that cover `size` elements. A short loop keeps the GIL and
/// stays on this thread.
template <class Body>
void for_ranges(std::size_t size, const Resources& resources, const Body& body) {
  if (!Team::is_worth_threads(size, work::kCopiedNumber)) return body(std::size_t{0}, size);
  std::unique_ptr<PooledSearcher> pooled = PooledSearcher::borrow(resources, 0);
  pooled->runner.run(
      [&] { pooled->team.assemble(size, work::kCopiedNumber).for_ranges(size, body); });
  recycle(std::move(pooled));
}

/// A new array of the same values, as To.
template <class To, class From>
Array copy_as(std::span<const From> values, Shape shape, const Resources& resources) {
  Array copy = Array::empty<To>(shape);
  for_ranges(values.size(), resources, [&](std::size_t begin, std::size_t end) {
    std::copy(values.data() + begin, values.data() + end, copy.data<To>() + begin);
  });
  return copy;
}

}  // namespace nearcell::python
