// Times the search of one frame.
#include <chrono>
#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/report.hpp"

namespace nearcell::cli {

namespace {

using Clock = std::chrono::steady_clock;

bool is_enough(int done, int repeats, Clock::time_point start) {
  if (repeats > 0) return done >= repeats;
  return done >= 5 && Clock::now() - start > std::chrono::milliseconds(500);
}

template <class List>
Report time_search(const Job& job, int repeats) {
  Searcher searcher(job.request.settings);
  const NearestOptions nearest_options = job.nearest_options();
  List list;
  auto best = Clock::duration::max();
  Timings phases;
  int done = 0;
  for (const auto start = Clock::now(); !is_enough(done, repeats, start); ++done) {
    const auto before = Clock::now();
    if constexpr (std::same_as<List, NearestList>) {
      searcher.nearest(job.points, job.request.k, nearest_options, list);
    } else {
      searcher.within(job.points, job.request.cutoff, job.options, list);
    }
    if (const auto taken = Clock::now() - before; taken < best) {
      best = taken;
      phases = searcher.timings();
    }
  }
  const auto per_point = [&](double seconds) {
    return std::round(seconds * 1e11 / static_cast<double>(job.points.size())) / 100;
  };
  Report report = describe(job);
  report.update({{"digest", digest_text(digest(list))},
                 {"simd", searcher.simd()},
                 {"threads", searcher.threads()},
                 {"repeats", done},
                 {"ns_per_point", per_point(std::chrono::duration<double>(best).count())},
                 {"build_ns_per_point", per_point(phases.build)},
                 {"search_ns_per_point", per_point(phases.search)}});
  return report;
}

}  // namespace

void BenchCommand::run() const {
  const auto time = request.k > 0 ? time_search<NearestList>
                    : csr         ? time_search<CsrList>
                                  : time_search<NeighborList>;
  with_first_frame(request, [&](const Job& job) { print(time(job, repeats), request.as_json); });
}

}  // namespace nearcell::cli
