// VerletList: a stored search at the cutoff plus the skin, and a check of how far things have
// moved.
#include "nearcell/verlet.hpp"

#include "api/engine.hpp"
#include "search/snapshot.hpp"
#include "sinks/csr_sink.hpp"
#include "sinks/rows_sink.hpp"

namespace nearcell {

class VerletList::State {
 public:
  State(Cutoff cutoff, double skin, const VerletOptions& options, const Settings& settings)
      : engine_(settings),
        cutoff_(std::move(cutoff)),
        skin_(skin),
        options_{.half = options.half,
                 .half_by_id = options.half_by_id,
                 .inclusive = options.inclusive,
                 .include_self = options.include_self,
                 .exclusions = options.exclusions,
                 .shifts = options.shifts,
                 .distances = options.distances,
                 .vectors = options.vectors} {
    check_length(skin, "the skin");
    PairCutoffs::check(cutoff_);
  }

  /// Runs one call of the interface. If that throws, the list starts afresh.
  template <class Call>
  decltype(auto) step(const Points& points, const Space& space, const Call& call) {
    const StandardFloatMode mode;
    try {
      options_.cell = space.cell;
      options_.periodic = space.periodic;
      check_shape(points, "points");
      check_within(points, cutoff_, options_);
      lattice_ = input_of(points, options_).lattice();
      return call();
    } catch (...) {
      stage_ = Stage::kNothing;
      padded = {};
      throw;
    }
  }

  bool needs_rebuild(const Points& points) {
    // The host may have moved the list away.
    if (stage_ == Stage::kBuilt && attributes_of(snapshot_.points()).owned != padded.size())
      stage_ = Stage::kSnapshot;
    if (stage_ == Stage::kSnapshot && holds(points, nullptr)) build();
    if (stage_ != Stage::kBuilt || !holds(points, RowsSink::point_periods(padded))) return true;
    const Ruler ruler = RowsSink::ruler(padded, points, lattice_, engine_.runtime.kernels);
    if (has_mirror_pair_turned(ruler)) return true;
    RowsSink::measure_again(padded, ruler, team_for(points));
    return false;
  }

  void rebuild(const Points& points) {
    take_snapshot(points);
    build();
    ++rebuilds;
  }

  template <class List>
  void update_exact(const Points& points, Sink&& sink, List& result) {
    engine_.within(points, cutoff_, options_, std::move(sink));
    try {
      if (stage_ != Stage::kNothing && holds(points, nullptr)) return;
      take_snapshot(points);
    } catch (...) {
      result = {};
      throw;
    }
    note_reach(skin_);
    ++rebuilds;
  }

  void copy_padded(CsrList& result) {
    csr.open(result, outputs());
    engine_.runtime.team.assemble(padded.size() > Runtime::kFewPoints);
    csr.copy(padded, engine_.runtime.team);
  }

  [[nodiscard]] Outputs outputs() const { return outputs_of(options_); }

  NeighborList padded;
  CsrWriter csr;
  std::uint64_t rebuilds = 0;

 private:
  enum class Stage { kNothing, kSnapshot, kBuilt };

  /// Comparing is light work, so it takes more points to be worth threads.
  Team& team_for(const Points& points) {
    const std::size_t few = (options_.distances || options_.vectors ? 1 : 4) * Runtime::kFewPoints;
    engine_.runtime.team.assemble(points.size() > few);
    return engine_.runtime.team;
  }

  void take_snapshot(const Points& points) {
    const Cutoff::Rule rule = cutoff_.rule();
    const Snapshot::Uses uses = {
        .types = rule == Cutoff::Rule::kTypes,
        .radii = rule != Cutoff::Rule::kTypes && rule != Cutoff::Rule::kRadius,
        .ids = options_.half_by_id || !options_.exclusions.empty()};
    snapshot_.take(points, lattice_, uses, team_for(points));
    // The cell may have come from a Grid, which the snapshot is not.
    snapshot_space_ = {lattice_.cell(points.dimension()), lattice_.periodic(points.dimension())};
    exclusion_margin_ = std::numeric_limits<double>::infinity();
    stage_ = Stage::kSnapshot;
  }

