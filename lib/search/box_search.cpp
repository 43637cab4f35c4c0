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
  const PointReader lows(low);
  const PointReader highs(high);
  const std::size_t rows = scene.rows();
  if (high.size() != rows || low.dimension() != scene.dimension() ||
      high.dimension() != scene.dimension()) {
    throw InputError(message(
        "the corners have shapes ", rows, " x ", low.dimension(), " and ", high.size(), " x ",
        high.dimension(), ", but must match each other and the ", scene.dimension(), "-D points"));
  }
  if (rows > 0 && (lows.has_null_axis() || highs.has_null_axis()))
    throw InputError("the corners are a null pointer");
  const auto find = [&](std::size_t row, Worker& worker) {
    return PointSearch(target, worker.scratch, nullptr).in_box({lows[row], highs[row]}, row);
  };

  const auto most = static_cast<double>(rows * target.index.size());
  const Allowance allowance(limits, sink.demand(scene), rows, most);
  std::atomic<std::uint64_t> entries = 0;
  if (!allowance.admits(most)) {
    // Only a sample that is far over the limit is trusted. Otherwise the search stops when it gets
    // there.
    const std::size_t samples = rows / kBoxesPerSample;
    team.for_each(samples, [&](std::size_t k, Worker& worker) {
      const auto found =
          static_cast<double>(entries += find(stratified_sample(k, samples, rows), worker).size());
      if (!allowance.admits(found * kBoxesPerSample / 2))
        allowance.require(found * kBoxesPerSample, "about");
    });
    entries = 0;
  }

  sink.begin(scene, team);
  const std::size_t step = std::min<std::size_t>(team.share(rows, 16, 1), 1024);
  team.for_each(divide_up(rows, step), [&](std::size_t task, Worker& worker) {
    std::uint64_t found = 0;
    for (std::size_t row = task * step; row < std::min(rows, (task + 1) * step); ++row) {
      const Arena::Scope scope(worker.scratch);
      const auto indices = find(row, worker);
      send_row(static_cast<std::uint32_t>(row), indices, sink, worker);
      found += indices.size();
    }
    allowance.require(static_cast<double>(entries += found), "at least");
  });
  team.settle();
  sink.finish(entries, team);
}

}  // namespace nearcell
