// Which of a rank's items go to which ranks, and how many come from each. It is what a Plan
// follows.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/limits.hpp"
#include "distributed/rank.hpp"
#include "nearcell/mpi.hpp"
#include "parallel/counting_sort.hpp"

namespace nearcell::mpi {

class CommunicationPlan {
 public:
  /// Sends a source to a rank.
  struct Send {
    std::uint32_t rank;
    std::uint32_t source;
  };

  explicit CommunicationPlan(std::shared_ptr<Rank> rank) : rank_(std::move(rank)) { clear(); }

  void clear();

  /// Collective. Sends to one rank keep their order, and must have different sources.
  template <class SendAt>
  void build(std::size_t sources, std::size_t sends, const SendAt& send_at) {
    clear();
    std::vector<std::size_t> starts;
    rank_->group.agree([&] {
      require(Limit::kPoints, "the points that leave one rank would number",
              static_cast<double>(sends), kMaxPoints);
      std::uint32_t* departures = departures_.reserve(sends);
      const auto by_rank = counting_sort(
          sends, rank_->group.size(), [&](std::size_t k) { return send_at(k).rank; },
          [&](std::size_t k, std::size_t to) { departures[to] = send_at(k).source; }, counters_,
          rank_->team(sends));
      starts.assign(by_rank.begin(), by_rank.end());
    });
    announce(sources, std::move(starts));
  }

  [[nodiscard]] std::size_t sources() const { return sources_; }
  [[nodiscard]] std::size_t arrivals() const { return arrival_starts_.back(); }
  /// The source of each send, by rank.
  [[nodiscard]] std::span<const std::uint32_t> departures() const {
    return {departures_.data(), departure_starts_.back()};
  }
  /// For each rank, and the end.
  [[nodiscard]] std::span<const std::size_t> arrival_starts() const { return arrival_starts_; }

  /// Collective. Fills `memory` with from[source] for each arrival.
  template <class T, class From>
  std::span<T> forward(const From& from, Buffer<T>& memory) {
    const std::span leaving = departures();
    rank_->group.agree([&] {
      memory.reserve(arrivals());
      auto* packed = reinterpret_cast<T*>(packed_.reserve(leaving.size() * sizeof(T)));
      rank_->team(leaving.size()).for_ranges(leaving.size(), [&](std::size_t k, std::size_t end) {
        for (; k < end; ++k) packed[k] = from[leaving[k]];
      });
    });
    rank_->group.transfer(packed_.data(), departure_starts_, memory.data(), arrival_starts_,
                          sizeof(T));
    return {memory.data(), arrivals()};
  }

  [[nodiscard]] Plan for_host() { return Plan(*this); }
  void move(Plan::Way way, std::span<const std::byte> from, std::span<std::byte> to,
            std::size_t bytes_each);

 private:
  void announce(std::size_t sources, std::vector<std::size_t> starts);

  std::shared_ptr<Rank> rank_;
  std::size_t sources_ = 0;
  Buffer<std::uint32_t> departures_;
  std::vector<std::size_t> departure_starts_;
  std::vector<std::size_t> arrival_starts_;
  Buffer<std::byte> packed_;
  Buffer<std::uint32_t> counters_;
};

}  // namespace nearcell::mpi
