#include "cli/input/frame_source.hpp"

#include <utility>

#include "io/file_error.hpp"

namespace nearcell::cli {

FrameSource::FrameSource(const SearchRequest& request)
    : selection_(request.frames),
      name_(io::shown_name(request.points.path)),
      reader_(io::open_frames(request.points)),
      query_name_(io::shown_name(request.queries.path)),
      query_reader_(request.has_queries() ? io::open_frames(request.queries) : nullptr) {}

std::optional<PendingJob> FrameSource::next() {
  std::optional<io::PendingFrame> frame;
  while (selection_.reaches(frames_)) {
    std::optional<io::PendingFrame> read = reader_->next();
    if (!read) {
      if (!frame) check_end();
      break;
    }
    const bool selected = selection_.contains(frames_++);
    // Any frame may turn out to be the last.
    if (selected || selection_.contains_last()) frame = std::move(read);
    if (selected) break;
  }
  if (!frame) return std::nullopt;
  any_selected_ = true;
  const double before = std::exchange(fraction_, reader_->fraction_read());
  return PendingJob{frames_ - 1, std::move(*frame), queries_for(frames_ - 1), before, fraction_};
}

std::shared_ptr<const io::PendingFrame> FrameSource::queries_for(std::size_t frame) {
  while (query_reader_ && query_frames_ <= frame) {
    if (std::optional<io::PendingFrame> read = query_reader_->next()) {
      queries_ = std::make_shared<io::PendingFrame>(std::move(*read));
      ++query_frames_;
    } else if (query_frames_ == 1) {
      query_reader_.reset();
    } else {
      throw io::FileError(query_name_,
                          message("has ", query_frames_, " frames, but must have one, ",
                                  "or one for each frame of ", name_));
    }
  }
  return queries_;
}

void FrameSource::check_end() {
  if (frames_ == 0) throw io::FileError(name_, "the file has no frames");
  if (!any_selected_ || selection_.highest_named().value_or(0) >= frames_) {
    throw io::FileError(name_,
                        message("--frames asks for more than the frames 0 to ", frames_ - 1));
  }
  queries_for(frames_ - 1);
  if (query_reader_ && query_reader_->next()) {
    throw io::FileError(query_name_, message("has more frames than the ", frames_, " of ", name_));
  }
}

}  // namespace nearcell::cli
