// A list that is too large to hold, in pieces.
#pragma once

#include <cstdint>
#include <memory>

#include "nearcell/search.hpp"

namespace nearcell {

/// Gives a list as pieces of consecutive rows. Each is within Settings::memory_limit, by default a
/// quarter of what the process may use, unless a single row is larger. There is at least one piece.
///
/// The points and the queries must stay alive and unchanged until the last piece. An error ends
/// the list. A Stream reuses its threads and buffers for the next, and serves one thread at a time.
class Stream {
 public:
  explicit Stream(const Settings& settings = {});
  Stream(Stream&& other) noexcept;
  Stream& operator=(Stream&& other) noexcept;
  ~Stream();

  // Each of these starts a list. If given, `summary` is that of the whole list once next() has
  // given the last piece.
  void within(const Points& points, const Cutoff& cutoff, const SearchOptions& options = {},
              Summary* summary = nullptr);
  void nearest(const Points& points, std::int64_t k, const SearchOptions& options = {},
               NearestSummary* summary = nullptr);

  /// Searches for the next piece. After the last, returns false and leaves `piece` as it is.
  bool next(CsrList& piece);
  bool next(NearestList& piece);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace nearcell
