#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/arena.hpp"

namespace nearcell {

struct SortedTag {
  std::uint32_t tag;
  std::uint32_t arrival;  ///< Its place before the sort.
};

/// A stable radix sort by tag >> `shift`, which must be under `limit`. The result lives in
/// `scratch`.
const SortedTag* sort_tags(std::span<const std::uint32_t> tags, unsigned shift, std::size_t limit,
                           Arena& scratch);

}  // namespace nearcell
