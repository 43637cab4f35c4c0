#include "api/batch_search.hpp"

#include <atomic>

#include "base/message.hpp"
#include "base/process_memory.hpp"
#include "base/stopwatch.hpp"
#include "nearcell/errors.hpp"
#include "sinks/csr_sink.hpp"
#include "sinks/nearest_sinks.hpp"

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
                           fall[-1], " to ", *fall));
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
  try {
    call();
  } catch (const InputError& error) {
    throw InputError(message("system ", system, ": ", error.what()));
  } catch (const LimitError& error) {
    throw LimitError(message("system ", system, ": ", error.what()));
  }
}

/// Changes an engine's limits for a while.
class LimitsScope {
 public:
  LimitsScope(Engine& engine, const Limits& limits)
      : engine_(engine), before_(std::exchange(engine.limits, limits)) {}
  LimitsScope(const LimitsScope&) = delete;
  LimitsScope& operator=(const LimitsScope&) = delete;
  ~LimitsScope() { engine_.limits = before_; }

 private:
  Engine& engine_;
  Limits before_;
};

/// Finds out what the process may use once, and not for each system.
Limits resolved(Limits limits) {
  if (limits.memory == 0) limits.memory = process_memory();
  return limits;
}

}  // namespace

std::size_t BatchSearch::prepare(Engine& engine, const Batch& batch, const Input& whole) {
  const std::size_t rows = whole.checked_rows().end;
  const Points& asking = whole.queries ? *whole.queries : whole.points;
  if (whole.rows || attributes_of(asking).owned)
    throw InputError("a batch gives a row to every point, so it takes no owned count or row range");
  if (index_of(whole.points) != nullptr || index_of(asking) != nullptr)
    throw InputError("a batch takes plain points, not a Grid");
  check_offsets(batch.systems, whole.points.size(), "offsets", "points");
  const std::size_t systems = batch.systems.size() - 1;
  const auto check_count = [&](std::size_t count, bool needed, const char* name) {
    if (count == systems || (count == 0 && !needed)) return;
    throw InputError(message("there are ", systems, " systems, but ", name, " for ", count));
  };
  check_count(batch.cells.size(), false, "cells");
  check_count(batch.periodic.size(), false, "periodic flags");
  if (whole.queries) {
    check_offsets(batch.query_systems, rows, "query offsets", "queries");
    check_count(batch.query_systems.size() - 1, true, "query offsets");
  } else if (!batch.query_systems.empty()) {
    throw InputError("the batch has query offsets, but the search has no queries");
  }
  engine.runtime.team.assemble(std::max(whole.points.size(), rows) > Runtime::kFewPoints / 4);
  return rows;
}

template <class Search>
void BatchSearch::for_each_system(Engine& engine, const Batch& batch, const Input& whole,
                                  const Search& search) {
  Team& team = engine.runtime.team;
  const auto row_offsets = whole.queries ? batch.query_systems : batch.systems;
  const auto search_system = [&](Engine& by, std::size_t system, const Worker* owner) {
    const RowRange points = range_of(batch.systems, system);
    const RowRange rows = range_of(row_offsets, system);
    std::optional<Points> queries;
    if (whole.queries) queries = slice(*whole.queries, rows.begin, rows.end);
    naming_system(system, [&] {
      search(by,
             Input{slice(whole.points, points.begin, points.end),
                   queries,
                   std::nullopt,
                   own_or_shared(batch.cells, system, whole.cell),
                   own_or_shared(batch.periodic, system, whole.periodic),
                   {},
                   {},
                   whole.skip_invalid},
             rows.begin, owner);
    });
  };
  const auto engine_of = [&](const Worker& worker) -> Engine& {
    auto& own = engines_[static_cast<std::size_t>(worker.id)];
    if (!own) own = std::make_unique<Engine>(engine.runtime.serial_settings());
    return *own;
  };

  engines_.resize(std::max(engines_.size(), static_cast<std::size_t>(team.size())));
  const std::size_t systems = batch.systems.size() - 1;
  const std::size_t largest_alone =
      team.share(static_cast<std::size_t>(row_offsets.back()), 4, Runtime::kFewPoints);
  const auto is_large = [&](std::size_t system) {
    return range_of(row_offsets, system).end - range_of(row_offsets, system).begin > largest_alone;
  };
  // In order, so that an error names the first system that has one.
  for (std::size_t first = 0, last = 0; first < systems; first = last + 1) {
    for (last = first; last < systems && !is_large(last);) ++last;
    team.for_each(last - first, [&](std::size_t k, Worker& worker) {
      search_system(engine_of(worker), first + k, &worker);
    });
    if (last < systems) search_system(engine, last, nullptr);
  }
}

