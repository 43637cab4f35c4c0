#include "cli/frame_search.hpp"

#include "base/message.hpp"
#include "cli/report.hpp"

namespace nearcell::cli {

WorkerState::WorkerState(const Settings& settings, io::ListWriter* writer)
    : team(settings),
      settings_{.executor = &team.executor(),
                .simd = settings.simd,
                .memory_limit = settings.memory_limit,
                .entry_limit = settings.entry_limit,
                .on_progress = [this](double fraction) { on_progress(fraction); }},
      writer_(writer),
      searcher_(settings_) {}

std::string WorkerState::search(FrameSlot& slot, OrderedWriter::Queue& queue,
                                std::uint64_t& entries) {
  const Job& job = slot.job;
  const SearchRequest& request = job.request;
  const auto report = [&](const auto& summary) {
    entries = summary.entries;
    return search_report(job, summary, searcher_.simd());
  };
  if (NearestSummary summary; request.k > 0) {
    if (writer_ == nullptr) {
      searcher_.nearest(job.points, request.k, job.options, summary);
    } else {
      write(job, slot.nearest_list, queue,
            [&](Stream& stream) { stream.nearest(job.points, request.k, job.options, &summary); });
    }
    return report(summary);
  }
  Summary summary;
  if (writer_ == nullptr) {
    searcher_.within(job.points, request.cutoff, job.options, summary);
  } else {
    write(job, slot.list, queue, [&](Stream& stream) {
      stream.within(job.points, request.cutoff, job.options, &summary);
    });
  }
  return report(summary);
}

template <class List, class Start>
void WorkerState::write(const Job& job, List& piece, OrderedWriter::Queue& queue,
                        const Start& start) {
  // As an entry limit, the disk's room is checked against an estimate before the search starts.
  if (const std::uint64_t room = writer_->room(job.points.dimension()); !stream_ || room != room_) {
    Settings settings = settings_;
    settings.entry_limit = std::clamp<std::uint64_t>(room_ = room, 1, settings.entry_limit);
    stream_.emplace(settings);
  }
  start(*stream_);
  try {
    while (stream_->next(piece)) {
      team.assemble(piece.size() + piece.indices().size(), work::kWrittenEntry);
      queue.post([&job, step = writer_->prepare(job.piece_of(view_of(piece)), team)] {
        within_frame(job.request, job.number, step);
      });
      // The next piece takes the memory of this one.
      if (piece.first_row() + piece.size() < job.row_frame().points.size()) queue.flush();
    }
  } catch (const LimitError& error) {
    if (error.limit != Limit::kEntries || room_ >= settings_.entry_limit) throw;
    throw LimitError(message("the disk has no room for the list: ", error.what()), error.limit,
                     error.needed, error.allowed);
  }
}

}  // namespace nearcell::cli
