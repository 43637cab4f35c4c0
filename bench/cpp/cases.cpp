#include "cases.hpp"

#include <algorithm>
#include <stdexcept>

namespace nearcell::bench {

workloads::Workload Recipe::generate(const Plan& plan) const {
  const double scale = size < 1e5 ? std::min(1.0, 10 * plan.scale) : plan.scale;
  return workloads::generate(kind, static_cast<std::size_t>(size * (size < 1e3 ? 1 : scale)),
                             plan.seed);
}

void add_case(const std::string& workload, const std::string& name,
              const std::function<void(State&)>& run) {
  benchmark::RegisterBenchmark((workload + "/" + name).c_str(), run)
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

void require(bool holds, const std::string& workload, const std::string& claim) {
  if (!holds) throw std::runtime_error(workload + ": it is not so that " + claim);
}

}  // namespace nearcell::bench
