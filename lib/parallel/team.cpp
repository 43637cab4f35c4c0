#include "parallel/team.hpp"

#include "base/message.hpp"
#include "nearcell/errors.hpp"
#include "parallel/executors.hpp"

namespace nearcell {

namespace {
// Enough for a small crystal, and small enough for the allocator to keep at hand.
constexpr std::size_t kFirstScratch = std::size_t{48} << 10;
// What all workers together may keep for themselves, and what each may however many they are.
constexpr std::size_t kTeamScratch = std::size_t{128} << 20;
constexpr std::size_t kWorkerScratch = std::size_t{1} << 20;

std::unique_ptr<Executor> make_built_in(const Settings& settings) {
  if (const auto* name = std::get_if<std::string>(&settings.executor))
    return make_executor(*name, settings.threads);
  if (std::get<Executor*>(settings.executor) == nullptr)
    throw InputError("the executor is a null pointer");
  return nullptr;
}

}  // namespace

Team::Team(Settings settings)
    : settings_(std::move(settings)),
      built_in_(make_built_in(settings_)),
      executor_(built_in_ ? *built_in_ : *std::get<Executor*>(settings_.executor)) {}

Team& Team::assemble(std::size_t items, double cost) {
  const int size = is_worth_threads(items, cost) ? executor_.concurrency() : 1;
  if (size < 1) {
    throw InputError(message("the executor's concurrency is ", size, ", but must be at least 1"));
  }
  for (auto id = static_cast<int>(workers_.size()); id < size; ++id) {
    workers_.push_back({id, Arena(&shared_chunks_), stop_check()});
    workers_.back().scratch.reserve(kFirstScratch);
  }
  size_ = size;
  return *this;
}

void Team::equalize_scratch() {
  const auto active = std::span(workers_).first(static_cast<std::size_t>(size_));
  std::size_t wanted = 0;
  for (const Worker& worker : active) wanted = std::max(wanted, worker.scratch.wanted());
  const std::size_t bound = std::max(kTeamScratch / active.size(), kWorkerScratch);
  if (wanted <= bound) shared_chunks_.clear();
  for (Worker& worker : active) worker.scratch.reserve(std::min(wanted, bound));
}

Worker& Team::worker_named(int id) {
  if (id >= 0 && id < size_) return workers_[static_cast<std::size_t>(id)];
  throw InputError(
      message("the executor named worker ", id, ", but its concurrency is only ", size_));
}

}  // namespace nearcell
