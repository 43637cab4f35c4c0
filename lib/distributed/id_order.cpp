#include "distributed/id_order.hpp"

#include <optional>

#include "base/limits.hpp"
#include "base/message.hpp"
#include "nearcell/errors.hpp"

namespace nearcell::mpi {

namespace {

/// Points, by ascending id.
struct ById {
  std::span<const std::uint32_t> order;
  const std::int64_t* ids;

  [[nodiscard]] std::int64_t id(std::size_t k) const { return ids[order[k]]; }
};

/// Calls use(local index, rank) for the points of both, where those of `b` count from
/// `first_of_b`. Tasks are even ranges of `a`.
template <class Use>
void merge_by_id(const ById& a, const ById& b, std::size_t first_of_b, const Use& use, Team& team) {
  const auto before = [&](std::size_t k) {
    if (k == 0 || k >= a.order.size()) return k == 0 ? 0 : b.order.size();
    const auto is_before = [&](std::uint32_t i) { return b.ids[i] < a.id(k); };
    return static_cast<std::size_t>(std::ranges::partition_point(b.order, is_before) -
                                    b.order.begin());
  };
  team.for_ranges(std::max<std::size_t>(a.order.size(), 1), [&](std::size_t i, std::size_t end) {
    const std::size_t i_end = std::min(end, a.order.size());
    const std::size_t j_end = before(end);
    std::optional<std::int64_t> last = i > 0 ? std::optional(a.id(i - 1)) : std::nullopt;
    for (std::size_t j = before(i); i < i_end || j < j_end;) {
      // Which comes next cannot be predicted, so both are read and one is chosen.
      const std::uint32_t of_a = i < i_end ? a.order[i] : 0;
      const std::uint32_t of_b = j < j_end ? b.order[j] : 0;
      const std::int64_t id_a = i < i_end ? a.ids[of_a] : INT64_MAX;
      const std::int64_t id_b = j < j_end ? b.ids[of_b] : INT64_MAX;
      const std::size_t takes_b = ((i == i_end) | (id_b < id_a)) ? 1 : 0;
      const std::int64_t id = std::min(id_a, id_b);
      if (std::exchange(last, id) == id) throw InputError(message("two points have the id ", id));
      use(of_a + takes_b * (first_of_b + of_b - of_a), i + j);
      i += 1 - takes_b;
      j += takes_b;
    }
  });
}

}  // namespace

void IdOrder::merge(std::span<const std::int64_t> own, std::span<const std::uint32_t> order,
                    std::span<const std::int64_t> halo, Team& team) {
  require(Limit::kPoints, "the points of a rank and its halo would number",
          static_cast<double>(own.size() + halo.size()), kMaxPoints);
  const ById owned = {order, own.data()};
  const ById copies = {halo_order_.of(halo, team), halo.data()};
  const std::span indices = memory_.sized(order.size() + halo.size());
  std::uint32_t* ranks = ranks_.reserve(own.size() + halo.size());
  const auto note = [=](std::size_t index, std::size_t rank) {
    indices[rank] = static_cast<std::uint32_t>(index);
    ranks[index] = static_cast<std::uint32_t>(rank);
  };
  merge_by_id(owned, copies, own.size(), note, team);
  local_indices_ = indices;
}

}  // namespace nearcell::mpi
