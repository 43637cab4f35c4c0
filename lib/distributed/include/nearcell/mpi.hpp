// The same searches over the ranks of an MPI communicator.
//
// Every call here is collective, unless it only reads a result. If one fails on any rank, it throws
// the same error on all.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <type_traits>

#include "nearcell/search.hpp"

namespace nearcell::mpi {

class CommunicationPlan;

/// Longer messages are split, since MPI counts in 32 bits.
inline constexpr std::size_t kLargestMessage = std::size_t{1} << 30;

template <class R>
concept Array =
    std::ranges::contiguous_range<R> && std::is_trivially_copyable_v<std::ranges::range_value_t<R>>;

/// Moves a host's arrays along the way that points went, from their *sources* to their *arrivals*.
/// An array has `width` elements for each point. It is valid until what it came from is used again.
class Plan {
 public:
  /// Gives each arrival the values of its source.
  template <Array From, Array To>
  void forward(const From& sources, To&& arrivals, std::size_t width = 1) const {
    move(Way::kForward, sources, arrivals, width);
  }

  /// Gives each source that has left the values of its arrival.
  template <Array From, Array To>
  void reverse(const From& arrivals, To&& sources, std::size_t width = 1) const {
    move(Way::kReverse, arrivals, sources, width);
  }

  /// Adds to each source the values of all its arrivals, as for the forces on halo points.
  void reverse_add(std::span<const double> arrivals, std::span<double> sources,
                   std::size_t width = 1) const {
    move(Way::kReverseAdding, arrivals, sources, width);
  }

  // On this rank.
  [[nodiscard]] std::size_t sources() const;
  [[nodiscard]] std::size_t arrivals() const;

 private:
  friend class CommunicationPlan;
  enum class Way { kForward, kReverse, kReverseAdding };

  explicit Plan(CommunicationPlan& plan) : plan_(&plan) {}

  template <class From, class To>
  void move(Way way, const From& from, To& to, std::size_t width) const {
    using T = std::ranges::range_value_t<To>;
    static_assert(std::is_same_v<std::ranges::range_value_t<From>, T>);
    move_bytes(way, std::as_bytes(std::span(from)), std::as_writable_bytes(std::span(to)),
               width * sizeof(T));
  }
  void move_bytes(Way way, std::span<const std::byte> from, std::span<std::byte> to,
                  std::size_t bytes_each) const;

  CommunicationPlan* plan_;
};

/// A rank's points after they were distributed. It owns its memory, and reuses it.
class Share {
 public:
  Share();
  Share(Share&& other) noexcept;
  Share& operator=(Share&& other) noexcept;
  ~Share();

  /// With their ids, and their types and radii if they had any.
  [[nodiscard]] Points points() const;
  [[nodiscard]] std::span<const std::int64_t> ids() const;
  /// From the points that were passed in to these.
  [[nodiscard]] Plan plan() const;

 private:
  friend class Searcher;
  struct State;
  std::unique_ptr<State> state_;
};

/// What a rank has sent to others, apart from small collective calls.
struct Traffic {
  std::uint64_t bytes = 0;
  std::uint64_t messages = 0;
};

struct DistributeOptions {
  std::optional<Cell> cell{};
  std::optional<Periodic> periodic{};
  /// The usual radius, by which a point in a dense region counts for more work.
  double radius = 0;
  /// Lets points that are not finite through, for a search with the same option.
  bool skip_invalid = false;
};

/// Each rank passes its own points, with ids that no other point has, and gets their rows.
///
/// An entry is a local index: first the rank's own points, in the order in which it passed them,
/// and then its *halo*, copies of the points of other ranks that the rows need. Through ids(), each
/// row is exactly what one process gives for all points in the order of their ids.
class Searcher {
 public:
  /// Duplicates the communicator. No message is longer than `largest_message` bytes.
  explicit Searcher(MPI_Comm communicator, const Settings& settings = {},
                    std::size_t largest_message = kLargestMessage);
  Searcher(Searcher&& other) noexcept;
  Searcher& operator=(Searcher&& other) noexcept;
  ~Searcher();

  /// Cuts the Morton curve into a piece of about equal work for each rank, and moves the points
  /// there. A host with a decomposition of its own needs none of this.
  void distribute(const Points& points, const DistributeOptions& options, Share& result);
  /// Moves more points, such as separate queries, to the pieces of the last distribute().
  void distribute_alike(const Points& points, Share& result);

  void within(const Points& points, const Cutoff& cutoff, const SearchOptions& options,
              NeighborList& result);
  void within(const Points& points, const Cutoff& cutoff, const SearchOptions& options,
              CsrList& result);
  void nearest(const Points& points, std::int64_t k, const SearchOptions& options,
               NearestList& result);

  // The totals over all ranks, with ids in place of indices.
  void within(const Points& points, const Cutoff& cutoff, const SearchOptions& options,
              Summary& result);
  /// This rank's rows too, from the same search.
  void within(const Points& points, const Cutoff& cutoff, const SearchOptions& options,
              CsrList& result, Summary& summary);
  [[nodiscard]] NearestSummary summary(const NearestList& last_result);
  [[nodiscard]] std::uint64_t digest(const NeighborList& last_result);
  [[nodiscard]] std::uint64_t digest(const CsrList& last_result);

  // Of the last search.

  /// The id of each local index.
  [[nodiscard]] std::span<const std::int64_t> ids() const;
  /// From the rank's own points to the halos of the others.
  [[nodiscard]] Plan halo() const;
  /// On this rank. All that comes before the local search counts as the build.
  [[nodiscard]] Timings timings() const;

  /// Since it was made, with that of its plans.
  [[nodiscard]] Traffic traffic() const;
  [[nodiscard]] int threads() const;
  [[nodiscard]] std::string_view simd() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace nearcell::mpi
