#include "nearcell/stream.hpp"

#include <atomic>
#include <cmath>

#include "api/engine.hpp"
#include "base/process_memory.hpp"
#include "results/counts_sink.hpp"
#include "results/csr_writer.hpp"
#include "results/nearest_sinks.hpp"
#include "results/sink_pair.hpp"
#include "results/summary_sink.hpp"

namespace nearcell {

namespace {

/// Roughly what the first search is of all the work on a radius list in pieces.
constexpr double kFirstSearchFraction = 0.3;

/// Stores a list unless it turns out to have more than `max_entries`.
class StoreIfItFits final : public Sink {
 public:
  StoreIfItFits(Sink& list, std::uint64_t max_entries) : list_(list), max_entries_(max_entries) {}

  [[nodiscard]] Requirements requirements(const ListShape& shape) const override {
    // What does not fit is not stored, so no size is refused.
    Requirements requirements = list_.requirements(shape);
    requirements.bytes_per_row = requirements.bytes_per_entry = 0;
    return requirements;
  }
  void begin(const SinkContext& context, Team& team) override {
    unreported_.reset(team);
    list_.begin(context, team);
  }
  void take(const Hits& hits, Worker& worker) override {
    // Workers report in batches, so that they seldom meet.
    if ((unreported_[worker] += hits.total) > 1 << 16)
      entries_ += std::exchange(unreported_[worker], 0);
    if (entries_.load(std::memory_order_relaxed) <= max_entries_) list_.take(hits, worker);
  }
  void finish(std::uint64_t entries, Team& team) override {
    if (entries <= max_entries_) list_.finish(entries, team);
  }

 private:
  Sink& list_;
  std::uint64_t max_entries_;
  PerWorker<std::uint64_t> unreported_;
  std::atomic<std::uint64_t> entries_ = 0;
};

}  // namespace

class Stream::State {
 public:
  explicit State(const Settings& settings)
      : engine_(for_pieces(settings)),
        piece_bytes_(settings.memory_limit > 0 ? settings.memory_limit : process_memory() / 4) {}

  void start(const Points& points, const SearchOptions& options) {
    const StandardFloatMode mode;
    const ListShape shape = SearchInput(points, options).shape;
    points_ = points;
    options_ = options;
    rows_ = {shape.first_row, shape.first_row + shape.rows};
    next_row_ = rows_.begin;
  }

  /// Calls search(), which fills a piece, unless the list has ended.
  template <class Search>
  bool next(bool is_right_kind, const Search& search) {
    if (!std::exchange(has_more, false)) return false;
    if (!is_right_kind)
      throw InputError("a radius search comes as CsrLists, and a nearest search as NearestLists");
    search();
    // The next piece need not sort the points again.
    points_ = with_index(points_, engine_.indexes().points());
    has_more = next_row_ < rows_.end;
    return true;
  }

  /// The first search stores the whole list if it can, and otherwise tells how to cut it.
  void search_radius(CsrList& piece) {
    const SearchOptions& options = options_;
    const auto max_entries = entries_per_piece(csr_.open(piece, options));
    if (next_row_ == rows_.begin) {
      StoreIfItFits list(csr_, max_entries);
      CountsSink counts(counts_);
      Sink nothing;
      SinkPair totals(counts, summary != nullptr ? summary_sink_.open(*summary, options) : nothing);
      SinkPair all(list, totals);
      progress_ = {0, kFirstSearchFraction};
      if (engine_.within(points_, cutoff, options, all) <= max_entries) {
        next_row_ = rows_.end;
        progress_ = {0, 1};
        return Progress(engine_.team, 1).add(1);
      }
      points_ = with_index(points_, engine_.indexes().points());
    }
    std::size_t end = next_row_;
    auto entries = static_cast<std::uint64_t>(counts_[end++ - rows_.begin]);
    while (end < rows_.end && (entries += counts_[end - rows_.begin]) <= max_entries) ++end;
    take_rows(end, kFirstSearchFraction);
    engine_.within(points_, cutoff, options, csr_);
  }

  void search_nearest(NearestList& piece) {
    NearestListSink list(piece, k, options_);
    if (next_row_ == rows_.begin) {
      const double entries = static_cast<double>(rows_.end - rows_.begin) * static_cast<double>(k);
      Budget(engine_.team.settings(), {}, 0, 0).require(entries, "about");
      if (nearest_summary != nullptr) nearest_summary_sink_.open(*nearest_summary, k, options_);
    }
    const std::uint64_t rows = std::max<std::uint64_t>(entries_per_piece(list) / k, 1);
    take_rows(next_row_ + std::min<std::uint64_t>(rows, rows_.end - next_row_), 0);
    NearestSink& sink = list;
    engine_.nearest(points_, k, options_,
                    nearest_summary != nullptr ? nearest_summary_sink_.beside(list) : sink);
  }

  bool has_more = false;
  Cutoff cutoff = 0;
  std::int64_t k = 0;  ///< 0 for a radius search.
  Summary* summary = nullptr;
  NearestSummary* nearest_summary = nullptr;

 private:
  /// The memory limit cuts a list and does not refuse it, and progress is that of the whole list.
  Settings for_pieces(Settings settings) {
    settings.memory_limit = 0;
    if (settings.on_progress) {
      settings.on_progress = [this, report = settings.on_progress](double fraction) {
        report(std::lerp(progress_.first, progress_.second, fraction));
      };
    }
    return settings;
  }

  template <class S>
  [[nodiscard]] std::uint64_t entries_per_piece(const S& sink) const {
    return piece_bytes_ /
           static_cast<std::uint64_t>(sink.requirements({0, points_.dimension()}).bytes_per_entry);
  }

  /// For the next search. `before` is the fraction of the work that came before all pieces.
  void take_rows(std::size_t end, double before) {
    const auto done = [&](std::size_t row) {
      return std::lerp(
          before, 1,
          static_cast<double>(row - rows_.begin) / static_cast<double>(rows_.end - rows_.begin));
    };
    progress_ = {done(next_row_), done(end)};
    options_.rows = {std::exchange(next_row_, end), end};
  }

  Engine engine_;
  std::uint64_t piece_bytes_;
  Points points_;
  SearchOptions options_;
  RowRange rows_;
  std::size_t next_row_ = 0;
  std::pair<double, double> progress_;  // What the current search is of the whole.

  CsrWriter csr_;
  NeighborCounts counts_;
  SummarySink summary_sink_;
  NearestSummarySink nearest_summary_sink_;
};

Stream::Stream(const Settings& settings) : state_(std::make_unique<State>(settings)) {}
Stream::Stream(Stream&& other) noexcept = default;
Stream& Stream::operator=(Stream&& other) noexcept = default;
Stream::~Stream() = default;

void Stream::within(const Points& points, const Cutoff& cutoff, const SearchOptions& options,
                    Summary* summary) {
  state_->has_more = false;
  check_within(points, cutoff, options);
  state_->start(points, options);
  state_->cutoff = cutoff;
  state_->k = 0;
  state_->summary = summary;
  state_->has_more = true;
}

void Stream::nearest(const Points& points, std::int64_t k, const SearchOptions& options,
                     NearestSummary* summary) {
  state_->has_more = false;
  check_nearest(k, options);
  state_->start(points, options);
  state_->k = k;
  state_->nearest_summary = summary;
  state_->has_more = true;
}

bool Stream::next(CsrList& piece) {
  return state_->next(state_->k == 0, [&] { state_->search_radius(piece); });
}

bool Stream::next(NearestList& piece) {
  return state_->next(state_->k > 0, [&] { state_->search_nearest(piece); });
}

}  // namespace nearcell
