#include "parallel/affinity.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#if NEARCELL_WITH_OPENMP
#include <omp.h>
#else
extern "C" int omp_get_num_places();
extern "C" int omp_get_place_num_procs(int place);
extern "C" void omp_get_place_proc_ids(int place, int* ids);
#endif
// The host may use OpenMP although this build does not.
#pragma weak omp_get_num_places
#pragma weak omp_get_place_num_procs
#pragma weak omp_get_place_proc_ids

namespace nearcell {

namespace {

// Like the kernel's masks, a bitset is an array of unsigned long with the lowest bits first.
static_assert(sizeof(CpuSet) == CPU_ALLOC_SIZE(CpuSet().size()));

struct OpenMpRuntime {
  int (*place_count)();
  int (*place_size)(int place);
  void (*place_ids)(int place, int* ids);

  [[nodiscard]] CpuSet cpus_of(int place) const {
    std::vector<int> ids(place_size(place));
    place_ids(place, ids.data());
    CpuSet cpus;
    for (const int id : ids) cpus.set(id);
    return cpus;
  }

  /// The CPUs of all places if `affinity` is the first place, and otherwise none.
  [[nodiscard]] CpuSet places_if_first_is(const CpuSet& affinity) const {
    if (place_count == nullptr || place_size == nullptr || place_ids == nullptr) return {};
    const int count = place_count();
    if (count == 0 || cpus_of(0) != affinity) return {};
    CpuSet cpus;
    for (int place = 0; place < count; ++place) cpus |= cpus_of(place);
    return cpus;
  }
};

bool openmp_may_bind() {
  return std::ranges::any_of(
      std::array{"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"},
      [](const char* variable) { return std::getenv(variable) != nullptr; });
}

/// Python packages each bring a copy, whose symbols are private to them. Copies of LLVM's runtime
/// are left alone, since asking one starts it, and it aborts if another has started.
std::vector<std::string> loaded_libgomp_paths() {
  std::vector<std::string> paths;
  const auto collect = [](dl_phdr_info* library, std::size_t, void* found) {
    if (std::string_view(library->dlpi_name).contains("/libgomp"))
      static_cast<std::vector<std::string>*>(found)->emplace_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(collect, &paths);
  return paths;
}

}  // namespace

CpuSet affinity_of(pid_t thread) {
  CpuSet cpus;
  if (sched_getaffinity(thread, sizeof cpus, reinterpret_cast<cpu_set_t*>(&cpus)) == 0) return cpus;
  return ~CpuSet() >> (cpus.size() - std::max(1U, std::thread::hardware_concurrency()));
}

void set_affinity(pid_t thread, const CpuSet& cpus) {
  sched_setaffinity(thread, sizeof cpus, reinterpret_cast<const cpu_set_t*>(&cpus));
}

CpuSet process_cpus() {
  const CpuSet main_thread = affinity_of(getpid());
  if (!openmp_may_bind()) return main_thread;

  const CpuSet caller = affinity_of(kThisThread);
  const OpenMpRuntime linked = {omp_get_num_places, omp_get_place_num_procs,
                                omp_get_place_proc_ids};
  CpuSet cpus = main_thread | linked.places_if_first_is(main_thread);
  set_affinity(kThisThread, caller);  // LLVM's runtime binds a thread that asks it about places.

  for (const std::string& path : loaded_libgomp_paths()) {
    void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) continue;
    const OpenMpRuntime loaded = {
        reinterpret_cast<int (*)()>(dlsym(library, "omp_get_num_places")),
        reinterpret_cast<int (*)(int)>(dlsym(library, "omp_get_place_num_procs")),
        reinterpret_cast<void (*)(int, int*)>(dlsym(library, "omp_get_place_proc_ids"))};
    cpus |= loaded.places_if_first_is(main_thread);
    dlclose(library);
  }
  return cpus;
}

}  // namespace nearcell
