#include "adapters/mpi/local_set.hpp"

#include "base/limits.hpp"
#include "base/message.hpp"
#include "nearcell/errors.hpp"

namespace nearcell::mpi {

namespace {

/// Points, by ascending id.
struct Run {
  std::span<const std::uint32_t> order;
  const std::int64_t* ids;

  [[nodiscard]] std::int64_t id(std::size_t k) const { return ids[order[k]]; }
};

/// Calls use(point, its place) for the points of `run`, as merged with `other`.
template <class Use>
void merge_into(const Run& run, const Run& other, const Use& use, Team& team) {
  team.for_ranges(run.order.size(), [&](std::size_t begin, std::size_t end) {
    const auto is_before = [&](std::uint32_t i) { return other.ids[i] < run.id(begin); };
    auto before = static_cast<std::size_t>(std::ranges::partition_point(other.order, is_before) -
                                           other.order.begin());
    for (std::size_t k = begin; k < end; ++k) {
      const std::int64_t id = run.id(k);
      while (before < other.order.size() && other.id(before) < id) ++before;
      if ((k > 0 && run.id(k - 1) == id) || (before < other.order.size() && other.id(before) == id))
        throw InputError(message("two points have the id ", id));
      use(run.order[k], k + before);
    }
  });
}

}  // namespace

void LocalSet::merge(const Points& own, std::span<const std::uint32_t> order, const Points& halo,
                     Team& team) {
  if (own.size() + halo.size() > kMostPoints) {
    throw LimitError(message("a rank would hold ", own.size() + halo.size(),
                             " points with its halo, but the limit is ", kMostPoints));
  }
  const Run owned = {order, attributes_of(own).ids->data()};
  const Run copies = {halo_order_.of(*attributes_of(halo).ids, team),
                      attributes_of(halo).ids->data()};
  const std::span indices = local_indices_.sized(order.size() + halo.size());
  std::uint32_t* places = places_.reserve(own.size());
  merge_into(
      owned, copies,
      [=](std::uint32_t i, std::size_t place) {
        indices[place] = i;
        places[i] = static_cast<std::uint32_t>(place);
      },
      team);
  const auto first = static_cast<std::uint32_t>(own.size());
  merge_into(
      copies, owned, [=](std::uint32_t i, std::size_t place) { indices[place] = first + i; }, team);
  store_.gather(own, halo, indices, team);
}

}  // namespace nearcell::mpi
