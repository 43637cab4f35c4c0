// nearcell-mpi: the searching commands, over MPI. Every rank parses the same arguments and meets
// the same errors, and rank 0 alone prints.
#include <iostream>
#include <optional>
#include <sstream>
#include <utility>

#include "cli/app.hpp"
#include "cli/mpi/bench.hpp"
#include "cli/mpi/list_output.hpp"
#include "cli/report.hpp"
#include "io/output/output.hpp"

namespace nearcell::cli {

namespace {

class FrameLoop {
 public:
  FrameLoop(const SearchCommand& command, const mpi::Group& group)
      : command_(command),
        group_(group),
        searcher_(MPI_COMM_WORLD, command.request.settings),
        frames_(command.request, group) {
    // An interrupted mpirun closes standard input first, which would pass for the end of the file.
    const SearchRequest& request = command.request;
    if ((request.points.path == "-" || request.queries.path == "-") && !command.output.empty() &&
        command.output != "-")
      throw CLI::ValidationError("--output", "under MPI, a list can be written only from a file");
    if (!command.output.empty()) output_.emplace(command, group);
  }

  void run() {
    try {
      search_frames();
    } catch (...) {
      close_output();
      throw;
    }
    close_output();
    group_.agree([&] { command_.check_reports(); });
  }

 private:
  void search_frames() {
    // mpirun aborts the job if its own output breaks, so no summary goes out before the list is
    // safe.
    const bool holds_reports = output_ && command_.output != "-";
    while (frames_.next()) {
      std::string report;
      within_frame(command_.request, frames_.job().number, [&] {
        frames_.distribute(searcher_);
        report = command_.request.k > 0 ? nearest() : within();
      });
      group_.agree([&] {
        if (group_.rank() != 0) return;
        for (std::string& due : frames_.types().release(report)) reports_.push_back(std::move(due));
        if (!holds_reports) print_reports();
      });
    }
    frames_.finish();
    if (output_) output_->commit();
  }

  void close_output() {
    if (!output_) return;
    output_.reset();
    print_reports();
  }

  void print_reports() {
    for (const std::string& report : std::exchange(reports_, {}))
      command_.print_report(report, !std::exchange(has_printed_, true));
  }

  std::string within() {
    const Cutoff& cutoff = command_.request.cutoff;
    Summary summary;
    if (output_) {
      searcher_.within(frames_.points(), cutoff, frames_.options(), list_, summary);
      output_->write(view_of(list_), frames_, searcher_.ids());
    } else {
      searcher_.within(frames_.points(), cutoff, frames_.options(), summary);
    }
    return search_report(frames_.job(), summary, searcher_.simd());
  }

  std::string nearest() {
    searcher_.nearest(frames_.points(), command_.request.k, frames_.options(), nearest_);
    if (output_) output_->write(view_of(nearest_), frames_, searcher_.ids());
    return search_report(frames_.job(), searcher_.summary(nearest_), searcher_.simd());
  }

  const SearchCommand& command_;
  const mpi::Group& group_;
  mpi::Searcher searcher_;
  DealtFrames frames_;
  std::optional<ListOutput> output_;
  CsrList list_;
  NearestList nearest_;
  std::vector<std::string> reports_;  // Not yet printed.
  bool has_printed_ = false;
};

int run(int argc, char** argv) {
  const mpi::Group group(MPI_COMM_WORLD, mpi::kLargestMessage);
  std::ostringstream silence;
  App app("nearcell-mpi", "Exact neighbour lists over MPI. Start it with mpirun.");
  app.add_searches([&](const SearchCommand& command) { FrameLoop(command, group).run(); });
  app.add_bench([&](const BenchCommand& command) { run_bench(command, group); });
  const bool speaks = group.rank() == 0;
  return app.run(argc, argv, speaks ? std::cout : silence, speaks ? std::cerr : silence);
}

}  // namespace

}  // namespace nearcell::cli

int main(int argc, char** argv) {
  nearcell::cli::prepare_process();
  nearcell::io::discard_staged_output_on_signals();  // Before MPI starts its threads.
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const int status = nearcell::cli::run(argc, argv);
  MPI_Finalize();
  return status;
}
