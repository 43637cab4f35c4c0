// The ranks of a communicator: how they agree on errors, and how they pass bytes. No other file
// calls MPI.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <span>
#include <vector>

#include "base/float_mode.hpp"
#include "nearcell/mpi.hpp"
#include "parallel/affinity.hpp"

namespace nearcell::mpi {

/// How many CPUs fall to a rank. It divides its own with the ranks that may run on them too, and
/// the quota with all. `cpus_of_ranks` has every rank of its machine, itself included.
int cpu_share(const CpuSet& own, std::span<const CpuSet> cpus_of_ranks, int quota);

class Group {
 public:
  Group(MPI_Comm communicator, std::size_t largest_message);
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group();

  [[nodiscard]] std::size_t rank() const { return rank_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// By default, the ranks of a machine share the job's CPUs and memory there. Under
  /// MPI_THREAD_SINGLE, which forbids other threads, a rank has one.
  [[nodiscard]] Settings own_share_of(Settings settings) const;

  /// Throws LimitError if a rank cannot hold so much of what passes between the ranks.
  void require_memory(std::size_t bytes) const;

  /// Runs `work`, which must not communicate. If that throws on any rank, throws on every rank what
  /// the lowest of them did. Whatever can fail between two collective calls must be inside this.
  template <class Work>
  void agree(const Work& work) const {
    std::exception_ptr error;
    try {
      const StandardFloatMode mode;
      work();
    } catch (...) {
      error = std::current_exception();
    }
    rethrow_everywhere(error);
  }

  /// The value of each rank.
  template <class T>
  [[nodiscard]] std::vector<T> gather(const T& own) const {
    std::vector<T> all(size_);
    MPI_Allgather(&own, sizeof(T), MPI_BYTE, all.data(), sizeof(T), MPI_BYTE, communicator_);
    return all;
  }

  /// That of rank 0.
  template <class T>
  [[nodiscard]] T from_first(T own) const {
    MPI_Bcast(&own, sizeof(T), MPI_BYTE, 0, communicator_);
    return own;
  }

  /// The values of one rank after another. They must be few.
  template <class T>
  [[nodiscard]] std::vector<T> gather_all(const std::vector<T>& own) const {
    const std::vector<int> counts = gather(static_cast<int>(own.size() * sizeof(T)));
    std::vector<int> starts(size_ + 1);
    for (std::size_t r = 0; r < size_; ++r) starts[r + 1] = starts[r] + counts[r];
    std::vector<T> all;
    agree([&] { all.resize(static_cast<std::size_t>(starts.back()) / sizeof(T)); });
    MPI_Allgatherv(own.data(), counts[rank_], MPI_BYTE, all.data(), counts.data(), starts.data(),
                   MPI_BYTE, communicator_);
    return all;
  }

  [[nodiscard]] std::uint64_t sum(std::uint64_t own) const;
  [[nodiscard]] std::vector<std::uint64_t> sum_each(std::vector<std::uint64_t> own) const;
  [[nodiscard]] std::uint64_t bitwise_or(std::uint64_t own) const;
  /// Whether it is the same on every rank.
  [[nodiscard]] bool all_have(std::uint64_t own) const;
  [[nodiscard]] double maximum(double own) const;

  /// Starts have an element for each rank, and one more. Given where the items for each rank start,
  /// returns where those from each will.
  [[nodiscard]] std::vector<std::size_t> announce(std::span<const std::size_t> starts) const;

  void transfer(const void* from, std::span<const std::size_t> from_starts, void* to,
                std::span<const std::size_t> to_starts, std::size_t bytes_each) const;

  [[nodiscard]] const Traffic& traffic() const { return traffic_; }

 private:
  void rethrow_everywhere(const std::exception_ptr& error) const;

  MPI_Comm communicator_ = MPI_COMM_NULL;
  std::size_t rank_ = 0;
  std::size_t size_ = 1;
  int cpus_ = 1;
  std::uint64_t memory_ = 0;
  std::size_t largest_message_;
  mutable Traffic traffic_;
};

}  // namespace nearcell::mpi
