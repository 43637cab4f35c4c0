#include "cli/frame_search.hpp"

#include <algorithm>
#include <optional>

#include "base/message.hpp"
#include "nearcell/errors.hpp"
#include "nearcell/grid.hpp"
#include "sinks/counts_sink.hpp"
#include "sinks/csr_sink.hpp"

namespace nearcell::cli {

namespace {

/// Roughly what the first search is of the work on a list that is written.
constexpr double kFirstSearchShare = 0.3;

double share_of(std::size_t part, std::size_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

io::ListFields fields_of(const SearchRequest& request) {
  return {.k = static_cast<std::size_t>(request.k),
          .shifts = request.options.shifts,
          .distances = request.options.distances || request.k > 0,
          .vectors = request.options.vectors,
          .ids = request.points.ids};
}

FrameSearch::FrameSearch(const Settings& settings, io::ListWriter* writer, std::uint64_t budget)
    : engine_(settings), entry_limit_(engine_.limits.entries), writer_(writer), budget_(budget) {
  engine_.limits.memory = 0;  // The budget cuts a list, where the limit would refuse it.
}

Team& FrameSearch::team_for(std::size_t points) {
  engine_.runtime.team.assemble(points > Runtime::kFewPoints);
  return engine_.runtime.team;
}

std::uint64_t FrameSearch::entries_in_budget(const Job& job) const {
  return budget_ / fields_of(job.request).entry_bytes(job.points.dimension());
}

Settings FrameSearch::shared_settings() const {
  return {.executor = &engine_.runtime.executor, .simd = std::string(engine_.runtime.kernels.name)};
}

void FrameSearch::post(io::ListPiece piece, const Job& job, Outbox& outbox) {
  piece.frame = job.number;
  piece.row_ids = job.row_frame().ids;
  piece.point_ids = job.frame.ids;
  Team& team = team_for(piece.rows + piece.indices.size() / 16);
  outbox.post([&job, step = writer_->prepare(piece, team)] {
    within_frame(job.request, job.number, step);
  });
}

Summary FrameSearch::within(Desk& desk, Outbox& outbox, const ReportShare& report) {
  const Job& job = desk.job;
  Summary summary;
  SummarySink summary_sink(summary, job.options.shifts, summary_parts_);
  if (writer_ == nullptr) {
    engine_.within(job.points, job.request.cutoff, job.options,
                   JointSink(summary_sink, nullptr, nullptr, 0, report));
    return summary;
  }

  CountsSink counts(counts_);
  CsrSink list(csr_, desk.list, outputs_of(job.options));
  const std::uint64_t most_entries = entries_in_budget(job);
  const ReportShare report_first = [&](double share) { report(kFirstSearchShare * share); };
  // As a limit, the disk's room is checked against an estimate before the search starts.
  engine_.limits.entries = std::min(entry_limit_, writer_->room(job.points.dimension()));
  try {
    engine_.within(job.points, job.request.cutoff, job.options,
                   JointSink(summary_sink, &counts, &list, most_entries, report_first));
  } catch (const LimitError& error) {
    if (engine_.limits.entries == entry_limit_ ||
        std::string_view(error.what()).find("entry limit") == std::string_view::npos)
      throw;
    throw LimitError(message("the disk has no room for the list: ", error.what()));
  }
  if (summary.entries <= most_entries) {
    post(io::ListPiece(desk.list), job, outbox);
  } else {
    write_pieces(desk, most_entries, outbox, report);
  }
  return summary;
}

void FrameSearch::write_pieces(Desk& desk, std::uint64_t most_entries, Outbox& outbox,
                               const ReportShare& report) {
  const Job& job = desk.job;
  WithinOptions options = job.options;
  const Grid grid(job.frame.points, {options.cell, options.periodic, job.request.radius},
                  shared_settings());
  engine_.limits.entries = UINT64_MAX;
  for (std::size_t begin = 0, end = 0; begin < counts_.size(); begin = end) {
    auto entries = static_cast<std::uint64_t>(counts_[end++]);
    while (end < counts_.size() && (entries += counts_[end]) <= most_entries) ++end;
    options.rows = {begin, end};
    engine_.within(Job::typed(grid, job.frame), job.request.cutoff, options,
                   CsrSink(csr_, desk.list, outputs_of(options)));
    post(io::ListPiece(desk.list), job, outbox);
    outbox.flush();
    report(kFirstSearchShare + (1 - kFirstSearchShare) * share_of(end, counts_.size()));
  }
}

NearestSummary FrameSearch::nearest(Desk& desk, Outbox& outbox, const ReportShare& report) {
  const Job& job = desk.job;
  NearestOptions options = job.nearest_options();
  const NearestRules rules = checked_rules(job.request.k, options);
  const std::size_t rows = job.row_frame().points.size();
  std::size_t step = rows;
  if (writer_ != nullptr) {
    step = std::max<std::size_t>(entries_in_budget(job) / rules.k, 1);
    const std::uint64_t room = writer_->room(job.points.dimension());
    if (rows > std::min(room, entry_limit_) / rules.k) {
      throw LimitError(
          message("the list would have ", rows, " rows of ", rules.k, " places, but ",
                  room < entry_limit_ ? "the disk has room for " : "the entry limit is ",
                  std::min(room, entry_limit_)));
    }
  }
  std::optional<Grid> grid;
  if (step < rows)
    grid.emplace(job.frame.points, GridOptions{options.cell, options.periodic, {}, job.request.k},
                 shared_settings());

  NearestSummary total{.kth_distance_sum = 0};
  ExactSum kth_distances;  // Rounding each piece's sum would make the total depend on the budget.
  std::size_t begin = 0;
  do {
    const std::size_t end = std::min(rows, begin + step);
    options.rows = {begin, end};
    NearestSummary piece;
    NearestSummarySink summary(piece, rules.k, options.shifts, nearest_parts_);
    NearestListSink list(desk.nearest_list, rules.k, outputs_of(options));
    const ReportShare report_piece = [&](double share) {
      report(share_of(begin, rows) + share * share_of(end - begin, rows));
    };
    engine_.nearest(input_of(grid ? Points(*grid) : job.points, options), rules,
                    JointNearestSink(summary, writer_ != nullptr ? &list : nullptr, report_piece));
    if (writer_ != nullptr) post(io::ListPiece(desk.nearest_list), job, outbox);
    if (grid) outbox.flush();
    total.entries += piece.entries;
    total.digest += piece.digest;
    if (!piece.kth_distance_sum) total.kth_distance_sum.reset();
    kth_distances.add(
        nearest_parts_
            .merged([](auto& sum, const auto& part) { sum.kth_distances.add(part.kth_distances); })
            .kth_distances);
    begin = end;
  } while (begin < rows);
  if (total.kth_distance_sum) total.kth_distance_sum = kth_distances.value();
  return total;
}

}  // namespace nearcell::cli
