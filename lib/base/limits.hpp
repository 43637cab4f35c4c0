// The limits that docs/results.md states.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

namespace nearcell {

inline constexpr std::size_t kMostPoints = std::numeric_limits<std::int32_t>::max();
inline constexpr int kMostThreads = 4096;
inline constexpr double kLargestLength = 1e100;
inline constexpr double kSmallestRadius = 1e-100;
inline constexpr double kMostPeriods = 0x1p30;
/// The least volume that periodic vectors may span when scaled to unit length.
inline constexpr double kLeastVolume = 1e-9;

}  // namespace nearcell
