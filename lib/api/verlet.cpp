// VerletList: a stored search at the cutoff plus the skin, and a check of how far things have
// moved.
#include "nearcell/verlet.hpp"

#include "api/engine.hpp"

#include "results/csr_writer.hpp"
#include "results/rows_sink.hpp"
#include "verlet/snapshot.hpp"

namespace nearcell {

class VerletList::State {
 public:
  State(Cutoff cutoff, double skin, const SearchOptions& options, const Settings& settings)
      : engine_(settings),
        cutoff_(std::move(cutoff)),
        skin_{skin, cutoff_.rule() == Cutoff::Rule::kSumOfRadii},
        options_(options) {
    if (options.queries || options.rows)
      throw InputError("a Verlet list takes no queries or row range");
    check_length(skin, "the skin");
    PairCutoffs::check(cutoff_);
  }

  /// Runs one call of the interface. If that throws, the list starts afresh.
  template <class Call>
  decltype(auto) step(const Points& points, const Space& space, const Call& call) {
    const StandardFloatMode mode;
    try {
      check_within(points, cutoff_, options_);
      const bool has_own = space.cell || space.periodic;
      const SearchInput input(points, {}, has_own ? space : Space{options_.cell, options_.periodic},
                              options_);
      lattice_ = input.lattice;
      return call(input);
    } catch (...) {
      stage_ = Stage::kNothing;
      padded = {};
      throw;
    }
  }

  bool needs_rebuild(const Points& points) {
    // The host may have moved the list away, or put another in its place.
    if (stage_ == Stage::kBuilt && identity_of_padded() != built_) stage_ = Stage::kSnapshot;
    if (stage_ == Stage::kSnapshot && holds(points, nullptr)) build();
    return stage_ != Stage::kBuilt || !holds(points, RowsSink::point_periods(padded)) ||
           has_mirror_pair_turned(points);
  }

  void rebuild(const Points& points) {
    take_snapshot(points);
    build();
    ++rebuilds;
  }

  /// After either of those two.
  void measure() {
    RowsSink::measure(padded, kept_, team_for(snapshot_.points()));
    is_measured_ = true;
  }

  /// The same into flat arrays.
  void write(CsrWriter& writer) {
    is_measured_ = false;
    Team& team = engine_.team.assemble(padded.size());
    options_.distances || options_.vectors ? writer.write(padded, kept_, team)
                                           : writer.copy(padded, team);
  }

  template <class List>
  void update_exact(const SearchInput& input, Sink& sink, List& result) {
    const Points& points = input.points;
    engine_.within(input, cutoff_, sink);
    try {
      if (stage_ != Stage::kNothing && holds(points, nullptr)) return;
      take_snapshot(points);
    } catch (...) {
      result = {};
      throw;
    }
    note_reach(skin_.width);
    ++rebuilds;
  }

  void copy_padded(CsrList& result) {
    csr.open(result, options_).copy(shown(), engine_.team.assemble(padded.size()));
  }

  /// Rows whose distances were not written must not be read.
  NeighborList& shown() { return is_measured_ ? padded : no_rows_ = {}; }

  [[nodiscard]] const SearchOptions& options() const { return options_; }

  NeighborList padded;
  CsrWriter csr;
  std::uint64_t rebuilds = 0;

 private:
  enum class Stage { kNothing, kSnapshot, kBuilt };

  using Identity = std::pair<const void*, std::uint64_t>;
  [[nodiscard]] Identity identity_of_padded() const {
    return {view_of(padded).rows.data(), padded.entries()};
  }

  Team& team_for(const Points& points) {
    return engine_.team.assemble(points.size(),
                                 options_.distances || options_.vectors ? 1 : work::kMotionCheck);
  }

  void take_snapshot(const Points& points) {
    snapshot_.take(points, lattice_, Snapshot::Uses::of(cutoff_, options_), engine_.kernels,
                   team_for(points));
    // The cell may have come from a Grid, which the snapshot is not.
    snapshot_space_ = lattice_.space(points.dimension());
    skin_.exclusion_margin = std::numeric_limits<double>::infinity();
    stage_ = Stage::kSnapshot;
  }

  void build() {
    RowsSink sink(padded, options_, &kept_);
    engine_.within({snapshot_.points(), {}, snapshot_space_, options_}, cutoff_, sink, skin_.width);
    note_reach(0);
    skin_.exclusion_margin = engine_.radius_search().filter().exclusion_margin();
    engine_.radius_search().filter().list_mirror_pairs(mirror_pairs_);
    if (const Periods* periods = RowsSink::point_periods(padded))
      engine_.team.copy(std::span(periods, snapshot_.points().size()), first_periods_);
    built_ = identity_of_padded();
    was_wrapped_ = kept_.context.geometry.any_wrapped;
    follow(snapshot_.points(), false);
    stage_ = Stage::kBuilt;
  }