  void build() {
    const auto& [cell, periodic] = snapshot_space_;
    engine_.within(Input{snapshot_.points(), std::nullopt, std::nullopt, cell, periodic}, cutoff_,
                   options_, RowsSink(padded, outputs(), outputs().any() || options_.half_by_id),
                   skin_);
    note_reach(0);
    exclusion_margin_ = engine_.filter().exclusion_margin();
    mirror_pairs_.assign(engine_.filter().mirror_pairs().begin(),
                         engine_.filter().mirror_pairs().end());
    if (const Periods* periods = RowsSink::point_periods(padded))
      engine_.runtime.team.copy(std::span(periods, snapshot_.points().size()), first_periods_);
    stage_ = Stage::kBuilt;
  }

  /// Right after a search of the snapshot's points whose cutoffs lacked `more`.
  void note_reach(double more) {
    reach_ = engine_.scene().cutoffs().largest() + more;
    slack_ = engine_.scene().horizon().widen(reach_) - reach_;
  }

  /// Whether a list of the snapshot holds every entry of these points. A pair that it lacks was at
  /// least its cutoff plus the skin apart.
  bool holds(const Points& points, Periods* periods) {
    const auto change = snapshot_.compare(points, lattice_, first_periods_.data(), periods,
                                          engine_.runtime.kernels, team_for(points));
    if (!change) return false;
    if (change->rounding == 0 && change->growth == 0) return true;
    const double moved = change->motion + change->rounding + 4 * slack_;
    const double grown = change->growth * (cutoff_.rule() == Cutoff::Rule::kSumOfRadii ? 2 : 1);
    const double strained = std::max(change->shrinkage, change->stretch) * reach_;
    // Nor may two images of an excluded pair have changed places as the nearest.
    return moved + grown + change->shrinkage * reach_ < skin_ &&
           2 * (moved + strained) < exclusion_margin_;
  }

  /// Whether a search would now keep a point's other ghost in place of the one in the list.
  bool has_mirror_pair_turned(const Ruler& ruler) {
    std::atomic<bool> has_turned = false;
    engine_.runtime.team.for_ranges(
        mirror_pairs_.size(), [&](std::size_t begin, std::size_t end, Worker& worker) {
          for (const MirrorPair& pair : std::span(mirror_pairs_).subspan(begin, end - begin)) {
            const Arena::Scope scope(worker.scratch);
            Vec3 vector{};
            EntryMeter(ruler, {&pair.index, 1}, &pair.image, worker.scratch)
                .place(pair.row, std::array{0U}, {.vectors = vector.data()});
            if (points_forward(vector) != pair.is_kept) has_turned = true;
          }
        });
    return has_turned;
  }

  Engine engine_;
  Cutoff cutoff_;
  double skin_;
  // Of the current call.
  WithinOptions options_;
  Lattice lattice_;

  Stage stage_ = Stage::kNothing;
  Snapshot snapshot_;
  Space snapshot_space_;
  Buffer<Periods> first_periods_;
  double reach_ = 0;  // The largest cutoff plus the skin.
  double slack_ = 0;
  double exclusion_margin_ = 0;
  std::vector<MirrorPair> mirror_pairs_;
};

VerletList::VerletList(const Cutoff& cutoff, double skin, const VerletOptions& options,
                       const Settings& settings)
    : state_(std::make_unique<State>(cutoff, skin, options, settings)) {}

VerletList::VerletList(VerletList&& other) noexcept = default;
VerletList& VerletList::operator=(VerletList&& other) noexcept = default;
VerletList::~VerletList() = default;

NeighborList& VerletList::update(const Points& points, const Space& space) {
  return needs_rebuild(points, space) ? rebuild(points, space) : padded();
}

bool VerletList::needs_rebuild(const Points& points, const Space& space) {
  return state_->step(points, space, [&] { return state_->needs_rebuild(points); });
}

NeighborList& VerletList::rebuild(const Points& points, const Space& space) {
  state_->step(points, space, [&] { state_->rebuild(points); });
  return padded();
}

NeighborList& VerletList::padded() { return state_->padded; }
void VerletList::copy_padded(CsrList& result) { state_->copy_padded(result); }

void VerletList::update_exact(const Points& points, const Space& space, NeighborList& result) {
  RowsSink sink(result, state_->outputs());
  state_->step(points, space, [&] { state_->update_exact(points, std::move(sink), result); });
}

void VerletList::update_exact(const Points& points, const Space& space, CsrList& result) {
  CsrSink sink(state_->csr, result, state_->outputs());
  state_->step(points, space, [&] { state_->update_exact(points, std::move(sink), result); });
}

std::uint64_t VerletList::rebuilds() const { return state_->rebuilds; }

}  // namespace nearcell
