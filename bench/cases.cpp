#include "cases.hpp"

#include <stdexcept>

namespace nearcell::bench {

workloads::Workload Recipe::generate(const Plan& plan) const {
  auto set = workloads::generate(
      kind, static_cast<std::size_t>(size * (size < 1e5 ? 1 : plan.scale)), plan.seed);
  for (auto& point : set.points) point[2] = dimension == 2 ? 0 : point[2];
  return set;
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
