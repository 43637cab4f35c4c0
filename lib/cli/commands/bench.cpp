// Times the search of one frame.
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "base/process_memory.hpp"
#include "base/stopwatch.hpp"
#include "cli/commands/commands.hpp"
#include "cli/report.hpp"

namespace nearcell::cli {

namespace {

/// The best of some repeats.
struct Trial {
  double seconds = std::numeric_limits<double>::max();
  double first_seconds = 0;
  Timings phases;
  int repeats = 0;
  int threads = 0;
  std::string_view simd;
  std::uint64_t entries = 0;
  std::uint64_t digest = 0;
};

template <class List>
Trial time_search(const Job& job, const Settings& settings, int repeats) {
  Searcher searcher(settings);

  List list;
  Trial trial;
  for (double spent = 0; !has_repeated_enough(trial.repeats, repeats, spent); ++trial.repeats) {
    Stopwatch watch;
    if constexpr (std::same_as<List, NearestList>) {
      searcher.nearest(job.points, job.request.k, job.options, list);
      trial.entries = list.indices().size();
    } else {
      searcher.within(job.points, job.request.cutoff, job.options, list);
      trial.entries = list.entries();
    }
    const double taken = watch.lap();
    spent += taken;
    if (trial.repeats == 0) trial.first_seconds = taken;
    if (taken < trial.seconds) {
      trial.seconds = taken;
      trial.phases = searcher.timings();
    }
  }
  trial.threads = searcher.threads();
  trial.simd = searcher.simd();
  trial.digest = digest(list);
  return trial;
}

double hundredths(double value) { return std::round(100 * value) / 100; }

class Bench {
 public:
  Bench(const Job& job, bool csr)
      : job_(job),
        time_(job.request.k > 0 ? time_search<NearestList>
              : csr             ? time_search<CsrList>
                                : time_search<NeighborList>) {}

  [[nodiscard]] Report run(int repeats) const {
    const Settings& settings = job_.request.settings;
    const Trial trial = time_(job_, settings, repeats);
    const auto per_second = [&](std::uint64_t count) {
      return std::llround(static_cast<double>(count) / trial.seconds);
    };
    const bool has_both_ways = job_.request.k == 0 && !job_.options.half && !job_.options.queries;
    Report report = describe(job_);
    report.update({{"entries", trial.entries},
                   {"digest", digest_text(trial.digest)},
                   {"simd", trial.simd},
                   {"threads", trial.threads},
                   {"repeats", trial.repeats},
                   {"points_per_second", per_second(job_.points.size())},
                   {"pairs_per_second", per_second(trial.entries / (has_both_ways ? 2 : 1))},
                   {"ns_per_point", per_point(trial.seconds)},
                   {"build_ns_per_point", per_point(trial.phases.build)},
                   {"search_ns_per_point", per_point(trial.phases.search)},
                   {"first_ns_per_point", per_point(trial.first_seconds)},
                   {"peak_mb", std::llround(peak_memory() / 1e6)}});
    if (repeats == 0 && settings.threads == 0 && settings.simd.empty()) add_scaling(trial, report);
    return report;
  }

 private:
  [[nodiscard]] double per_point(double seconds) const {
    return ns_per_point(seconds, job_.points.size());
  }

  /// The slow settings get few repeats, so that the tables take seconds.
  void add_scaling(const Trial& best, Report& report) const {
    const auto seconds_with = [&](int threads, std::string_view simd) {
      if (threads == best.threads && simd == best.simd) return best.seconds;
      Settings settings = job_.request.settings;
      settings.threads = threads;
      settings.simd = simd;
      return time_(job_, settings, std::max(best.repeats / 4, 2)).seconds;
    };
    const double alone = seconds_with(1, best.simd);
    for (int doubled = 1; doubled < 2 * best.threads; doubled *= 2) {
      const int threads = std::min(doubled, best.threads);
      const double seconds = threads == 1 ? alone : seconds_with(threads, best.simd);
      report["by_threads"].push_back({{"threads", threads},
                                      {"ns_per_point", per_point(seconds)},
                                      {"speedup", hundredths(alone / seconds)}});
    }
    for (const std::string_view simd : simd_names()) {
      const double seconds = seconds_with(best.threads, simd);
      report["by_simd"].push_back({{"simd", simd},
                                   {"ns_per_point", per_point(seconds)},
                                   {"slowdown", hundredths(seconds / best.seconds)}});
    }
  }

  const Job& job_;
  Trial (*time_)(const Job&, const Settings&, int);
};

}  // namespace

bool has_repeated_enough(int done, int repeats, double seconds) {
  return repeats > 0 ? done >= repeats : done >= 5 && seconds > 0.5;
}

double ns_per_point(double seconds, std::size_t points) {
  return hundredths(1e9 * seconds / static_cast<double>(points));
}

void BenchCommand::run() const {
  with_first_frame(request,
                   [&](const Job& job) { print(Bench(job, csr).run(repeats), request.as_json); });
}

}  // namespace nearcell::cli
