// Times the search of one frame, with its decomposition reused and made anew.
#include "cli/mpi/bench.hpp"

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "base/process_memory.hpp"
#include "base/stopwatch.hpp"
#include "cli/mpi/frames.hpp"
#include "cli/report.hpp"

namespace nearcell::cli {

namespace {

/// Until the last rank has finished.
template <class Work>
double seconds_of(const mpi::Group& group, const Work& work) {
  static_cast<void>(group.sum(0));
  Stopwatch watch;
  work();
  return group.maximum(watch.lap());
}

template <class List>
Report time_search(DealtFrames& frames, const mpi::Group& group, int repeats) {
  constexpr bool kIsNearest = std::same_as<List, NearestList>;
  const SearchRequest& request = frames.job().request;
  mpi::Searcher searcher(MPI_COMM_WORLD, request.settings);
  List list;
  const auto search = [&] {
    if constexpr (kIsNearest) {
      searcher.nearest(frames.points(), request.k, frames.options(), list);
    } else {
      searcher.within(frames.points(), request.cutoff, frames.options(), list);
    }
  };
  double reused = std::numeric_limits<double>::max();
  double anew = reused;
  double own_search = reused;
  mpi::Traffic sent;
  int done = 0;
  for (double spent = 0; !has_repeated_enough(done, repeats, spent); ++done) {
    const double moving = seconds_of(group, [&] { frames.distribute(searcher); });
    const mpi::Traffic before = searcher.traffic();
    const double searching = seconds_of(group, search);
    sent = {searcher.traffic().bytes - before.bytes, searcher.traffic().messages - before.messages};
    reused = std::min(reused, searching);
    anew = std::min(anew, moving + searching);
    own_search = std::min(own_search, searcher.timings().search);
    spent += moving + searching;
  }

  const std::size_t points = frames.job().ranks->points;
  Report report = describe(frames.job());
  std::uint64_t entries = 0;
  if constexpr (kIsNearest) {
    report["digest"] = digest_text(searcher.summary(list).digest);
    entries = list.indices().size();
  } else {
    report["digest"] = digest_text(searcher.digest(list));
    entries = list.entries();
  }
  report.update({{"simd", searcher.simd()},
                 {"threads", searcher.threads()},
                 {"repeats", done},
                 {"ns_per_point", ns_per_point(reused, points)},
                 {"moving_ns_per_point", ns_per_point(anew, points)}});
  struct Load {
    std::uint64_t rows, entries, halo;
    mpi::Traffic sent;
    double seconds, bytes;
  };
  for (const Load& load : group.gather(Load{list.size(), entries, searcher.halo().arrivals(), sent,
                                            own_search, peak_memory()})) {
    report["by_rank"].push_back({{"rows", load.rows},
                                 {"entries", load.entries},
                                 {"halo", load.halo},
                                 {"sent_bytes", load.sent.bytes},
                                 {"messages", load.sent.messages},
                                 {"search_ms", std::round(load.seconds * 1e5) / 100},
                                 {"peak_mb", std::round(load.bytes / 1e6)}});
  }
  return report;
}

}  // namespace

void run_bench(const BenchCommand& command, const mpi::Group& group) {
  const SearchRequest& request = command.request;
  DealtFrames frames(request, group);
  if (!frames.next()) return;
  frames.finish();
  const auto time = request.k > 0 ? time_search<NearestList>
                    : command.csr ? time_search<CsrList>
                                  : time_search<NeighborList>;
  Report report;
  within_frame(request, frames.job().number,
               [&] { report = time(frames, group, command.repeats); });
  group.agree([&] {
    if (group.rank() == 0) print(report, request.as_json);
  });
}

}  // namespace nearcell::cli
