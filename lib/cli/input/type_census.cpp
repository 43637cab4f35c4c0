#include "cli/input/type_census.hpp"

#include <algorithm>
#include <utility>

#include "io/file_error.hpp"
#include "parallel/team.hpp"

namespace nearcell::cli {

namespace {
constexpr std::size_t kMaxListedTypes = 40;
}

void TypeCensus::add(const io::Frame& frame, const io::PendingFrame& pending, Team& team) {
  if (has_seen_all()) return;
  team.for_ranges(frame.types.size(), [&](std::size_t begin, std::size_t end) {
    for (const std::int32_t type : frame.types.subspan(begin, end - begin)) {
      if (!seen_[type]) seen_[type] = true;
    }
  });
  if (!has_seen_all()) add_names(pending, team);
}

// Parsing a second time keeps the cost of names out of the runs that have no use for them.
void TypeCensus::add_names(const io::PendingFrame& pending, Team& team) {
  io::Frame frame;
  frame.keeps_type_names = true;
  pending.parse(frame, team);
  const std::scoped_lock lock(names_mutex_);
  for (const std::string& name : frame.type_names) {
    names_.insert(name);
    if (names_.size() > kMaxListedTypes + 1) names_.erase(std::prev(names_.end()));
  }
}

std::vector<std::string> TypeCensus::release(std::string summary) {
  held_summaries_.push_back(std::move(summary));
  return has_seen_all() ? std::exchange(held_summaries_, {}) : std::vector<std::string>();
}

std::size_t TypeCensus::first_unseen() const {
  return std::find(seen_.begin(), seen_.end() - 1, false) - seen_.begin();
}

void TypeCensus::check() const {
  if (has_seen_all()) return;
  std::vector<std::string> present;
  present.reserve(names_.size());
  for (const std::string& name : names_)
    present.push_back(present.size() < kMaxListedTypes ? io::excerpt(name) : "...");
  throw io::FileError(
      io::shown_name(options_.path),
      message("no point has the type ", io::excerpt(options_.types[first_unseen()]),
              " of --cutoff; the types present are ", present.empty() ? "none" : joined(present)));
}

}  // namespace nearcell::cli
