// The commands `within` and `nearest`.
//
// A large frame gets all threads, while one more cuts out the next. Small frames go to one thread
// each, a few at a time, and are written in order. What a frame will cost is judged by the one
// before it, so the first always counts as large.
#include <unistd.h>

#include <csignal>
#include <deque>
#include <future>
#include <thread>

#include "base/process_memory.hpp"
#include "cli/commands/commands.hpp"
#include "cli/frame_search.hpp"
#include "cli/input/type_census.hpp"
#include "cli/ordered_writer.hpp"
#include "cli/progress.hpp"
#include "cli/report.hpp"
#include "io/file_error.hpp"
#include "io/output/output.hpp"

namespace nearcell::cli {

namespace {

// Work is counted in entries.
constexpr double kWorkPerPoint = 50;
constexpr double kMaxWorkAlone = 1e7;   // Some tens of milliseconds.
constexpr double kWorkPerTicket = 4e5;  // Far more than it takes to hand over to the next ticket.
constexpr std::size_t kMaxFramesPerTicket = 128;

Settings with_piece_size(Settings settings) {
  // The rest is for the points, their index, and what a search sets aside.
  if (settings.memory_limit == 0) settings.memory_limit = process_memory() / 4;
  return settings;
}

class Pipeline {
 public:
  Pipeline(const SearchCommand& command, io::ListWriter* writer)
      : command_(command),
        request_(command.request),
        writer_(writer),
        progress_(command.output != "-" || isatty(STDOUT_FILENO) == 0),
        source_(std::make_shared<FrameSource>(request_)),
        settings_(with_piece_size(request_.settings)),
        shared_(settings_, writer),
        threads_(shared_.team.executor().concurrency()),
        own_states_(threads_),
        types_(request_) {}

  void run() {
    for (next_ = source_->next(); next_;) is_small(*next_) ? run_small_frames() : run_large_frame();
    types_.check();
  }

 private:
  [[nodiscard]] double work_of(const PendingJob& job) const {
    const auto rows = static_cast<double>(job.rows());
    return kWorkPerPoint * std::max(rows, static_cast<double>(job.points.points)) +
           rows * entries_per_row_;
  }

  [[nodiscard]] bool is_small(const PendingJob& job) const {
    const double bytes = work_of(job) * static_cast<double>(request_.fields().entry_bytes(3));
    return threads_ > 1 && work_of(job) <= kMaxWorkAlone &&
           bytes <= static_cast<double>(settings_.memory_limit) / static_cast<double>(threads_);
  }

  std::future<std::optional<PendingJob>> read_ahead() {
    const auto read = [source = source_] { return source->next(); };
    if (threads_ == 1) return std::async(std::launch::deferred, read);
    std::packaged_task<std::optional<PendingJob>()> task(read);
    auto following = task.get_future();
    // Detached, so that an error need not wait for a pipe that has stalled.
    std::thread(std::move(task)).detach();
    return following;
  }

  void run_large_frame() {
    auto following = read_ahead();
    OrderedWriter ordered(1);
    OrderedWriter::Queue queue(ordered, 0);
    queue.run([&] { search_frame(shared_, 0, take_next(), queue); });
    ordered.rethrow();
    next_ = following.get();
  }

  void run_small_frames() {
    OrderedWriter ordered(threads_);
    tickets_ = 0;
    shared_.team.assemble(SIZE_MAX).for_each(threads_, [&](std::size_t k, Worker&) {
      std::vector<PendingJob> jobs;
      for (bool going = true; going;) {
        const std::size_t ticket = take_small_frames(jobs);
        if (jobs.empty()) return;
        OrderedWriter::Queue queue(ordered, ticket);
        going = queue.run([&] {
          for (std::size_t slot = 0; slot < jobs.size(); ++slot)
            search_frame(own_state(k), slot, std::move(jobs[slot]), queue);
        });
      }
    });
    ordered.rethrow();
    if (read_error_) std::rethrow_exception(read_error_);
  }

