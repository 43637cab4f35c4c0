#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace nearcell {

/// Below this many bytes, finding out what the process may use costs more than it could save.
inline constexpr double kHarmlessBytes = 16e6;

/// The bytes that this process shares with the others of its machine or control group.
std::uint64_t machine_memory();

/// The bytes that this process may use: the least of the machine's memory, its control group's
/// limit and its resource limits.
std::uint64_t process_memory();

/// Of the `spare` bytes that would be nice to have beyond `needed`, as many as leave the process
/// plenty.
std::size_t affordable_spare(std::size_t needed, std::size_t spare);

/// Throws LimitError if `bytes` for `what` are more than the process may use. Given how many of
/// them are `held` already, it also refuses more than the process has left.
void require_memory(std::string_view what, double bytes, std::optional<double> held = {});

/// The most bytes that this process has had resident.
double peak_memory();

}  // namespace nearcell
