// Watches operator new, which linking allocations.cpp replaces for the whole program.
#pragma once

#include <cstdint>

namespace nearcell::test {

/// How many calls there have been, on any thread.
std::int64_t allocation_count();

/// How many blocks have not been freed.
std::int64_t live_allocations();

/// Makes `number` calls throw std::bad_alloc, from the one at which allocation_count() is `first`.
void fail_allocations(std::int64_t first, std::int64_t number);

}  // namespace nearcell::test
