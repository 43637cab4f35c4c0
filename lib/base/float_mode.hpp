// Shields the library's arithmetic from the host's floating-point mode.
#pragma once

#ifdef __SSE2__
#include <xmmintrin.h>
#else
#include <cfenv>
#endif

namespace nearcell {

/// While alive, this thread rounds to nearest, keeps subnormal numbers and traps nothing.
class StandardFloatMode {
 public:
  StandardFloatMode(const StandardFloatMode&) = delete;
  StandardFloatMode& operator=(const StandardFloatMode&) = delete;

#ifdef __SSE2__
  // <cfenv> would also save and load the unused x87 state, which is many times slower.
  StandardFloatMode() : saved_(_mm_getcsr()) { _mm_setcsr(_MM_MASK_MASK); }
  ~StandardFloatMode() { _mm_setcsr(saved_); }

 private:
  unsigned saved_;
#else
  StandardFloatMode() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~StandardFloatMode() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
#endif
};

}  // namespace nearcell
