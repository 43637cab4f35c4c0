#include <chrono>
#include <cmath>
#include <memory>

#include "cli/commands.hpp"
#include "cli/numbers.hpp"
#include "cli/search_request.hpp"

namespace nearcell::cli {

namespace {

using Clock = std::chrono::steady_clock;

struct Bench {
  SearchRequest request;
  int repeats = 0;
  bool csr = false;

  [[nodiscard]] bool enough(int done, Clock::time_point start) const {
    if (repeats > 0) return done >= repeats;
    return done >= 5 && Clock::now() - start > std::chrono::milliseconds(500);
  }

  template <class List>
  void time(Job& job) const {
    Searcher searcher(request.settings());
    List list;
    auto best = Clock::duration::max();
    Timings phases;
    int done = 0;
    for (const auto start = Clock::now(); !enough(done, start); ++done) {
      const auto before = Clock::now();
      job.search(searcher, list);
      if (const auto taken = Clock::now() - before; taken < best) {
        best = taken;
        phases = searcher.timings();
      }
    }
    const auto per_point = [&](double seconds) {
      return std::round(seconds * 1e11 / static_cast<double>(job.points.size())) / 100;
    };
    job.report.update({{"digest", digest_text(digest(list))},
                       {"simd", searcher.simd()},
                       {"threads", searcher.threads()},
                       {"repeats", done},
                       {"ns_per_point", per_point(std::chrono::duration<double>(best).count())},
                       {"build_ns_per_point", per_point(phases.build)},
                       {"search_ns_per_point", per_point(phases.search)}});
  }

  void run() const {
    request.for_each_frame([&](Job& job) {
      job.k > 0 ? time<NearestList>(job) : csr ? time<CsrList>(job) : time<NeighborList>(job);
      print(job.report, request.as_json());
      return false;
    });
  }
};

}  // namespace

void add_bench(CLI::App& app) {
  const auto bench = std::make_shared<Bench>();
  CLI::App* command = app.add_subcommand("bench", "Time the search on the first frame of a file");
  bench->request.add_options(*command, SearchRequest::Kind::kEither);
  bench->request.add_list_options(*command);
  command
      ->add_option("--repeats", bench->repeats,
                   "Keep the best of this many; by default, half a second's worth")
      ->transform(whole_number(1, 1'000'000'000));
  command->add_flag("--csr", bench->csr, "Store compressed sparse rows")->needs("--radius");
  command->footer("Example:\n  nearcell bench liquid.xyz --radius 2.8 --threads 1");
  command->callback([bench] { bench->run(); });
}

}  // namespace nearcell::cli
