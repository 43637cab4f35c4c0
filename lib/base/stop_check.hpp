#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

#include "nearcell/errors.hpp"

namespace nearcell {

/// Lets a loop of tiny steps ask Settings::should_stop only now and then.
class StopCheck {
 public:
  /// Never stops.
  StopCheck() = default;
  explicit StopCheck(const std::function<bool()>& should_stop)
      : should_stop_(should_stop ? &should_stop : nullptr) {}

  /// Throws Stopped if the host has asked for that.
  void now() const {
    if (should_stop_ != nullptr && (*should_stop_)()) throw Stopped();
  }

  /// The same, once enough steps have added up.
  void after(std::size_t steps) {
    if ((steps_ += steps) < kStepsPerCheck) return;
    steps_ = 0;
    now();
  }

  /// Calls body(k) for each k under `count`, at no cost for each.
  template <class Body>
  void for_each(std::size_t count, const Body& body) {
    for (std::size_t first = 0; first < count; first += kStepsPerCheck) {
      const std::size_t end = std::min(count, first + kStepsPerCheck);
#pragma GCC unroll 4
      for (std::size_t k = first; k < end; ++k) body(k);
      after(end - first);
    }
  }

 private:
  static constexpr std::size_t kStepsPerCheck = 1 << 18;

  const std::function<bool()>* should_stop_ = nullptr;
  std::size_t steps_ = 0;
};

}  // namespace nearcell
