// Which CPUs the process may run on.
#pragma once

#include <sys/types.h>

#include <bitset>

namespace nearcell {

/// Has room for as many CPUs as Linux supports, where cpu_set_t stops at 1,024.
using CpuSet = std::bitset<8192>;

inline constexpr pid_t kThisThread = 0;

CpuSet affinity_of(pid_t thread);

/// A failure leaves the thread where it was, which costs only speed.
void set_affinity(pid_t thread, const CpuSet& cpus);

/// The main thread's affinity, as taskset or an MPI launcher set it. Under OMP_PROC_BIND or
/// OMP_PLACES, OpenMP narrows that to its first place, and then this is all of its places.
CpuSet process_cpus();

}  // namespace nearcell
