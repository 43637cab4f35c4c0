// Copies of whole arrays, on as many threads as a search.
#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <type_traits>

#include "arrays.hpp"
#include "base/buffer.hpp"
#include "base/float_mode.hpp"
#include "nearcell/errors.hpp"
#include "runner.hpp"

namespace nearcell::python {

/// Calls body(begin, end), which must not throw, for ranges that cover `size` elements. A short
/// loop keeps the GIL and stays on this thread.
template <class Body>
void for_ranges(std::size_t size, const Resources& resources, const Body& body) {
  static constexpr std::size_t kStep = std::size_t{1} << 16;
  if (size <= 2 * kStep) return body(std::size_t{0}, size);

  struct Ranges final : Task {
    Ranges(std::size_t size, const Body& body) : size(size), body(body) {}
    void operator()(std::size_t index, int) noexcept override {
      body(index * kStep, std::min(size, (index + 1) * kStep));
    }
    std::size_t size;
    const Body& body;
  } ranges(size, body);

  std::unique_ptr<Engine> engine = Engine::borrow(resources, 0);
  engine->runner.run([&] {
    Executor& executor = engine->runner.executor();
    if (executor.concurrency() == 1) return body(std::size_t{0}, size);
    executor.run(divide_up(size, kStep), ranges);
  });
  recycle(std::move(engine));
}

/// Rounds to nearest, and returns whether a finite value became infinite.
inline bool narrow(std::span<const double> from, float* to) {
  const StandardFloatMode mode;
  std::copy(from.begin(), from.end(), to);
  int infinities = 0;
  for (std::size_t e = 0; e < from.size(); ++e)
    infinities |= static_cast<int>(std::abs(to[e]) > std::numeric_limits<float>::max());
  if (infinities == 0) return false;
  return std::any_of(from.begin(), from.end(), [](double value) {
    return std::isfinite(value) && std::isinf(static_cast<float>(value));
  });
}

/// A new array of the same values, as To.
template <class To, class From>
Array copy_as(std::span<const From> values, Shape shape, const Resources& resources) {
  Array copy = Array::empty<To>(shape);
  std::atomic<bool> overflowed = false;
  for_ranges(values.size(), resources, [&](std::size_t begin, std::size_t end) {
    const std::span<const From> part = values.subspan(begin, end - begin);
    if constexpr (std::is_same_v<To, float>) {
      if (narrow(part, copy.data<To>() + begin)) overflowed = true;
    } else {
      std::copy(part.begin(), part.end(), copy.data<To>() + begin);
    }
  });
  if (overflowed) throw InputError("a distance is too large for float32");
  return copy;
}

}  // namespace nearcell::python
