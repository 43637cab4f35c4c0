// Searches one frame, and hands its list to the writer.
#pragma once

#include <deque>
#include <optional>

#include "cli/input/job.hpp"
#include "cli/ordered_writer.hpp"
#include "io/output/list_writer.hpp"
#include "nearcell/stream.hpp"
#include "parallel/team.hpp"

namespace nearcell::cli {

/// A frame and its list, which must stay as they are until they are written.
struct FrameSlot {
  explicit FrameSlot(const SearchRequest& request) : job(request) {}

  Job job;
  CsrList list;
  NearestList nearest_list;
};

/// What one worker, or all of them together, keep from frame to frame.
class WorkerState {
 public:
  /// The settings' memory limit is the most that a piece may take. Without a writer, none is
  /// stored.
  WorkerState(const Settings& settings, io::ListWriter* writer);

  /// Returns the frame's report, and sets `entries`.
  std::string search(FrameSlot& slot, OrderedWriter::Queue& queue, std::uint64_t& entries);

  Team team;
  std::deque<FrameSlot> slots;
  std::function<void(double)> on_progress;  ///< Of the current frame.

 private:
  template <class List, class Start>
  void write(const Job& job, List& piece, OrderedWriter::Queue& queue, const Start& start);

  Settings settings_;
  io::ListWriter* writer_;
  Searcher searcher_;
  std::optional<Stream> stream_;
  std::uint64_t room_ = 0;  // The entries that the disk had room for when the stream was made.
};

}  // namespace nearcell::cli
