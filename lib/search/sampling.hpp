#pragma once

#include <algorithm>
#include <atomic>

#include "base/hash.hpp"
#include "parallel/team.hpp"

namespace nearcell {

/// Estimates the sum of value_of(i, worker) over `size` items, from an even sample. It stops
/// sampling once the sum is sure to pass `enough`.
template <class ValueOf>
double estimate_sum(std::size_t size, std::size_t samples, double enough, Team& team,
                    const ValueOf& value_of) {
  constexpr std::size_t kSamplesPerTask = 4;
  samples = std::min(samples, size);
  const std::size_t tasks = divide_up(samples, kSamplesPerTask);
  std::atomic<double> sum = 0;
  std::atomic<std::size_t> sampled = 0;
  team.for_each(tasks, [&](std::size_t task, Worker& worker) {
    if (sum * static_cast<double>(size) > enough * static_cast<double>(samples)) return;
    for (std::size_t k = task; k < samples; k += tasks, ++sampled) {
      const Arena::Scope scope(worker.scratch);
      sum += static_cast<double>(value_of(stratified_sample(k, samples, size), worker));
    }
  });
  return sum * static_cast<double>(size) / static_cast<double>(std::max<std::size_t>(sampled, 1));
}

}  // namespace nearcell
