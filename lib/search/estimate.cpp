#include "search/estimate.hpp"

#include <algorithm>
#include <atomic>

#include "base/hash.hpp"
#include "grid/walk.hpp"

namespace nearcell {

namespace {

constexpr std::size_t kTestsPerNode = 16;
constexpr std::size_t kSamplesPerTask = 4;

double estimate_row(const Scene& scene, const ImageTable& images, std::size_t position) {
  const Vec3 query = scene.queries().wrapped(position);
  const double limit = scene.reach() * scene.reach();
  double entries = 0;
  walk(scene.points(), images, {query, query}, scene.reach(),
       [&](const Node& node, std::uint32_t image) {
         const std::size_t tests = std::min(node.size(), kTestsPerNode);
         // Another offset for each query, so that their errors average out.
         const std::size_t offset = scramble(position) % node.size();
         std::size_t hits = 0;
         for (std::size_t k = 0; k < tests; ++k) {
           const auto step = static_cast<std::uint32_t>((k * node.size() + offset) / tests);
           const Vec3 point = scene.points().wrapped(node.begin + step);
           Vec3 vector = images.images()[image].offset;
           for (std::size_t c = 0; c < 3; ++c) vector[c] += point[c] - query[c];
           hits += squared_length(vector) <= limit ? 1 : 0;
         }
         entries += static_cast<double>(hits * node.size()) / static_cast<double>(tests);
       });
  return entries;
}

}  // namespace

double estimate_entries(const Scene& scene, std::size_t samples, double enough, ImageTable& images,
                        Team& team) {
  const std::size_t queries = scene.queries().size();
  samples = std::min(samples, queries);
  const double weight = images.list_sample(scene.lattice(), scene.horizon().images) *
                        static_cast<double>(queries) / static_cast<double>(samples);
  std::atomic<double> total = 0;
  std::atomic<std::size_t> sampled = 0;
  const std::size_t tasks = divide_up(samples, kSamplesPerTask);
  team.for_each(tasks, [&](std::size_t task, Worker&) {
    if (total > enough) return;
    double entries = 0;
    std::size_t count = 0;
    for (std::size_t k = task; k < samples; k += tasks, ++count) {
      entries += estimate_row(scene, images, stratified_sample(k, samples, queries));
    }
    total += entries * weight;
    sampled += count;
  });
  return total * static_cast<double>(samples) / static_cast<double>(sampled);
}

}  // namespace nearcell
