#include "distributed/communication_plan.hpp"

#include <cstring>

#include "base/limits.hpp"
#include "base/message.hpp"
#include "nearcell/errors.hpp"

namespace nearcell::mpi {

void CommunicationPlan::clear() {
  sources_ = 0;
  departure_starts_.assign(rank_->group.size() + 1, 0);
  arrival_starts_ = departure_starts_;
}

void CommunicationPlan::announce(std::size_t sources, std::vector<std::size_t> starts) {
  std::vector<std::size_t> incoming = rank_->group.announce(starts);
  rank_->group.agree([&] {
    constexpr std::size_t kBytesToSearch = 120;
    rank_->group.require_memory(incoming.back() * kBytesToSearch);
    require(Limit::kPoints, "the points that come to one rank would number",
            static_cast<double>(incoming.back()), kMaxPoints);
  });
  sources_ = sources;
  departure_starts_ = std::move(starts);
  arrival_starts_ = std::move(incoming);
}

void CommunicationPlan::move(Plan::Way way, std::span<const std::byte> from,
                             std::span<std::byte> to, std::size_t bytes_each) {
  const Group& group = rank_->group;
  const bool is_forward = way == Plan::Way::kForward;
  const std::span leaving = departures();
  // Calls use(where a send's values are, the offset of its source's).
  const auto for_sends = [&](std::size_t first, std::size_t last, const auto& use) {
    rank_->team(last - first).for_ranges(last - first, [&](std::size_t begin, std::size_t end) {
      for (std::size_t k = first + begin; k < first + end; ++k)
        use(&packed_[k * bytes_each], leaving[k] * bytes_each);
    });
  };

  if (!group.all_have(2 * bytes_each + (is_forward ? 1 : 0)))
    throw InputError("the ranks do not all move values of one size in one direction");
  group.agree([&] {
    const auto check = [&](std::size_t bytes, std::size_t points, const char* name) {
      if (bytes == points * bytes_each) return;
      throw InputError(message("the array for the ", points, " ", name, " has ", bytes,
                               " bytes, but must have ", bytes_each, " for each"));
    };
    check(is_forward ? from.size() : to.size(), sources_, "sources");
    check(is_forward ? to.size() : from.size(), arrivals(), "arrivals");
    packed_.reserve(leaving.size() * bytes_each);
    if (!is_forward || bytes_each == 0) return;
    for_sends(0, leaving.size(), [&](std::byte* send, std::size_t source) {
      std::memcpy(send, &from[source], bytes_each);
    });
  });
  if (bytes_each == 0) return;
  if (is_forward)
    return group.transfer(packed_.data(), departure_starts_, to.data(), arrival_starts_,
                          bytes_each);

  group.transfer(from.data(), arrival_starts_, packed_.data(), departure_starts_, bytes_each);
  const StandardFloatMode mode;
  // A rank at a time, since a source may have gone to several.
  for (std::size_t r = 0; r < group.size(); ++r) {
    for_sends(departure_starts_[r], departure_starts_[r + 1],
              [&](const std::byte* send, std::size_t source) {
                if (way == Plan::Way::kReverse)
                  return void(std::memcpy(&to[source], send, bytes_each));
                auto* sums = reinterpret_cast<double*>(&to[source]);
                for (std::size_t c = 0; c < bytes_each / sizeof(double); ++c)
                  sums[c] += reinterpret_cast<const double*>(send)[c];
              });
  }
}

std::size_t Plan::sources() const { return plan_->sources(); }
std::size_t Plan::arrivals() const { return plan_->arrivals(); }

void Plan::move_bytes(Way way, std::span<const std::byte> from, std::span<std::byte> to,
                      std::size_t bytes_each) const {
  plan_->move(way, from, to, bytes_each);
}

}  // namespace nearcell::mpi
