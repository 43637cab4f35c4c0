#include "distributed/group.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <string>
#include <tuple>

#include "base/buffer.hpp"
#include "base/control_groups.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/process_memory.hpp"
#include "nearcell/errors.hpp"
#include "nearcell/search.hpp"

namespace nearcell::mpi {

namespace {

/// An exception, in a form that can be sent.
struct Failure {
  enum class Kind { kInput, kLimit, kStopped, kMemory, kOther };

  Failure() = default;

  explicit Failure(const std::exception_ptr& error) {
    const auto keep = [&](Kind its_kind, std::string_view what) {
      kind = its_kind;
      what.copy(text.data(), text.size() - 1);
    };
    try {
      std::rethrow_exception(error);
    } catch (const InputError& caught) {
      keep(Kind::kInput, caught.what());
      location = caught.location;
    } catch (const LimitError& caught) {
      keep(Kind::kLimit, caught.what());
      std::tie(limit, needed, allowed) = std::tie(caught.limit, caught.needed, caught.allowed);
    } catch (const Stopped&) {
      kind = Kind::kStopped;
    } catch (const std::bad_alloc&) {
      kind = Kind::kMemory;
    } catch (const std::exception& caught) {
      keep(Kind::kOther, caught.what());
    } catch (...) {
      keep(Kind::kOther, "an unknown exception");
    }
  }

  [[noreturn]] void raise(const std::string& prefix) const {
    const std::string what = prefix + text.data();
    if (kind == Kind::kInput) throw InputError(what, location);
    if (kind == Kind::kLimit) throw LimitError(what, limit, needed, allowed);
    if (kind == Kind::kStopped) throw Stopped();
    if (kind == Kind::kMemory) throw std::bad_alloc();
    throw std::runtime_error(what);
  }

  Kind kind = Kind::kOther;
  std::array<char, 2048> text{};
  ErrorLocation location;
  Limit limit{};
  double needed = 0;
  double allowed = 0;
};

template <class T>
T reduce(T value, MPI_Datatype type, MPI_Op operation, MPI_Comm communicator) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, type, operation, communicator);
  return value;
}

int thread_level() {
  int level = 0;
  MPI_Query_thread(&level);
  return level;
}

}  // namespace

int cpu_share(const CpuSet& own, std::span<const CpuSet> cpus_of_ranks, int quota) {
  const auto overlaps = [&](const CpuSet& cpus) { return (cpus & own).any(); };
  const auto sharing = std::max<std::size_t>(1, std::ranges::count_if(cpus_of_ranks, overlaps));
  const std::size_t share = std::min(own.count() / sharing, quota / cpus_of_ranks.size());
  return std::max(1, static_cast<int>(share));
}

Group::Group(MPI_Comm communicator, std::size_t largest_message) {
  int started = 0;
  MPI_Initialized(&started);
  if (started == 0) throw InputError("MPI has not been initialised");
  if (communicator == MPI_COMM_NULL) throw InputError("the communicator is MPI_COMM_NULL");
  int is_main_thread = 0;
  MPI_Is_thread_main(&is_main_thread);
  if (is_main_thread == 0 && thread_level() < MPI_THREAD_SERIALIZED) {
    throw InputError(
        "only the thread that initialised MPI may call it; ask MPI_Init_thread for "
        "MPI_THREAD_SERIALIZED");
  }
  MPI_Comm_dup(communicator, &communicator_);
  // A fault of MPI itself cannot be agreed on, and must not pass for a result.
  MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_ARE_FATAL);
  int number = 0;
  MPI_Comm_rank(communicator_, &number);
  rank_ = static_cast<std::size_t>(number);
  MPI_Comm_size(communicator_, &number);
  size_ = static_cast<std::size_t>(number);

  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(communicator_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  int ranks_on_machine = 0;
  MPI_Comm_size(machine, &ranks_on_machine);
  const CpuSet own = process_cpus();
  std::vector<CpuSet> cpus_of_ranks(ranks_on_machine);
  MPI_Allgather(&own, sizeof own, MPI_BYTE, cpus_of_ranks.data(), sizeof own, MPI_BYTE, machine);
  MPI_Comm_free(&machine);
  cpus_ = cpu_share(own, cpus_of_ranks, control_group_limits().cpus);
  memory_ = std::min(process_memory(), machine_memory() / static_cast<unsigned>(ranks_on_machine));
  // Both ends of a message must cut it alike.
  largest_message_ = reduce<std::uint64_t>(std::clamp<std::size_t>(largest_message, 1, INT_MAX),
                                           MPI_UINT64_T, MPI_MIN, communicator_);
}