void BatchSearch::within(Engine& engine, const Batch& batch, const Cutoff& cutoff,
                         const WithinOptions& options, CsrWriter& writer, CsrList& result) {
  const StandardFloatMode mode;
  Stopwatch watch;
  writer.open(result, outputs_of(options));
  check_within(batch.points, cutoff, options);
  const Input whole = input_of(batch.points, options);
  const ListShape shape = {prepare(engine, batch, whole), batch.points.dimension(), 0};
  Team& team = engine.runtime.team;
  const Limits limits = resolved(engine.limits);
  const Allowance allowance(limits, writer.demand(shape.dimension), shape.rows, 0);
  allowance.require(0, "at least");

  // Adds up entries_of(engine, input, first row, owner) over the systems. After each few it calls
  // goes_on(the entries so far, the share of the rows that they are of), and returns nothing if
  // that says no.
  const auto add_up = [&](const auto& entries_of, const auto& goes_on) -> std::optional<double> {
    std::atomic<double> entries = 0;
    std::atomic<double> rows = 0;
    std::atomic<bool> has_ended = false;
    unreported_.reset(team);
    for_each_system(
        engine, batch, whole,
        [&](Engine& by, const Input& input, std::size_t first_row, const Worker* owner) {
          if (has_ended.load(std::memory_order_relaxed)) return;
          const LimitsScope scope(by, limits);
          Tally& own = unreported_[owner != nullptr ? *owner : team.leader()];
          own.entries += static_cast<double>(entries_of(by, input, first_row, owner));
          own.rows += static_cast<double>(by.scene().rows());
          if (own.entries < kEntriesPerReport) return;
          const Tally part = std::exchange(own, {});
          if (!goes_on(entries += part.entries,
                       (rows += part.rows) / static_cast<double>(shape.rows)))
            has_ended = true;
        });
    if (has_ended) return {};
    return entries +
           unreported_.merged([](Tally& sum, const Tally& part) { sum.entries += part.entries; })
               .entries;
  };
  const auto store = [&](Engine& by, const Input& input, std::size_t first_row,
                         const Worker* owner) {
    return by.within(input, cutoff, options, CsrPartSink(writer, first_row, owner));
  };
  const auto count = [&](Engine& by, const Input& input, std::size_t, const Worker*) {
    return by.within(input, cutoff, options, DiscardingSink());
  };
  const auto estimate = [&](Engine& by, const Input& input, std::size_t, const Worker*) {
    return by.estimate(input, cutoff, options);
  };
  const auto within = [](const Allowance& allowed) {
    return [allowed](double entries, double) {
      allowed.require(entries, "at least");
      return true;
    };
  };

  // Estimating every system would slow down all the batches that fit. So that is done only once a
  // batch is on course to pass its limits.
  writer.begin(shape, team);
  std::optional entries = add_up(store, [&](double so_far, double share) {
    return allowance.admits(so_far > kTrivialToCount ? so_far / share : so_far);
  });
  if (!entries) {
    const double expected = add_up(estimate, within(Allowance())).value();
    if (expected > kQuickToCount) {
      allowance.require(expected, "about");
    } else if (!allowance.admits(2 * expected)) {
      allowance.require(add_up(count, within(allowance.for_counting(expected))).value(), "about");
    }
    writer.begin(shape, team);
    entries = add_up(store, within(allowance));
  }
  allowance.require(entries.value(), "about");
  writer.finish(team);
  engine.timings = {0, watch.lap()};
}

void BatchSearch::nearest(Engine& engine, const Batch& batch, std::int64_t k,
                          const NearestOptions& options, NearestList& result) {
  const StandardFloatMode mode;
  Stopwatch watch;
  NearestListSink list(result, static_cast<std::size_t>(k), outputs_of(options));
  const NearestRules rules = checked_rules(k, options);
  const Input whole = input_of(batch.points, options);
  const ListShape shape = {prepare(engine, batch, whole), batch.points.dimension(), 0};
  const Limits limits = resolved(engine.limits);
  const double entries = static_cast<double>(shape.rows) * static_cast<double>(k);
  const Demand demand = {.bytes_per_entry = outputs_of(options).flat_bytes(shape.dimension)};
  Allowance(limits, demand, shape.rows, entries).require(entries, "about");
  list.make_room(shape);
  for_each_system(engine, batch, whole,
                  [&](Engine& by, const Input& input, std::size_t first_row, const Worker*) {
                    const LimitsScope scope(by, limits);
                    by.nearest(input, rules, list.part(first_row));
                  });
  list.finish();
  engine.timings = {0, watch.lap()};
}

}  // namespace nearcell
