#include "probes.hpp"

#include <malloc.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <string>

namespace nearcell::bench {

namespace {

double status_bytes(const std::string& key) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (double kilobytes = 0; word == key && status >> kilobytes) return 1024 * kilobytes;
  }
  throw std::runtime_error("/proc/self/status has no " + key);
}

double reset_peak() {
  malloc_trim(0);  // Freed memory that is still resident would be reused unseen.
  if (!(std::ofstream("/proc/self/clear_refs") << "5" << std::flush)) {
    throw std::runtime_error("cannot reset the peak of resident memory");
  }
  return status_bytes("VmRSS:");
}

}  // namespace

void TaskTimer::run(std::size_t count, Task& task) {
  record(stage(1)[0], serial_start_);
  std::vector<double>& times = stage(count);
  for (std::size_t index = 0; index < count; ++index) {
    const auto start = Clock::now();
    task(index, static_cast<int>(index % static_cast<std::size_t>(threads_)));
    record(times[index], start);
  }
  serial_start_ = Clock::now();
}

std::vector<double>& TaskTimer::stage(std::size_t tasks) {
  if (next_stage_ == stages_.size()) stages_.emplace_back();
  // The number of tasks may differ a little between repeats.
  stages_[next_stage_].resize(tasks, std::numeric_limits<double>::max());
  return stages_[next_stage_++];
}

void TaskTimer::record(double& best, Clock::time_point start) {
  best = std::min(best, seconds_since(start));
}

double TaskTimer::total_work() const {
  double work = 0;
  for (const auto& times : stages_) work = std::accumulate(times.begin(), times.end(), work);
  return work;
}

double TaskTimer::longest_chain() const {
  double chain = 0;
  for (const auto& times : stages_) chain += std::ranges::max(times);
  return chain;
}

// malloc_trim cannot shrink the heaps of other threads.
void PeakMemory::prepare() { mallopt(M_ARENA_MAX, 1); }

PeakMemory::PeakMemory() : start_(reset_peak()) {}

double PeakMemory::bytes() const { return status_bytes("VmHWM:") - start_; }

}  // namespace nearcell::bench
