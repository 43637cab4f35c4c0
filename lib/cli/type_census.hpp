#pragma once

#include <atomic>
#include <vector>

#include "cli/job.hpp"
#include "io/file_error.hpp"
#include "parallel/team.hpp"

namespace nearcell::cli {

/// A type of --cutoff that never occurs is a slip of the keyboard, which must not pass for "no such
/// pairs".
class TypeCensus {
 public:
  explicit TypeCensus(const SearchRequest& request)
      : options_(request.points), seen_(options_.types.size() + 1) {}

  /// Several threads may call it at once.
  void add(const Job& job, Team& team) {
    for (const std::span types : {job.frame.types, job.queries.types}) {
      team.for_ranges(types.size(), [&](std::size_t begin, std::size_t end) {
        for (const std::int32_t type : types.subspan(begin, end - begin)) {
          if (!seen_[type]) seen_[type] = true;
        }
      });
    }
  }

  /// After the last frame.
  void check() const {
    for (std::size_t type = 0; type < options_.types.size(); ++type) {
      if (seen_[type]) continue;
      throw io::FileError(
          io::shown_name(options_.path),
          message("no point has the type ", io::excerpt(options_.types[type]), " of --cutoff"));
    }
  }

 private:
  const io::ReadOptions& options_;
  std::vector<std::atomic<bool>> seen_;
};

}  // namespace nearcell::cli
