// Where a search sends its rows. Storing, counting and summing differ only in their sink.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/kernels.hpp"
#include "parallel/team.hpp"
#include "search/scene.hpp"

namespace nearcell {

/// A few finished rows, as bits over the candidates that they share. A row's entries are the
/// candidates of its set bits, in order. The arrays are padded for kernels, and last only for the
/// call.
struct Hits {
  static constexpr std::size_t kMostRows = 64;

  kernels::BitMatrix bits;
  std::size_t total;
  // For each row.
  const std::uint32_t* rows;  ///< In the caller's numbering.
  const std::uint32_t* counts;
  // For each column.
  const std::uint32_t* indices;
  const std::uint32_t* images;  ///< Null unless the sink needs them.
};

/// What a sink will ask of a search, and what its result will take.
struct Demand {
  bool indices = false;
  bool images = false;
  double bytes_per_row = 0;
  double bytes_per_entry = 0;
};

class Sink {
 public:
  virtual ~Sink() = default;

  [[nodiscard]] virtual Demand demand(const Scene& scene) const = 0;

  /// Called once the search is known to be within its limits.
  virtual void begin(const Scene& scene, Team& team) = 0;

  /// Called from many workers at once, in any order. Each row arrives exactly once.
  virtual void take(const Hits& hits, Worker& worker) = 0;

  /// Called with the number of entries, unless the search failed.
  virtual void finish(std::uint64_t entries, Team& team) = 0;
};

/// For a search that only counts, under the limits of one that would have this demand.
class DiscardingSink final : public Sink {
 public:
  explicit DiscardingSink(const Demand& as_if = {})
      : demand_{.bytes_per_row = as_if.bytes_per_row, .bytes_per_entry = as_if.bytes_per_entry} {}

  [[nodiscard]] Demand demand(const Scene&) const override { return demand_; }
  void begin(const Scene&, Team&) override {}
  void take(const Hits&, Worker&) override {}
  void finish(std::uint64_t, Team&) override {}

 private:
  Demand demand_;
};

}  // namespace nearcell
