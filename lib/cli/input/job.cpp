#include "cli/input/job.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <unordered_set>

#include "base/limits.hpp"
#include "cli/input/type_census.hpp"
#include "geometry/point_reader.hpp"
#include "io/file_error.hpp"
#include "nearcell/errors.hpp"
#include "parallel/team.hpp"

namespace nearcell::cli {

namespace {

constexpr std::string_view kCellAdvice = "; give --cell or --periodic none";

/// Ids in place of indices would otherwise lose which point is meant.
void require_distinct(const std::vector<std::string>& ids, const char* owners, Team& team) {
  const auto order = [](std::string_view id) { return std::pair(id.size(), id); };
  std::atomic<bool> ascend = true;
  team.for_ranges(ids.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = std::max<std::size_t>(begin, 1); i < end && ascend; ++i) {
      if (order(ids[i - 1]) >= order(ids[i])) ascend = false;
    }
  });
  if (ascend) return;
  std::unordered_set<std::string_view> seen(ids.size());
  for (const std::string& id : ids) {
    if (!seen.insert(id).second) {
      throw InputError(message("two ", owners, " have the id ", io::excerpt(id),
                               "; without --ids, they are numbered in file order"));
    }
  }
}

/// The option that settles one of the library's errors, which know nothing of options.
std::string_view advice_on(const ErrorLocation& location, const SearchRequest& request) {
  if (!std::isfinite(location.coordinate.value_or(0))) return request.points.advice_on_invalid;
  return location.in_cell && !request.options.cell ? kCellAdvice : "";
}

Points typed(const io::Frame& frame) {
  return frame.types.size() == frame.points.size() ? frame.points.with_types(frame.types)
                                                   : frame.points;
}

}  // namespace

void Job::load(PendingJob pending, TypeCensus& types, Team& team) {
  number = pending.number;
  options = request.options;
  pending.points.parse(frame, team);
  require_distinct(frame.ids, "points", team);
  types.add(frame, pending.points, team);
  points = typed(frame);
  if (pending.queries != loaded_queries_) {
    pending.queries->parse(queries, team);
    require_distinct(queries.ids, "queries", team);
    types.add(queries, *pending.queries, team);
    loaded_queries_ = std::move(pending.queries);
  }
  if (loaded_queries_) options.queries = typed(queries);
  set_space();
  if (!request.options.cell && request.periodic.empty()) check_file_cell();
}

void Job::set_space() {
  constexpr std::string_view kAxes = "xyz";
  const std::size_t dimension = points.dimension();
  std::array<bool, 3> periodic = frame.cell.periodic;
  if (!options.cell) {
    options.cell = frame.cell.vectors;
  } else if (periodic == std::array<bool, 3>{}) {
    periodic = {true, true, dimension == 3};
  }
  periodic_axes.clear();
  for (std::size_t k = 0; k < 3; ++k) {
    if (!request.periodic.empty()) periodic[k] = request.periodic.contains(kAxes[k]);
    if (periodic[k]) periodic_axes += kAxes[k];
  }
  if (!periodic_axes.empty() && !options.cell) {
    if (frame.cell.is_in_doubt()) {
      throw io::FileError(io::shown_name(request.points.path), frame.cell.doubt_line,
                          message(frame.cell.doubt, kCellAdvice));
    }
    throw InputError(
        message("the axes ", periodic_axes, " are periodic, but there is no cell", kCellAdvice));
  }
  if (dimension == 2 && periodic[2]) throw InputError("z is periodic, but the points are 2-D");
  options.periodic = dimension == 2 ? Periodic(periodic[0], periodic[1])
                                    : Periodic(periodic[0], periodic[1], periodic[2]);
}

/// Some programs write a 3-D periodic cell for a system that is not.
void Job::check_file_cell() const {
  if (!options.cell || points.dimension() != 3 || !frame.cell.periodic[2]) return;
  const auto& [a, b, c] = options.cell->vectors();
  if (c == Vec3{})
    throw InputError(
        "cell vector c is periodic, but its length is zero; for a slab, give --periodic xy");

  double cutoff = request.k > 0 ? kMaxLength : request.radius.value_or(0);
  for (const PairCutoff& pair : request.pair_cutoffs) cutoff = std::max(cutoff, pair.length);
  const double thickness = squared_length(c);
  if (!frame.cell.may_be_flat || cutoff * cutoff < thickness ||
      thickness >= std::min(squared_length(a), squared_length(b)))
    return;
  const PointReader reader(points);
  for (std::size_t i = 1; i < reader.size(); ++i) {
    if (reader[i][2] != reader[0][2]) return;
  }
  if (reader.size() < 2) return;
  throw InputError(
      "all z are equal, and would meet their own images across a thin box; give --periodic xy for "
      "a 2-D run, or else --periodic xyz");
}

void within_frame(const SearchRequest& request, std::size_t number,
                  const std::function<void()>& work) {
  const auto locate = [&](const auto& error) {
    std::string name = io::shown_name(request.points.path);
    if (error.location.set == PointSet::kQueries)
      name += " with the queries " + io::shown_name(request.queries.path);
    return io::FileError(number > 0 ? message(name, ", frame ", number) : name,
                         message(error.what(), advice_on(error.location, request)));
  };
  try {
    work();
  } catch (const InputError& error) {
    throw locate(error);
  } catch (const LimitError& error) {
    throw locate(error);
  }
}

void with_first_frame(const SearchRequest& request, const std::function<void(const Job&)>& use) {
  std::optional<PendingJob> pending = FrameSource(request).next();
  if (!pending) return;
  within_frame(request, pending->number, [&] {
    Job job(request);
    {
      Team team(request.settings);
      TypeCensus types(request);
      team.assemble(pending->points.points);
      job.load(std::move(*pending), types, team);
      types.check();
    }
    use(job);
  });
}

}  // namespace nearcell::cli
