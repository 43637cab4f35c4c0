// The built-in executors.
#pragma once

#include <memory>
#include <string_view>

#include "nearcell/executor.hpp"

namespace nearcell {

/// Makes one by name, or the default for an empty name. Zero threads means the default count.
/// Starts no thread and makes no system call, so that a tiny search pays for neither.
std::unique_ptr<Executor> make_executor(std::string_view name, int threads);

/// How many forks lie between the process that loaded the library and this one.
int fork_depth();

// For the executors themselves.

std::unique_ptr<Executor> make_tbb_executor(int threads);
std::unique_ptr<Executor> make_openmp_executor(int threads);
std::unique_ptr<Executor> make_thread_pool(int threads);

/// `cpus`, but no more than the CPU quota or OMP_NUM_THREADS.
int default_threads(int cpus);

/// Whether this thread is one of a team that the host started, whose other threads have the cores.
bool inside_openmp_region();
bool inside_tbb_task();

}  // namespace nearcell
