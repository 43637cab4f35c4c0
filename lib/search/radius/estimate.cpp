#include "search/radius/estimate.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "index/traversal.hpp"
#include "search/sampling.hpp"

namespace nearcell {

namespace {

constexpr std::size_t kTestsPerNode = 16;

constexpr std::size_t kQueriesPerSample = 4096;

double estimate_row(const RadiusContext& context, std::size_t position, std::size_t query_class) {
  const Vec3 query = context.queries.wrapped(position);
  const std::uint32_t row = context.queries.order()[position];
  double entries = 0;
  traverse_near(
      context.points, context.images, {query, query},
      context.reaches(context.cutoffs.from_rows(query_class, {&row, 1}).by_class),
      [&](const Node& node, std::uint32_t image, std::size_t) {
        const std::size_t tests = std::min(node.size(), kTestsPerNode);
        // Another offset for each query, so that their errors average out.
        const std::size_t offset = scramble(position) % node.size();
        std::size_t hits = 0;
        for (std::size_t k = 0; k < tests; ++k) {
          const auto step = static_cast<std::uint32_t>((k * node.size() + offset) / tests);
          const Vec3 point = context.points.wrapped(node.begin + step);
          Vec3 vector = context.images.images()[image].offset;
          for (std::size_t c = 0; c < 3; ++c) vector[c] += point[c] - query[c];
          const std::uint32_t index = context.points.order()[node.begin + step];
          const double reach = context.bounds.widen(std::sqrt(context.cutoffs.squared(row, index)));
          hits += squared_length(vector) <= reach * reach ? 1 : 0;
        }
        entries += static_cast<double>(hits * node.size()) / static_cast<double>(tests);
      });
  return entries;
}

}  // namespace

// Each class is sampled for itself, since a few large points may have most of the entries.
double estimate_entries(const RadiusContext& context, std::size_t samples, double enough,
                        Team& team) {
  double total = 0;
  for (const Index::Class& group : context.query_classes) {
    const Node& root = *group.root;
    total += estimate_sum(root.size(), root.size() / kQueriesPerSample + samples, enough, team,
                          [&](std::size_t k, Worker&) {
                            return estimate_row(context, root.begin + k, group.number);
                          });
  }
  return total;
}

}  // namespace nearcell
