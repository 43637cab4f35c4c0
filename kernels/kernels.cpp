// Compiles every kernel for each instruction set, and lists the tables that this CPU can run.
#include "kernels/kernels.hpp"

#include <vector>

// The same targets whatever -march the host builds with. Kernels need vectors of a size known when
// compiling, which rules out SVE and RVV. On Arm, they need only the NEON that the compiler
// already assumes. Highway's HWY_NEON also needs AES, which some CPUs and compilers lack.
#define HWY_COMPILE_ALL_ATTAINABLE
#define HWY_DISABLED_TARGETS \
  (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_BASELINE_NEON | HWY_EMU128 | HWY_SCALAR))

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/kernels.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/highway.h>

#include "kernels/distance-inl.hpp"
#include "kernels/keys-inl.hpp"
#include "kernels/motion-inl.hpp"
#include "kernels/narrow-inl.hpp"
#include "kernels/nearest-inl.hpp"
#include "kernels/radius-inl.hpp"
#include "kernels/rules-inl.hpp"

namespace nearcell::kernels::HWY_NAMESPACE {

constexpr Kernels kTable = {
    .name = HWY_TARGET == HWY_AVX3                  ? "avx512"
            : HWY_TARGET == HWY_AVX2                ? "avx2"
            : HWY_TARGET == HWY_SSE4                ? "sse4"
            : (HWY_TARGET & HWY_BASELINE_NEON) != 0 ? "neon"
                                                    : "portable",
    .in_range = in_range,
    .wrap = wrap,
    .bounds = bounds,
    .number_cells = number_cells,
    .gather = gather,
    .narrow = narrow,
    .narrow_along = narrow_along,
    .select_plane = select_plane,
    .partition = partition,
    .least_tag = least_tag,
    .locate = locate,
    .center = center,
    .mark_hits = mark_hits,
    .list_borderline = list_borderline,
    .count_hits = count_hits,
    .expand_hits = expand_hits,

    .scatter_hits = scatter_hits,
    .list_unusual = list_unusual,
    .list_columns = list_columns,
    .range_of = range_of,
    .types_among = types_among,
    .fit_bands = fit_bands,
    .subtract_by_type = subtract_by_type,
    .assign_by_id = assign_by_id,
    .measure_motion = measure_motion,
    .to_fixed_point = to_fixed_point,
    .merge_top_k = merge_top_k,
    .any_reaches = any_reaches,
    .sieve = sieve,
    .list_near = list_near,
    .rank = rank,
    .list_points = list_points,
    .count_rising = count_rising,
    .sort_lanes = sort_lanes,
    .bound_least = bound_least,
    .measure = measure,

    .move_sites = move_sites,
    .measure_sites = measure_sites,

};

}  // namespace nearcell::kernels::HWY_NAMESPACE

#if HWY_ONCE
namespace nearcell::kernels {

std::span<const Kernels* const> usable_kernels() {
  // Asking the CPU takes microseconds, and far longer in a virtual machine.
  static const std::vector<const Kernels*> usable = [] {
    std::vector<const Kernels*> tables;
#if HWY_TARGETS & HWY_BASELINE_NEON
    tables.push_back(&HWY_STATIC_DISPATCH(kTable));
#else
    const std::int64_t supported = hwy::SupportedTargets();
    const auto add = [&](std::int64_t target, const Kernels* table) {
      if (table != nullptr && (supported & target) != 0) tables.push_back(table);
    };
    add(HWY_AVX3, HWY_CHOOSE_AVX3(kTable));
    add(HWY_AVX2, HWY_CHOOSE_AVX2(kTable));
    add(HWY_SSE4, HWY_CHOOSE_SSE4(kTable));
#endif
    tables.push_back(HWY_CHOOSE_FALLBACK(kTable));
    return tables;
  }();
  return usable;
}

}  // namespace nearcell::kernels
#endif
