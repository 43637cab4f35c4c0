#include "results/digest.hpp"

namespace nearcell {

namespace {

template <class List>
std::uint64_t sum_rows(const List& list) {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < list.size(); ++i)
    sum += hash_row(list, i, list.first_row() + i, [](std::int32_t entry) { return entry; });
  return sum;
}

}  // namespace

std::uint64_t digest(const NeighborList& list) { return sum_rows(list); }
std::uint64_t digest(const CsrList& list) { return sum_rows(list); }
std::uint64_t digest(const NearestList& list) { return sum_rows(list); }

}  // namespace nearcell
