#include <memory>

#include "cli/commands.hpp"
#include "cli/search_request.hpp"
#include "io/list_writer.hpp"

namespace nearcell::cli {

namespace {

struct Within {
  SearchRequest request;
  std::string output;
  bool force = false;

  void run() const {
    Searcher searcher(request.settings());
    std::unique_ptr<io::ListWriter> writer;
    CsrList list;
    request.for_each_frame([&](Job& job) {
      if (!output.empty()) {
        if (!writer)
          writer = io::open_list_writer(output, force, job.options, job.points.dimension());
        searcher.within(job.points, job.radius, job.options, list);
        writer->append(list);
      }
      Summary summary;
      searcher.within(job.points, job.radius, job.options, summary);
      job.report.update({{"entries", summary.entries},
                         {"pairs", summary.pairs},
                         {"distance_sum", summary.distance_sum},
                         {"digest", digest_text(summary.digest)},
                         {"simd", searcher.simd()}});
      print(job.report, request.as_json());
      return true;
    });
    if (writer) writer->commit();
  }
};

}  // namespace

void add_within(CLI::App& app) {
  const auto within = std::make_shared<Within>();
  CLI::App* command = app.add_subcommand("within", "Find every pair closer than a radius");
  within->request.add_options(*command);
  command
      ->add_option("-o,--output", within->output,
                   "Write the list: a folder of .npy arrays, or a .csv file")
      ->type_name("PATH")
      ->check([](const std::string& path) {
        return path.empty() || path == "-" ? "name a folder or a .csv file" : "";
      });
  command->add_flag("--force", within->force, "Replace an earlier list");
  command->footer(
      "Examples:\n"
      "  nearcell within crystal.xyz --radius 6\n"
      "  nearcell within liquid.npy --radius 2.8 --cell 30,30,30 --half --shifts -o list");
  command->callback([within] { within->run(); });
}

}  // namespace nearcell::cli
