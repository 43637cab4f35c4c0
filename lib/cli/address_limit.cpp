#include "cli/address_limit.hpp"

#include <sys/resource.h>

#include <algorithm>

#include "nearcell/search.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace nearcell::cli {

void fit_address_limit(Settings& settings) {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return;
  // Stacks of 8 MB then take a sixth of the limit at most, and heaps of 64 MB an eighth.
  const auto parts = [&](rlim_t megabytes) {
    return static_cast<int>(std::clamp<rlim_t>(limit.rlim_cur / (megabytes << 20), 1, 1 << 20));
  };
  settings.threads = std::min(Searcher(settings).threads(), parts(48));
#ifdef __GLIBC__
  mallopt(M_ARENA_MAX, parts(512));
#endif
}

}  // namespace nearcell::cli