  /// From now on, the kept hits are measured between these points.
  void follow(const Points& points, bool have_jumped) {
    const detail::RowsView& view = view_of(padded);
    PairGeometry& geometry = kept_.context.geometry;
    geometry = {
        &engine_.kernels,
        lattice_.vectors(),
        PointReader(points),
        PointReader(points),
        view.point_periods,
        view.query_periods,
        {view.image_periods, view.image_periods != nullptr ? geometry.image_periods.size() : 0},
        was_wrapped_ || have_jumped};
  }

  /// Right after a search of the snapshot's points whose cutoffs lacked `more`.
  void note_reach(double more) {
    skin_.reach = engine_.cutoffs().largest() + more;
    skin_.slack = engine_.radius_search().bounds().widen(skin_.reach) - skin_.reach;
  }

  /// Whether a list of the snapshot holds every entry of these points. If `periods` is not null, it
  /// gets the list's first periods plus those by which each point has jumped.
  bool holds(const Points& points, Periods* periods) {
    const auto add_jumps = [&](std::size_t first, const kernels::Columns<double>& now,
                               const std::int32_t* jumps) {
      if (periods != nullptr)
        std::transform(jumps, jumps + 3 * now.size, first_periods_[first].data(),
                       periods[first].data(), std::plus());
    };
    const auto change = snapshot_.compare(points, lattice_, std::cref(add_jumps), engine_.kernels,
                                          team_for(points));
    if (change && stage_ == Stage::kBuilt) follow(points, change->has_jumps);
    return change && skin_.covers(*change);
  }

  /// Whether a search would now keep a point's other ghost in place of the one in the list.
  bool has_mirror_pair_turned(const Points& points) {
    std::atomic<bool> has_turned = false;
    engine_.team.for_ranges(
        mirror_pairs_.size(), [&](std::size_t begin, std::size_t end, Worker& worker) {
          for (const MirrorPair& pair : std::span(mirror_pairs_).subspan(begin, end - begin)) {
            if (pair.has_turned(points, kept_.context.geometry, worker.scratch)) has_turned = true;
          }
        });
    return has_turned;
  }

  Engine engine_;
  Cutoff cutoff_;
  Skin skin_;
  SearchOptions options_;
  Lattice lattice_;  // Of the current call.

  Stage stage_ = Stage::kNothing;
  Snapshot snapshot_;
  Space snapshot_space_;
  Identity built_;
  bool is_measured_ = true;
  NeighborList no_rows_;
  KeptHits kept_;
  Buffer<Periods> first_periods_;
  bool was_wrapped_ = false;

  std::vector<MirrorPair> mirror_pairs_;
};

VerletList::VerletList(const Cutoff& cutoff, double skin, const SearchOptions& options,
                       const Settings& settings)
    : state_(std::make_unique<State>(cutoff, skin, options, settings)) {}

VerletList::VerletList(VerletList&& other) noexcept = default;
VerletList& VerletList::operator=(VerletList&& other) noexcept = default;
VerletList::~VerletList() = default;

NeighborList& VerletList::update(const Points& points, const Space& space) {
  return needs_rebuild(points, space) ? rebuild(points, space) : padded();
}

bool VerletList::needs_rebuild(const Points& points, const Space& space) {
  return state_->step(points, space, [&](const SearchInput&) {
    if (state_->needs_rebuild(points)) return true;
    state_->measure();
    return false;
  });
}

NeighborList& VerletList::rebuild(const Points& points, const Space& space) {
  state_->step(points, space, [&](const SearchInput&) {
    state_->rebuild(points);
    state_->measure();
  });
  return padded();
}

void VerletList::update(const Points& points, const Space& space, CsrList& result) {
  CsrWriter& writer = state_->csr.open(result, state_->options());
  state_->step(points, space, [&](const SearchInput&) {
    if (state_->needs_rebuild(points)) state_->rebuild(points);
    state_->write(writer);
  });
}

NeighborList& VerletList::padded() { return state_->shown(); }
void VerletList::copy_padded(CsrList& result) { state_->copy_padded(result); }

void VerletList::update_exact(const Points& points, const Space& space, NeighborList& result) {
  RowsSink sink(result, state_->options());
  state_->step(points, space,
               [&](const SearchInput& input) { state_->update_exact(input, sink, result); });
}

void VerletList::update_exact(const Points& points, const Space& space, CsrList& result) {
  Sink& sink = state_->csr.open(result, state_->options());
  state_->step(points, space,
               [&](const SearchInput& input) { state_->update_exact(input, sink, result); });
}

std::uint64_t VerletList::rebuilds() const { return state_->rebuilds; }

}  // namespace nearcell
