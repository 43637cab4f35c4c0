#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/arena.hpp"
#include "base/stop_check.hpp"
#include "kernels/kernels.hpp"

namespace nearcell {

struct SortedTag {
  std::uint32_t tag;
  std::uint32_t arrival;  ///< Its position before the sort.
};

/// A stable radix sort by tag >> `shift`, which must be under `limit`. The result lives in
/// `scratch`.
const SortedTag* sort_tags(std::span<const std::uint32_t> tags, unsigned shift, std::size_t limit,
                           Arena& scratch, StopCheck& stop);

/// Up to this many distinct keys are ranked in vectors, which is quadratic but has no branch to
/// mispredict.
inline constexpr std::uint32_t kMaxRanked = 256;

/// The positions of some keys under `limit` in ascending order, and stably. Lives in `scratch`.
std::uint32_t* order_of(std::span<const std::uint32_t> keys, bool distinct, std::size_t limit,
                        const kernels::Kernels& kernels, Arena& scratch, StopCheck stop = {});

}  // namespace nearcell
