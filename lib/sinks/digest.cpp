#include "sinks/digest.hpp"

#include <algorithm>

#include "nearcell/lists.hpp"
#include "nearcell/nearest.hpp"

namespace nearcell {

namespace {

/// shifts_of(i) gives a function from a place in row i to its shift.
template <class List, class ShiftsOf>
std::uint64_t sum_rows(const List& list, const ShiftsOf& shifts_of) {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < list.size(); ++i) {
    const auto row = list[i];
    const auto shift = shifts_of(i);
    RowHash hash(list.first_row() + i);
    for (std::size_t k = 0; k < row.size() && row[k] >= 0; ++k) {
      hash.add(static_cast<std::uint64_t>(row[k]), shift(k));
    }
    sum += hash.value();
  }
  return sum;
}

/// For a row that starts at entry `first` of a list in flat arrays.
template <class List>
auto flat_shifts(const List& list, std::size_t first) {
  return [&list, first, width = list.shifts().empty() ? 0 : list.dimension()](std::size_t k) {
    Shift shift{};
    std::ranges::copy(list.shifts().subspan((first + k) * width, width), shift.begin());
    return shift;
  };
}

}  // namespace

std::uint64_t digest(const NeighborList& list) {
  return sum_rows(list, [&](std::size_t i) {
    return [shifts = list.shifts(i)](std::size_t k) {
      return k < shifts.size() ? shifts[k] : Shift{};
    };
  });
}

std::uint64_t digest(const CsrList& list) {
  return sum_rows(list, [&](std::size_t i) {
    return flat_shifts(list, static_cast<std::size_t>(list.offsets()[i]));
  });
}

std::uint64_t digest(const NearestList& list) {
  return sum_rows(list, [&](std::size_t i) { return flat_shifts(list, i * list.k()); });
}

}  // namespace nearcell
