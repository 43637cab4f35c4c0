#include "search/estimate.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "base/hash.hpp"
#include "grid/walk.hpp"

namespace nearcell {

namespace {

constexpr std::size_t kTestsPerNode = 16;
constexpr std::size_t kSamplesPerTask = 4;
constexpr std::size_t kQueriesPerSample = 4096;

double estimate_row(const Scene& scene, const ImageTable& images, std::size_t position,
                    std::size_t query_class) {
  const Vec3 query = scene.queries().wrapped(position);
  const std::uint32_t row = scene.queries().order()[position];
  double entries = 0;
  walk(scene.points(), images, {query, query},
       scene.reaches(scene.cutoffs().from_rows(query_class, {&row, 1}).by_class),
       [&](const Node& node, std::uint32_t image, std::size_t) {
         const std::size_t tests = std::min(node.size(), kTestsPerNode);
         // Another offset for each query, so that their errors average out.
         const std::size_t offset = scramble(position) % node.size();
         std::size_t hits = 0;
         for (std::size_t k = 0; k < tests; ++k) {
           const auto step = static_cast<std::uint32_t>((k * node.size() + offset) / tests);
           const Vec3 point = scene.points().wrapped(node.begin + step);
           Vec3 vector = images.images()[image].offset;
           for (std::size_t c = 0; c < 3; ++c) vector[c] += point[c] - query[c];
           const std::uint32_t index = scene.points().order()[node.begin + step];
           const double reach =
               scene.horizon().widen(std::sqrt(scene.cutoffs().squared(row, index)));
           hits += squared_length(vector) <= reach * reach ? 1 : 0;
         }
         entries += static_cast<double>(hits * node.size()) / static_cast<double>(tests);
       });
  return entries;
}

double estimate_class(const Scene& scene, const Index::Class& group, std::size_t samples,
                      double enough, const ImageTable& images, double image_weight, Team& team) {
  const std::size_t queries = group.root->size();
  samples = std::min(samples, queries);
  const double weight = image_weight * static_cast<double>(queries) / static_cast<double>(samples);
  std::atomic<double> total = 0;
  std::atomic<std::size_t> sampled = 0;
  const std::size_t tasks = divide_up(samples, kSamplesPerTask);
  team.for_each(tasks, [&](std::size_t task, Worker&) {
    if (total > enough) return;
    double entries = 0;
    std::size_t count = 0;
    for (std::size_t k = task; k < samples; k += tasks, ++count) {
      entries += estimate_row(
          scene, images, group.root->begin + stratified_sample(k, samples, queries), group.number);
    }
    total += entries * weight;
    sampled += count;
  });
  return total * static_cast<double>(samples) / static_cast<double>(sampled);
}

}  // namespace

// Each class is sampled for itself, since a few large points may have most of the entries.
double estimate_entries(const Scene& scene, std::size_t samples, double enough, ImageTable& images,
                        Team& team) {
  const double image_weight = images.list_sample(scene.lattice(), scene.horizon().images);
  double total = 0;
  for (const Index::Class& group : scene.query_classes()) {
    const std::size_t own = group.root->size() / kQueriesPerSample + samples;
    total += estimate_class(scene, group, own, enough, images, image_weight, team);
  }
  return total;
}

}  // namespace nearcell
