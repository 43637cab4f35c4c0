// The last step of a nearest search: from a few entries that may be the nearest, to those that are.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>

#include "base/arena.hpp"
#include "index/index.hpp"
#include "results/sink.hpp"
#include "search/search_bounds.hpp"

namespace nearcell {

/// Throws LimitError if a row with so many candidates is too long for memory.
void require_room_for_row(std::size_t candidates);

struct NearestRules {
  /// Throws InputError if either is invalid.
  static NearestRules checked(std::int64_t k, std::optional<double> max_distance);

  std::size_t k = 1;
  double max_distance = std::numeric_limits<double>::infinity();
  bool vectors = false;
  /// If not null, a maximum distance for each row, which is no greater than the common one.
  const double* max_distances = nullptr;

  [[nodiscard]] double max_distance_of(std::uint32_t row) const {
    return max_distances != nullptr ? max_distances[row] : max_distance;
  }
};

/// A nearest search, as each row sees it.
struct NearestGoal {
  /// Throws LimitError if one row is too long for memory.
  NearestGoal(const Index& points, const kernels::Kernels& kernels, const NearestRules& rules,
              const Spread& queries, bool drops_self);

  /// Of duplicates, only those with the lowest indices can be wanted, and they come first.
  [[nodiscard]] std::size_t end_of_wanted(const Node& node) const {
    return node.begin + (node.duplicates ? std::min(node.size(), wanted) : node.size());
  }

  [[nodiscard]] double farthest_of(std::uint32_t row) const {
    return std::min(farthest, rules.max_distance_of(row));
  }

  const Index& points;
  const kernels::Kernels& kernels;
  NearestRules rules;
  bool drops_self;     ///< Whether a row's own point is among the points, and to be left out.
  std::size_t wanted;  ///< How many entries to find, counting one that is then left out.
  std::size_t first_row = 0;
  StopCheck stop{};  ///< For rows so long that one takes a noticeable time.
  SearchBounds bounds{};
  double farthest = 0;  ///< The lesser of max_distance and the longest that an entry may be.
};

/// A query, as the caller gave it.
struct Query {
  static Query at(const Index& queries, std::uint32_t position) {
    const std::uint32_t row = queries.order()[position];
    const Periods periods = queries.any_wrapped() ? queries.points().periods()[row] : Periods{};
    return {row, is_zero(periods) ? queries.wrapped(position) : queries.points().originals()[row],
            periods};
  }

  std::uint32_t row;
  Vec3 position;
  Periods periods;  ///< What wrapping took off it.
};

/// Sorts by insertion while that stays cheap, as it does unless there are many ties.
template <class Less>
void sort_nearly_sorted(std::span<std::uint32_t> slots, const Less& less) {
  std::size_t moves = 0;
  for (std::size_t k = 1; k < slots.size(); ++k) {
    const std::uint32_t slot = slots[k];
    std::size_t to = k;
    for (; to > 0 && less(slot, slots[to - 1]); --to) slots[to] = slots[to - 1];
    slots[to] = slot;
    moves += k - to;
    if (moves > 16 * slots.size()) return std::sort(slots.begin(), slots.end(), less);
  }
}

/// Ranks exactly the candidates that are known to include all entries of one query, or of
/// kQueryLanes queries whose candidates are interleaved.
class Reranker {
 public:
  /// Lives in `scratch`. `count` is that of all the queries together.
  Reranker(const Index& index, const kernels::Kernels& kernels, std::size_t count, bool vectors,
           Arena& scratch);

  /// Applies the distance formula, and returns the first query's row without slots. Candidate k
  /// is the point at sorted position position_of(k), in the image with periods image_of(k). Without
  /// `any_image`, all are in the home cell. The queries must outlive this.
  template <std::size_t kLanes, class PositionOf, class ImageOf>
  const NearestRow& measure(std::span<const Query, kLanes> queries, bool any_image,
                            const PositionOf& position_of, const ImageOf& image_of) {
    const Index& index = index_;
    const std::uint32_t* order = index.order();
    const auto sorted = index.columns(0, 0).axis;
    const auto positions = positions_;
    const std::size_t count = count_;
    std::uint32_t* indices = indices_;
#pragma GCC unroll 4
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t position = position_of(k);
      indices[k] = order[position];
      for (std::size_t c = 0; c < 3; ++c) positions[c][k] = sorted[c][position];
    }
    queries_ = queries;
    const auto is_home = [](const Query& query) { return is_zero(query.periods); };
    if (!any_image && !index.any_wrapped() && std::ranges::all_of(queries, is_home))
      return measure_loaded({});
    const Periods* periods = index.any_wrapped() ? index.points().periods() : nullptr;
    const auto shifts = shifts_;
    for (std::size_t k = 0; k < count; ++k) {
      const Shift shift =
          detail::decode_shift(image_of(k), queries[k % kLanes].periods,
                               periods != nullptr ? periods[indices[k]] : Periods{});
      for (std::size_t c = 0; c < 3; ++c) shifts[c][k] = shift[c];
    }
    if (periods != nullptr) unwrap();
    return measure_loaded(shifts);
  }

  /// For all lanes at once, before decide(): sorts the candidates that ties have left out of order.
  void sort(const NearestGoal& goal, std::span<const std::size_t, kernels::kQueryLanes> counts,
            Arena& scratch);

  /// Ranks the first `count` candidates of one query, which should be nearly in order. The row
  /// lasts until the next call. Throws InputError if the last spans too many periods.
  const NearestRow& decide(const NearestGoal& goal, std::size_t lane, std::size_t count);

 private:
  const NearestRow& measure_loaded(const std::array<std::int32_t*, 3>& shifts);

  /// Points the row at the candidates of one query.
  NearestRow& show(std::size_t lane);

  /// Gives them the caller's own coordinates.
  void unwrap();

  const Index& index_;
  const kernels::Kernels& kernels_;
  std::size_t count_;
  std::span<const Query> queries_;
  NearestRow row_{};
  std::uint32_t* indices_;
  std::array<double*, 3> positions_;
  std::array<std::int32_t*, 3> shifts_;
  double* squared_;
  double* distances_;
  Vec3* vectors_;
  std::uint32_t* arrivals_;  // The slots of any one query's candidates, as they came.
  std::uint32_t* slots_;
  const std::int64_t* sorted_tags_ = nullptr;  // After sort(): each an index, and then a slot.
  std::size_t sorted_length_ = 0;
  std::array<double, kernels::kQueryLanes> rising_;  // How many of each lane are in order.
};

}  // namespace nearcell
