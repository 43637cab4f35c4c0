#include "api/batch_search.hpp"

#include <atomic>

#include "base/message.hpp"

#include "results/nearest_sinks.hpp"

namespace nearcell {

namespace {

/// A worker adds its entries to the shared total once it has this many.
constexpr std::uint64_t kEntriesPerReport = 1 << 18;

void check_offsets(std::span<const std::int64_t> offsets, std::size_t size, const char* name,
                   const char* plural) {
  if (offsets.empty() || offsets.front() != 0 || std::cmp_not_equal(offsets.back(), size)) {
    const std::string given = offsets.empty()
                                  ? "are empty"
                                  : message("run from ", offsets.front(), " to ", offsets.back());
    throw InputError(message("the ", name, " of the systems ", given, ", but must run from 0 to ",
                             size, ", the number of ", plural));
  }
  const auto fall = std::ranges::is_sorted_until(offsets);
  if (fall == offsets.end()) return;
  throw InputError(message("system ", fall - offsets.begin() - 1, ": its ", name, " fall from ",
                           fall[-1], " to ", *fall),
                   {.system = fall - offsets.begin() - 1});
}

RowRange range_of(std::span<const std::int64_t> offsets, std::size_t system) {
  return {static_cast<std::size_t>(offsets[system]), static_cast<std::size_t>(offsets[system + 1])};
}

template <class T>
std::optional<T> own_or_shared(std::span<const T> own, std::size_t system,
                               const std::optional<T>& shared) {
  return own.empty() ? shared : own[system];
}

template <class Call>
void naming_system(std::size_t system, const Call& call) {
  const auto text = [&](const std::exception& error) {
    return message("system ", system, ": ", error.what());
  };
  try {
    call();
  } catch (const InputError& error) {
    ErrorLocation location = error.location;
    location.system = system;
    throw InputError(text(error), location);
  } catch (const LimitError& error) {
    throw LimitError(text(error), error.limit, error.needed, error.allowed, {.system = system});
  }
}

}  // namespace

ListShape BatchSearch::prepare(const Batch& batch, const SearchOptions& options) {
  const ListShape shape = SearchInput(batch.points, options.queries, {}, options).shape;
  const Points& asking = options.queries ? *options.queries : batch.points;
  if (options.rows || attributes_of(asking).owned)
    throw InputError("a batch gives a row to every point, so it takes no owned count or row range");
  if (index_of(batch.points) != nullptr || index_of(asking) != nullptr)
    throw InputError("a batch takes plain points, not a Grid");

  check_offsets(batch.systems, batch.points.size(), "offsets", "points");
  const std::size_t systems = batch.systems.size() - 1;
  const auto check_count = [&](std::size_t count, bool needed, const char* name) {
    if (count == systems || (count == 0 && !needed)) return;
    throw InputError(message("there are ", systems, " systems, but ", name, " for ", count));
  };
  check_count(batch.cells.size(), false, "cells");
  check_count(batch.periodic.size(), false, "periodic flags");
  if (options.queries) {
    check_offsets(batch.query_systems, shape.rows, "query offsets", "queries");
    check_count(batch.query_systems.size() - 1, true, "query offsets");
  } else if (!batch.query_systems.empty()) {
    throw InputError("the batch has query offsets, but the search has no queries");
  }
  engine_.team.assemble(std::max(batch.points.size(), shape.rows), work::kPointOfBatch);
  return shape;
}

/// Calls search(System) for each.
template <class Search>
void BatchSearch::for_each_system(const Batch& batch, const SearchOptions& options,
                                  const Search& search) {
  Team& team = engine_.team;
  const auto row_offsets = options.queries ? batch.query_systems : batch.systems;
  const auto search_system = [&](Engine& engine, std::size_t system, const Worker* owner) {
    const RowRange points = range_of(batch.systems, system);
    const RowRange rows = range_of(row_offsets, system);
    std::optional<Points> queries;
    if (options.queries) queries = slice(*options.queries, rows.begin, rows.end);
    const Space space = {own_or_shared(batch.cells, system, options.cell),
                         own_or_shared(batch.periodic, system, options.periodic)};
    naming_system(system, [&] {
      search(System{engine,
                    {slice(batch.points, points.begin, points.end), queries, space, options},
                    rows.begin,
                    owner});
    });
  };
  const auto engine_of = [&](const Worker& worker) -> Engine& {
    auto& own = worker_engines_[static_cast<std::size_t>(worker.id)];
    if (own) return *own;
    const Settings& shared = team.settings();
    Settings serial = {0, "serial", shared.simd, shared.memory_limit, shared.entry_limit};
    if (shared.should_stop) serial.should_stop = std::cref(shared.should_stop);
    return *(own = std::make_unique<Engine>(serial));
  };
  worker_engines_.resize(std::max(worker_engines_.size(), static_cast<std::size_t>(team.size())));

  const std::size_t systems = batch.systems.size() - 1;
  const std::size_t largest_alone =
      team.task_size(static_cast<std::size_t>(row_offsets.back()), 4, Team::kMinSharedWork);
  const auto is_large = [&](std::size_t system) {
    return range_of(row_offsets, system).end - range_of(row_offsets, system).begin > largest_alone;
  };
  // In order, so that an error names the first system that has one.
  for (std::size_t first = 0, last = 0; first < systems; first = last + 1) {
    for (last = first; last < systems && !is_large(last);) ++last;
    team.for_each(last - first, [&](std::size_t k, Worker& worker) {
      search_system(engine_of(worker), first + k, &worker);
    });
    if (last < systems) search_system(engine_, last, nullptr);
  }
}

/// Adds up entries_of(System). After each few systems it calls goes_on(the Tally so far), and
/// returns nothing if that says no.
template <class EntriesOf, class GoesOn>
std::optional<double> BatchSearch::add_up(const Batch& batch, const SearchOptions& options,
                                          const EntriesOf& entries_of, const GoesOn& goes_on) {
  std::atomic<double> entries = 0;
  std::atomic<double> rows = 0;
  std::atomic<bool> has_ended = false;
  unreported_.reset(engine_.team);
  for_each_system(batch, options, [&](const System& system) {
    if (has_ended.load(std::memory_order_relaxed)) return;
    Tally& own = unreported_[system.owner != nullptr ? *system.owner : engine_.team.leader()];
    own.entries += static_cast<double>(entries_of(system));
    own.rows += static_cast<double>(system.input.shape.rows);
    if (own.entries < kEntriesPerReport) return;
    if (!goes_on(Tally{entries += own.entries, rows += own.rows})) has_ended = true;
    own = {};
  });
  unreported_.for_each([&](const Tally& rest) { entries += rest.entries; });
  return has_ended ? std::nullopt : std::optional(entries.load());
}

void BatchSearch::within(const Batch& batch, const Cutoff& cutoff, const SearchOptions& options,
                         CsrWriter& writer) {
  check_within(batch.points, cutoff, options);
  const SinkContext whole = {prepare(batch, options), {}};
  Team& team = engine_.team;
  const Budget budget(team.settings(), writer.requirements(whole.shape), whole.shape.rows,
                      Budget::kQuickToCount);
  budget.require(0, "at least");

  const auto store = [&](const System& system) {
    CsrWriter::SystemSink sink(writer, system.first_row, system.owner);
    return system.engine.within(system.input, cutoff, sink);
  };
  const auto count = [&](const System& system) {
    Sink nowhere;
    return system.engine.within(system.input, cutoff, nowhere);
  };
  const auto estimate = [&](const System& system) {
    return system.engine.estimate_within(system.input, cutoff);
  };
  const auto add_up_within = [&](const Budget& allowed, const auto& entries_of) {
    return *add_up(batch, options, entries_of, [&](const Tally& so_far) {
      allowed.require(so_far.entries, "at least");
      return true;
    });
  };

  // Estimating every system would slow down all the batches that fit. So that is done only once a
  // batch is on course to pass its limits.
  writer.begin(whole, team);
  std::optional entries = add_up(batch, options, store, [&](const Tally& so_far) {
    const bool shows_trend = so_far.entries > Budget::kTrivialToCount;
    return budget.allows(so_far.entries *
                         (shows_trend ? static_cast<double>(whole.shape.rows) / so_far.rows : 1));
  });
  if (!entries) {
    budget.admit(*add_up(batch, options, estimate, [](const Tally&) { return true; }),
                 [&](const Budget& for_counting) { return add_up_within(for_counting, count); });
    writer.begin(whole, team);
    entries = add_up_within(budget, store);
  }
  budget.require(*entries, "about");
  writer.finish(static_cast<std::uint64_t>(*entries), team);
}

void BatchSearch::nearest(const Batch& batch, std::int64_t k, const SearchOptions& options,
                          NearestList& result) {
  NearestListSink list(result, k, options);
  const NearestRules rules = check_nearest(k, options);
  const ListShape shape = prepare(batch, options);
  const double entries = static_cast<double>(shape.rows) * static_cast<double>(k);
  Budget(engine_.team.settings(), list.requirements(shape), shape.rows, entries)
      .require(entries, "about");

  list.begin(shape, engine_.team);
  for_each_system(batch, options, [&](const System& system) {
    NearestListSink sink = list.from_row(system.first_row);
    system.engine.nearest(system.input, rules, sink);
  });
  list.finish();
}

}  // namespace nearcell
