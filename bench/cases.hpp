// The benchmarks, each named workload/case.
#pragma once

#include <cstdint>

namespace nearcell::bench {

struct Plan {
  std::uint64_t seed = 2;
  double scale = 1;      ///< Multiplies the sizes of the large sets.
  double seconds = 1.5;  ///< Each timing repeats for about this long, and keeps the best.
};

void register_cases(const Plan& plan);

}  // namespace nearcell::bench
