// Watches operator new, which linking allocations.cpp replaces for the whole program.
#pragma once

#include <cstdint>

namespace nearcell::test {

/// How many calls there have been, on any thread.
std::int64_t allocation_count();

/// Makes one call throw std::bad_alloc, after `successes` more have not. Negative means none.
void fail_allocation_after(std::int64_t successes);

}  // namespace nearcell::test
