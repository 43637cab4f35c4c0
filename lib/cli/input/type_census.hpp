// A type of --cutoff that never occurs is a slip of the keyboard, which must not pass for "no such
// pairs". It may rightly first occur in a late frame, and a pipe cannot be read twice, so summaries
// wait until every type has been seen.
#pragma once

#include <atomic>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "cli/search_request.hpp"

namespace nearcell::cli {

class TypeCensus {
 public:
  explicit TypeCensus(const SearchRequest& request)
      : options_(request.points), seen_(options_.types.size() + 1) {}

  /// `frame` was parsed from `pending`. Several threads may call it at once.
  void add(const io::Frame& frame, const io::PendingFrame& pending, Team& team);

  /// Takes the next frame's summary, and returns those that may now be printed, in order.
  std::vector<std::string> release(std::string summary);

  /// After the last frame. Throws a FileError that lists the types present if one was never seen.
  void check() const;

 private:
  /// The first type of --cutoff that has not been seen, or else their number.
  [[nodiscard]] std::size_t first_unseen() const;
  [[nodiscard]] bool has_seen_all() const { return first_unseen() == options_.types.size(); }
  void add_names(const io::PendingFrame& pending, Team& team);

  const io::ReadOptions& options_;
  std::vector<std::atomic<bool>> seen_;
  std::vector<std::string> held_summaries_;
  std::mutex names_mutex_;
  std::set<std::string> names_;  // The first in alphabetical order.
};

}  // namespace nearcell::cli