  /// Returns their ticket.
  std::size_t take_small_frames(std::vector<PendingJob>& jobs) {
    jobs.clear();
    const std::scoped_lock lock(reading_);
    try {
      for (double work = 0; next_ && is_small(*next_) && jobs.size() < kMaxFramesPerTicket;) {
        if ((work += work_of(*next_)) > kWorkPerTicket && !jobs.empty()) break;
        jobs.push_back(take_next());
        next_ = source_->next();
      }
    } catch (...) {
      read_error_ = std::current_exception();  // An earlier frame may yet fail, and comes first.
    }
    return jobs.empty() ? 0 : tickets_++;
  }

  PendingJob take_next() { return std::exchange(next_, std::nullopt).value(); }

  WorkerState& own_state(std::size_t k) {
    if (!own_states_[k]) {
      Settings settings = settings_;
      settings.executor = "serial";
      settings.memory_limit = divide_up(settings.memory_limit, threads_);
      own_states_[k] = std::make_unique<WorkerState>(settings, writer_);
    }
    return *own_states_[k];
  }

  void search_frame(WorkerState& state, std::size_t slot, PendingJob pending,
                    OrderedWriter::Queue& queue) {
    if (slot == state.slots.size()) state.slots.emplace_back(request_);
    const std::size_t number = pending.number;
    const std::size_t rows = pending.rows();
    state.on_progress = [this, number, before = pending.fraction_before,
                         after = pending.fraction_after](double fraction) {
      progress_.advance(number, before + fraction * (after - before));
    };
    within_frame(request_, number, [&] {
      state.team.assemble(std::max(rows, pending.points.points));
      state.slots[slot].job.load(std::move(pending), types_, state.team);
      std::uint64_t entries = 0;
      queue.post(
          [this, text = state.search(state.slots[slot], queue, entries)] { print_report(text); });
      entries_per_row_ = static_cast<double>(entries) / static_cast<double>(rows + 1);
      state.on_progress(1);
    });
  }

  void print_report(const std::string& text) {
    const auto hidden = progress_.hide();
    for (const std::string& due : types_.release(text))
      command_.print_report(due, !std::exchange(has_printed_, true));
  }

  const SearchCommand& command_;
  const SearchRequest& request_;
  io::ListWriter* writer_;
  ProgressBar progress_;
  std::shared_ptr<FrameSource> source_;
  Settings settings_;
  WorkerState shared_;
  std::size_t threads_;
  std::vector<std::unique_ptr<WorkerState>> own_states_;
  TypeCensus types_;
  std::atomic<double> entries_per_row_ = kMaxWorkAlone;
  bool has_printed_ = false;

  std::mutex reading_;  // Guards what follows, and the source, among small frames.
  std::optional<PendingJob> next_;
  std::size_t tickets_ = 0;
  std::exception_ptr read_error_;
};

}  // namespace

bool SearchCommand::writes_csv() const {
  return output == "-" || io::extension_of(output) == ".csv";
}

std::unique_ptr<io::ListWriter> SearchCommand::open_writer() const {
  return (writes_csv() ? io::write_csv_list : io::write_npy_list)(output, force, request.fields());
}

void SearchCommand::print_report(const std::string& text, bool is_first) const {
  const std::string spaced = is_first || request.as_json ? text : "\n" + text;
  if (output.empty()) return print_text(spaced);
  if (report_error != 0) return;
  // Only for the summary. If the list's own pipe breaks, the command ends as any filter does.
  const auto previous = std::signal(SIGPIPE, SIG_IGN);
  if (!try_print_text(spaced, output == "-" ? stderr : stdout)) report_error = errno;
  std::signal(SIGPIPE, previous);
}

void SearchCommand::check_reports() const {
  if (report_error == 0 || report_error == EPIPE) return;
  throw io::FileError(output == "-" ? "standard error" : "standard output",
                      message(std::generic_category().message(report_error),
                              "; the list is whole, but its summary is not"));
}

void SearchCommand::run() const {
  if (!output.empty() && output != "-") io::discard_staged_output_on_signals();
  const auto writer = output.empty() ? nullptr : open_writer();
  Pipeline(*this, writer.get()).run();
  if (writer) writer->commit();
  check_reports();
}

}  // namespace nearcell::cli
