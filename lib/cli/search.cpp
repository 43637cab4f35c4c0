// The commands `within` and `nearest`.
#include <memory>

#include "cli/commands.hpp"
#include "cli/search_request.hpp"
#include "io/list_writer.hpp"

namespace nearcell::cli {

namespace {

void add_totals(Report& report, const Summary& summary) {
  report.update({{"entries", summary.entries},
                 {"pairs", summary.pairs},
                 {"distance_sum", summary.distance_sum}});
}

void add_totals(Report& report, const NearestSummary& summary) {
  report.update({{"entries", summary.entries},
                 {"kth_distance_sum",
                  summary.kth_distance_sum ? Report(*summary.kth_distance_sum) : Report()}});
}

struct Search {
  SearchRequest request;
  std::string output;
  bool force = false;

  template <class List, class Totals>
  void run() const {
    Searcher searcher(request.settings());
    std::unique_ptr<io::ListWriter> writer;
    List list;
    request.for_each_frame([&](Job& job) {
      if (!output.empty()) {
        const io::ListShape shape = {job.points.dimension(), static_cast<std::size_t>(job.k),
                                     job.options.shifts, job.options.distances || job.k > 0,
                                     job.options.vectors};
        if (!writer) writer = io::open_list_writer(output, force, shape);
        job.search(searcher, list);
        writer->append(list);
      }
      Totals totals;
      job.search(searcher, totals);
      add_totals(job.report, totals);
      job.report.update({{"digest", digest_text(totals.digest)}, {"simd", searcher.simd()}});
      print(job.report, request.as_json());
      return true;
    });
    if (writer) writer->commit();
  }
};

template <class List, class Totals>
void add_search(CLI::App& command, SearchRequest::Kind kind) {
  const auto search = std::make_shared<Search>();
  search->request.add_options(command, kind);
  search->request.add_list_options(command);
  command
      .add_option("-o,--output", search->output,
                  "Write the list: a folder of .npy arrays, or a .csv file")
      ->type_name("PATH")
      ->check([](const std::string& path) {
        return path.empty() || path == "-" ? "name a folder or a .csv file" : "";
      });
  command.add_flag("--force", search->force, "Replace an earlier list");
  command.callback([search] { search->run<List, Totals>(); });
}

}  // namespace

void add_within(CLI::App& app) {
  CLI::App* command = app.add_subcommand("within", "Find every pair closer than a radius");
  add_search<CsrList, Summary>(*command, SearchRequest::Kind::kRadius);
  command->footer(
      "Examples:\n"
      "  nearcell within crystal.xyz --radius 6\n"
      "  nearcell within liquid.npy --radius 2.8 --cell 30,30,30 --half --shifts -o list");
}

void add_nearest(CLI::App& app) {
  CLI::App* command = app.add_subcommand("nearest", "Find the k nearest neighbours of every point");
  add_search<NearestList, NearestSummary>(*command, SearchRequest::Kind::kNearest);
  command->footer("Example:\n  nearcell nearest cloud.npy -k 16 -o list");
}

}  // namespace nearcell::cli
