#include "cli/mpi/frames.hpp"

#include <numeric>

#include "base/limits.hpp"

namespace nearcell::cli {

DealtFrames::DealtFrames(const SearchRequest& request, const mpi::Group& group)
    : group_(group), request_(request), types_(request_), job_(request_) {
  bool in_parts = false;
  group.agree([&] {
    team_ = std::make_unique<Team>(group.own_share_of(request.settings));
    in_parts = group.rank() == 0 && io::can_read_in_parts(request.points) &&
               (!request.has_queries() || io::can_read_in_parts(request.queries));
  });
  in_parts = group.from_first(in_parts);
  if (in_parts) request_.points.part = request_.queries.part = {group.rank(), group.size()};
  group.agree([&] {
    if (in_parts || group.rank() == 0) source_ = std::make_unique<FrameSource>(request_);
  });
}

bool DealtFrames::next() {
  bool has_frame = false;
  group_.agree([&] {
    std::optional<PendingJob> pending = source_ ? source_->next() : std::nullopt;
    if (!pending) return;
    has_frame = true;
    within_frame(request_, pending->number, [&] {
      team_->assemble(pending->points.points);
      job_.load(std::move(*pending), types_, *team_);
    });
  });
  if (!group_.from_first(has_frame)) return false;
  share_frame();
  return true;
}

void DealtFrames::share_frame() {
  struct Outline {
    std::size_t number;
    std::optional<Cell> cell;
    std::optional<Periodic> periodic;
  };
  const Outline first =
      group_.from_first(Outline{job_.number, job_.options.cell, job_.options.periodic});
  if (!source_) {
    job_.number = first.number;
    job_.options = request_.options;
    job_.options.cell = first.cell;
    job_.options.periodic = first.periodic;
    if (request_.has_queries()) job_.options.queries = Points();
  }

  const auto number = [&](Points& points, Buffer<std::int64_t>& ids) {
    const std::vector sizes = group_.gather(points.size());
    const auto own = sizes.begin() + static_cast<std::ptrdiff_t>(group_.rank());
    group_.agree([&] { points = with_file_order(points, std::reduce(sizes.begin(), own), ids); });
    return std::reduce(sizes.begin(), sizes.end());
  };
  const std::size_t points = number(job_.points, ids_[0]);
  job_.ranks = {group_.size(), points,
                job_.options.queries ? number(*job_.options.queries, ids_[1]) : 0};
}

Points DealtFrames::with_file_order(const Points& points, std::size_t first,
                                    Buffer<std::int64_t>& ids) {
  const std::span numbers = ids.sized(points.size());
  team_->assemble(points.size());
  team_->for_ranges(points.size(), [&](std::size_t begin, std::size_t end) {
    std::iota(numbers.data() + begin, numbers.data() + end,
              static_cast<std::int64_t>(first + begin));
  });
  // So that an error gives a point's number in the file.
  const bool fits = first + points.size() <= kMaxPoints;
  return points.with_ids(numbers).numbered_from(fits ? static_cast<std::int32_t>(first) : 0);
}

void DealtFrames::distribute(mpi::Searcher& searcher) {
  const SearchOptions& options = job_.options;
  searcher.distribute(
      job_.points,
      {options.cell, options.periodic, request_.radius.value_or(0), options.skip_invalid},
      shares_[0]);
  if (options.queries) searcher.distribute_alike(*options.queries, shares_[1]);
}

void DealtFrames::finish() const {
  group_.agree([&] {
    if (source_) types_.check();
  });
}

SearchOptions DealtFrames::options() const {
  SearchOptions options = job_.options;
  if (options.queries) options.queries = shares_[1].points();
  return options;
}

std::span<const std::int64_t> DealtFrames::row_ids() const {
  return shares_[job_.options.queries ? 1 : 0].ids();
}

}  // namespace nearcell::cli
