// Times the search of one frame.
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "base/stopwatch.hpp"
#include "cli/commands.hpp"
#include "cli/report.hpp"

namespace nearcell::cli {

namespace {

template <class List>
Report time_search(const Job& job, int repeats) {
  Searcher searcher(job.request.settings);
  const NearestOptions nearest_options = job.nearest_options();
  List list;
  double best = std::numeric_limits<double>::max();
  Timings phases;
  int done = 0;
  for (double spent = 0; !has_repeated_enough(done, repeats, spent); ++done) {
    Stopwatch watch;
    if constexpr (std::same_as<List, NearestList>) {
      searcher.nearest(job.points, job.request.k, nearest_options, list);
    } else {
      searcher.within(job.points, job.request.cutoff, job.options, list);
    }
    const double taken = watch.lap();
    spent += taken;
    if (taken < best) {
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
                 {"ns_per_point", per_point(best)},
                 {"build_ns_per_point", per_point(phases.build)},
                 {"search_ns_per_point", per_point(phases.search)}});
  return report;
}

}  // namespace

bool has_repeated_enough(int done, int repeats, double seconds) {
  return repeats > 0 ? done >= repeats : done >= 5 && seconds > 0.5;
}

void BenchCommand::run() const {
  const auto time = request.k > 0 ? time_search<NearestList>
                    : csr         ? time_search<CsrList>
                                  : time_search<NeighborList>;
  with_first_frame(request, [&](const Job& job) { print(time(job, repeats), request.as_json); });
}

}  // namespace nearcell::cli
