// The limits that docs/results.md states, and the one way in which they are enforced.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>

#include "nearcell/errors.hpp"

namespace nearcell {

inline constexpr std::size_t kMaxPoints = std::numeric_limits<std::int32_t>::max();
inline constexpr int kMaxThreads = 4096;
inline constexpr double kMaxLength = 1e100;
inline constexpr double kMinRadius = 1e-100;
inline constexpr double kMaxPeriods = 0x1p30;
/// The least volume that periodic vectors may span when scaled to unit length.
inline constexpr double kMinVolume = 1e-9;

/// Throws LimitError, which reads "`what` `needed` `detail`, but the limit is `allowed`".
[[noreturn]] void refuse(Limit limit, std::string_view what, double needed, double allowed,
                         std::string_view detail = {});

inline void require(Limit limit, std::string_view what, double needed, double allowed) {
  if (needed > allowed) refuse(limit, what, needed, allowed);
}

inline bool is_length(double length) {
  return (length == 0) | ((length >= kMinRadius) & (length <= kMaxLength));
}

/// Throws InputError unless is_length(length). `name` says what it is.
void check_length(double length, std::string_view name, const ErrorLocation& location = {});

}  // namespace nearcell
