// The selected frames of the input, each with its queries.
#pragma once

#include <memory>
#include <optional>

#include "cli/search_request.hpp"

namespace nearcell::cli {

struct PendingJob {
  std::size_t number;  ///< In the file.
  io::PendingFrame points;
  std::shared_ptr<const io::PendingFrame> queries;  ///< The same for all frames if there is one.
  // The part of the whole run that it stands for, within 0 to 1. Both are 0 where that is unknown.
  double fraction_before;
  double fraction_after;

  [[nodiscard]] std::size_t rows() const { return queries ? queries->points : points.points; }
};

/// It does not refer to the request, so a thread may still be reading when that is gone.
class FrameSource {
 public:
  explicit FrameSource(const SearchRequest& request);

  /// Nothing after the last. Throws FileError if a file is broken or lacks a frame.
  std::optional<PendingJob> next();

 private:
  std::shared_ptr<const io::PendingFrame> queries_for(std::size_t frame);
  void check_end();

  FrameSelection selection_;
  std::string name_;
  std::unique_ptr<io::FrameReader> reader_;
  std::size_t frames_ = 0;
  bool any_selected_ = false;
  double fraction_ = 0;

  std::string query_name_;
  std::unique_ptr<io::FrameReader> query_reader_;
  std::size_t query_frames_ = 0;
  std::shared_ptr<const io::PendingFrame> queries_;
};

}  // namespace nearcell::cli
