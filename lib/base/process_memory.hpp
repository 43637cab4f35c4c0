#pragma once

#include <cstdint>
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

/// Throws LimitError if the process has no room left for `bytes`, beyond those that it has `held`
/// for the same purpose so far.
void require_free_memory(double bytes, std::string_view purpose, double held = 0);

/// The most bytes that this process has had resident.
double peak_memory();

/// Throws LimitError if scratch memory for `purpose` is more than the process may use.
void require_scratch(double bytes, std::string_view purpose);

}  // namespace nearcell