Group::~Group() {
  int ended = 0;
  MPI_Finalized(&ended);
  if (ended == 0) MPI_Comm_free(&communicator_);
}

Settings Group::own_share_of(Settings settings) const {
  if (settings.threads == 0)
    settings.threads = std::min(cpus_, nearcell::Searcher(settings).threads());
  if (thread_level() == MPI_THREAD_SINGLE) settings.threads = std::min(settings.threads, 1);
  if (settings.memory_limit == 0) settings.memory_limit = memory_;
  return settings;
}

void Group::require_memory(std::size_t bytes) const {
  require(Limit::kMemory, "the points that pass between the ranks would take, on one, at least",
          static_cast<double>(bytes), static_cast<double>(memory_));
}

void Group::rethrow_everywhere(const std::exception_ptr& error) const {
  const auto first =
      reduce<std::uint64_t>(error ? rank_ : size_, MPI_UINT64_T, MPI_MIN, communicator_);
  if (first == size_) return;
  const bool everywhere = sum(error ? 1 : 0) == size_;
  Failure failure = first == rank_ ? Failure(error) : Failure();
  MPI_Bcast(&failure, sizeof failure, MPI_BYTE, static_cast<int>(first), communicator_);
  failure.raise(everywhere ? "" : message("rank ", first, ": "));
}

std::uint64_t Group::sum(std::uint64_t own) const {
  return reduce(own, MPI_UINT64_T, MPI_SUM, communicator_);
}

std::vector<std::uint64_t> Group::sum_each(std::vector<std::uint64_t> own) const {
  MPI_Allreduce(MPI_IN_PLACE, own.data(), static_cast<int>(own.size()), MPI_UINT64_T, MPI_SUM,
                communicator_);
  return own;
}

std::uint64_t Group::bitwise_or(std::uint64_t own) const {
  return reduce(own, MPI_UINT64_T, MPI_BOR, communicator_);
}

bool Group::all_have(std::uint64_t own) const {
  std::array bits = {own, ~own};
  MPI_Allreduce(MPI_IN_PLACE, bits.data(), 2, MPI_UINT64_T, MPI_BOR, communicator_);
  return (bits[0] & bits[1]) == 0;
}

double Group::maximum(double own) const { return reduce(own, MPI_DOUBLE, MPI_MAX, communicator_); }

std::vector<std::size_t> Group::announce(std::span<const std::size_t> starts) const {
  std::vector<std::uint64_t> counts(size_);
  for (std::size_t r = 0; r < size_; ++r) counts[r] = starts[r + 1] - starts[r];
  MPI_Alltoall(MPI_IN_PLACE, 1, MPI_UINT64_T, counts.data(), 1, MPI_UINT64_T, communicator_);
  std::vector<std::size_t> incoming(size_ + 1);
  for (std::size_t r = 0; r < size_; ++r) incoming[r + 1] = incoming[r] + counts[r];
  return incoming;
}

// Messages between two ranks keep their order, so the pieces of a long one need no numbers.
void Group::transfer(const void* from, std::span<const std::size_t> from_starts, void* to,
                     std::span<const std::size_t> to_starts, std::size_t bytes_each) const {
  std::vector<MPI_Request> requests;
  const auto post = [&](auto* bytes, std::span<const std::size_t> starts, const auto& start) {
    for (std::size_t step = 0; step < size_; ++step) {
      const std::size_t r = (rank_ + step) % size_;  // So that not all begin with rank 0.
      const std::size_t end = starts[r + 1] * bytes_each;
      for (std::size_t first = starts[r] * bytes_each; first < end; first += largest_message_) {
        start(bytes + first, static_cast<int>(std::min(end - first, largest_message_)), MPI_BYTE,
              static_cast<int>(r), 0, communicator_, &requests.emplace_back());
      }
    }
  };
  post(static_cast<std::byte*>(to), to_starts, MPI_Irecv);
  post(static_cast<const std::byte*>(from), from_starts, MPI_Isend);
  for (std::size_t r = 0; r < size_; ++r) {
    const std::size_t bytes = r == rank_ ? 0 : (from_starts[r + 1] - from_starts[r]) * bytes_each;
    traffic_ = {traffic_.bytes + bytes, traffic_.messages + divide_up(bytes, largest_message_)};
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

}  // namespace nearcell::mpi
