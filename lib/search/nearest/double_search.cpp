#include "search/nearest/double_search.hpp"

#include <cmath>
#include <utility>

#include "search/nearest/nearest_one.hpp"

namespace nearcell {

using kernels::kQueryLanes;

Box DoubleSearch::box_of(std::span<const std::uint32_t> positions) const {
  Box box = {queries.wrapped(positions[0]), queries.wrapped(positions[0])};
  for (const std::uint32_t position : positions)
    box = enclosing(box, {queries.wrapped(position), queries.wrapped(position)});
  return box;
}

void DoubleSearch::one_by_one(std::span<const std::uint32_t> positions) const {
  std::array<Vec3, kQueryLanes> wrapped;
  std::array<Descent, kQueryLanes> descents;
  for (std::size_t k = 0; k < positions.size(); ++k) wrapped[k] = queries.wrapped(positions[k]);
  Descent::take_all(goal.points.root(), std::span(wrapped).first(positions.size()),
                    descents.data());
  for (std::size_t k = 0; k < positions.size(); ++k) {
    const Node& next = *descents[std::min(k + 1, positions.size() - 1)].end;
    if (next.size() <= Index::kSmallLeaf) goal.points.prefetch(next.begin, next.end);
    const Arena::Scope scope(worker.scratch);
    const Query query = Query::at(queries, positions[k]);
    NearestOne one(goal, query.row, wrapped[k], worker.scratch);
    one.traverse(&descents[k]);
    sink.take(one.decide(query), worker);
  }
}

bool DoubleSearch::from_afar(std::span<const std::uint32_t> positions, std::size_t most) const {
  const Arena::Scope scope(worker.scratch);
  const Box box = box_of(positions);
  const Box center = {middle(box), middle(box)};
  NearestOne shared(goal, center.low, goal.bounds.widen(std::sqrt(squared_overhang(box, center))),
                    worker.scratch);
  shared.traverse();
  const std::size_t count = shared.finish();
  if (count > most) return false;
  for (std::size_t first = 0; first < positions.size(); first += kQueryLanes) {
    const Arena::Scope block_scope(worker.scratch);
    const std::size_t size = std::min(kQueryLanes, positions.size() - first);
    std::array<Query, kQueryLanes> block;
    std::array<std::size_t, kQueryLanes> counts{};
    for (std::size_t lane = 0; lane < kQueryLanes; ++lane) {
      block[lane] = Query::at(queries, positions[first + std::min(lane, size - 1)]);
      counts[lane] = count;
      sink.expect(block[lane].row);
    }
    Reranker all(goal.points, goal.kernels, count * kQueryLanes, goal.rules.vectors,
                 worker.scratch);
    all.measure(
        std::span(std::as_const(block)), false,
        [&](std::size_t k) { return shared.position(k / kQueryLanes); },
        [](std::size_t) { return Periods{}; });
    all.sort(goal, counts, worker.scratch);
    for (std::size_t lane = 0; lane < size; ++lane)
      sink.take(all.decide(goal, lane, count), worker);
  }
  return true;
}

}  // namespace nearcell
