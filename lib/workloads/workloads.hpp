// The standard kinds of point set, for benchmarks and for `nearcell generate`.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "nearcell/cell.hpp"

namespace nearcell::workloads {

struct Workload {
  std::vector<std::array<double, 3>> points;
  std::optional<Cell> cell;  ///< Periodic on every axis.
  double radius = 0;         ///< The radius at which the set is usually searched.
};

std::vector<std::string_view> kinds();

/// Makes exactly `size` points. Kinds that start from a lattice fill the smallest cube of unit
/// cells that holds that many, and leave the last sites empty. Throws InputError for an unknown
/// kind.
Workload generate(std::string_view kind, std::size_t size, std::uint64_t seed);

}  // namespace nearcell::workloads
