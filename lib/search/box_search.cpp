#include "search/box_search.hpp"

#include <algorithm>
#include <atomic>

#include "base/hash.hpp"
#include "base/message.hpp"
#include "nearcell/errors.hpp"

namespace nearcell {

namespace {

constexpr std::size_t kBoxesPerSample = 256;

/// A row whose candidates are all entries.
void send_row(std::uint32_t row, std::span<const std::uint32_t> indices, Sink& sink,
              Worker& worker) {
  const auto count = static_cast<std::uint32_t>(indices.size());
  auto* words = worker.scratch.take<std::uint64_t>(count / 64 + 1);
  *std::fill_n(words, count / 64, ~std::uint64_t{0}) = (std::uint64_t{1} << (count % 64)) - 1;
  sink.take({{words, 1, count}, count, &row, &count, indices.data(), nullptr}, worker);
}

}  // namespace

void search_boxes(const Scene& scene, const Target& target, const Points& low, const Points& high,
                  const Limits& limits, Sink& sink, Team& team) {
  check_shape(low, "corners");
  check_shape(high, "corners");
  const PointReader lows(low);
  const PointReader highs(high);
  const std::size_t rows = scene.rows();
  if (high.size() != rows || low.dimension() != scene.dimension() ||
      high.dimension() != scene.dimension()) {
    throw InputError(message(
        "the corners have shapes ", rows, " x ", low.dimension(), " and ", high.size(), " x ",
        high.dimension(), ", but must match each other and the ", scene.dimension(), "-D points"));
  }
  const auto find = [&](std::size_t row, Worker& worker) {
    return PointSearch(target, worker.scratch, nullptr).in_box({lows[row], highs[row]}, row);
  };

  const auto most = static_cast<double>(rows * target.index.size());
  const Allowance allowance(limits, sink.demand(scene), rows, most);
  // Stops as soon as it is far over the limit, and then scales up what it has.
  const auto estimate = [&](std::size_t samples) {
    const double weight = static_cast<double>(rows) / static_cast<double>(samples);
    std::atomic<double> total = 0;
    std::atomic<std::size_t> sampled = 0;
    team.for_each(samples, [&](std::size_t k, Worker& worker) {
      if (sampled > 0 && !allowance.admits(total / 2)) return;
      total +=
          weight * static_cast<double>(find(stratified_sample(k, samples, rows), worker).size());
      ++sampled;
    });
    return total * static_cast<double>(samples) / static_cast<double>(sampled);
  };
  if (rows > 0 && !allowance.admits(most)) {
    // One large box can mislead a sample, so two must be far over the limit. Otherwise the search
    // stops when it gets there.
    const std::size_t samples = std::min(rows, rows / kBoxesPerSample + 8);
    const double least = std::min(estimate(samples), estimate(std::min(rows, 2 * samples + 1)));
    if (!allowance.admits(least / 2)) allowance.require(least, "about");
  }

  sink.begin(scene, team);
  std::atomic<std::uint64_t> entries = 0;
  const std::size_t step = std::min<std::size_t>(team.share(rows, 16, 1), 1024);
  team.for_each(divide_up(rows, step), [&](std::size_t task, Worker& worker) {
    const std::uint64_t before = entries;
    std::uint64_t found = 0;
    for (std::size_t row = task * step; row < std::min(rows, (task + 1) * step); ++row) {
      const Arena::Scope scope(worker.scratch);
      team.check_stop();
      const auto indices = find(row, worker);
      found += indices.size();
      allowance.require(static_cast<double>(before + found), "at least");
      send_row(static_cast<std::uint32_t>(row), indices, sink, worker);
    }
    allowance.require(static_cast<double>(entries += found), "at least");
  });
  team.settle();
  sink.finish(entries, team);
}

}  // namespace nearcell
