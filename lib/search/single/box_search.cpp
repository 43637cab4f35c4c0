#include "search/single/box_search.hpp"

#include <algorithm>
#include <atomic>

#include "base/message.hpp"
#include "results/budget.hpp"
#include "search/sampling.hpp"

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

void search_boxes(const GridView& grid, std::size_t dimension, const Points& low,
                  const Points& high, Sink& sink, Team& team) {
  for (const Points* corners : {&low, &high})
    check_shape(*corners, {PointSet::kQueries, "corner", "corners"});
  const std::size_t rows = low.size();
  if (high.size() != rows || low.dimension() != dimension || high.dimension() != dimension) {
    throw InputError(message("the corners have shapes ", rows, " x ", low.dimension(), " and ",
                             high.size(), " x ", high.dimension(),
                             ", but must match each other and the ", dimension, "-D points"),
                     {PointSet::kQueries});
  }
  const auto find = [&, lows = PointReader(low), highs = PointReader(high)](std::size_t row,
                                                                            Worker& worker) {
    return PointSearch(grid, worker.scratch, nullptr).in_box({lows[row], highs[row]}, row);
  };
  const auto search_all = [&](const Budget& budget, Sink& into) {
    std::atomic<std::uint64_t> entries = 0;
    const std::size_t step = std::min<std::size_t>(team.task_size(rows, 16, 1), 1024);
    team.for_each(divide_up(rows, step), [&](std::size_t task, Worker& worker) {
      const std::uint64_t before = entries;
      std::uint64_t found = 0;
      for (std::size_t row = task * step; row < std::min(rows, (task + 1) * step); ++row) {
        const Arena::Scope scope(worker.scratch);
        worker.stop.now();
        const auto indices = find(row, worker);
        budget.require(static_cast<double>(before + (found += indices.size())), "at least");
        send_row(static_cast<std::uint32_t>(row), indices, into, worker);
      }
      budget.require(static_cast<double>(entries += found), "at least");
    });
    return entries.load();
  };

  const SinkContext context = {{rows, dimension}, {.kernels = &grid.kernels}};
  const auto max_entries = static_cast<double>(rows * grid.index.size());
  const Budget budget(team.settings(), sink.requirements(context.shape), rows, max_entries);
  if (!budget.allows(max_entries)) {
    const auto estimate = [&](std::size_t samples) {
      return estimate_sum(
          rows, samples, budget.hopeless(), team,
          [&](std::size_t row, Worker& worker) { return find(row, worker).size(); });
    };
    // One large box can mislead a sample, but seldom two.
    const std::size_t samples = rows / kBoxesPerSample + 8;
    Sink nowhere;
    budget.admit(std::min(estimate(samples), estimate(2 * samples + 1)),
                 [&](const Budget& for_counting) { return search_all(for_counting, nowhere); });
  }
  sink.begin(context, team);
  const std::uint64_t entries = search_all(budget, sink);
  team.equalize_scratch();
  sink.finish(entries, team);
}

}  // namespace nearcell
