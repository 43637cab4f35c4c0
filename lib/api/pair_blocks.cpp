#include "nearcell/pair_blocks.hpp"

#include <cmath>

#include "api/site_search.hpp"
#include "base/exact_sum.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "verlet/block_sink.hpp"
#include "verlet/fixed_sites.hpp"
#include "verlet/id_ranks.hpp"

namespace nearcell::detail {

namespace {

/// Beyond these, a cutoff's square or its quantum is not a normal float.
constexpr double kMinFloatCutoff = 1e-15;
constexpr double kMaxFloatCutoff = 1e15;

/// Separations wrap around at over 500 cutoffs, and no entry may come near that.
constexpr double kMaxSkinInCutoffs = 32;
constexpr double kMaxReachInCutoffs = 128;

/// The greatest of some values, or 0.
template <class T, class Value>
Value greatest(std::span<const T> values, PerWorker<Value>& by_worker, Team& team) {
  by_worker.reset(team.assemble(values.size(), work::kCopiedNumber));
  team.for_ranges(values.size(), [&](std::size_t k, std::size_t end, const Worker& worker) {
    Value most = by_worker[worker];
    for (; k < end; ++k) most = std::max(most, static_cast<Value>(values[k]));
    by_worker[worker] = most;
  });
  return by_worker.merged([](Value& all, Value part) { all = std::max(all, part); });
}

}  // namespace

class PairBlocks::State {
 public:
  State(const Cutoff& cutoff, double skin, const SearchOptions& options, const Settings& settings,
        std::size_t real_bytes, std::size_t lanes)
      : search(cutoff, skin, options, settings, true),
        blocks(lanes),
        is_float_(real_bytes == 4),
        squared_radius_(std::pow(PairCutoffs::radius(cutoff), 2)) {
    if (options.half || options.half_by_id)
      throw InputError("a pair loop visits each pair from both ends, so it takes no half list");
  }

  void update(const Points& points, const Points* second_set, const Space& space) {
    const StandardFloatMode mode;
    is_ready = false;
    try {
      const SearchInput input = second_set != nullptr ? search.input_of(*second_set, &points, space)
                                                      : search.input_of(points, nullptr, space);
      is_float_ ? update(input, float_sites_) : update(input, double_sites_);
    } catch (...) {
      search.forget();
      throw;
    }
    const auto describe = [](PairSide& side, const Points& set) {
      const Attributes& attributes = attributes_of(set);
      side = {side.sites, set.size(), attributes.types ? attributes.types->data() : nullptr,
              attributes.radii ? attributes.radii->data() : nullptr};
      return attributes.types.has_value();
    };
    has_types = describe(view.own, points);
    has_types &= describe(view.other, second_set != nullptr ? *second_set : points);
    view.has_second_set = second_set != nullptr;
    view.rule = search.cutoff.rule();
    view.inclusive = search.options.inclusive;
    view.squared_cutoffs = view.rule == Cutoff::Rule::kTypes
                               ? PairCutoffs::squared_table(search.cutoff)
                               : std::span(&squared_radius_, 1);
    is_ready = true;
  }

  /// Of both sets. A negative type counts as huge.
  std::uint32_t greatest_type() {
    const auto of = [&](const PairSide& side) {
      return greatest(std::span(side.types, side.size), greatest_types_, search.engine.team);
    };
    return std::max(of(view.own), view.has_second_set ? of(view.other) : 0);
  }

  SiteSearch search;
  BlockSink blocks;
  PairState view;
  bool is_ready = false;
  bool has_types = false;
  Buffer<ExactSum> sums_by_worker;

 private:
  template <class Bits>
  void update(const SearchInput& input, std::array<FixedSites<Bits>, 2>& sites) {
    FixedSites<Bits>& of_points = sites[0];
    FixedSites<Bits>& of_queries = sites[1];
    // The least power of two that is more than any cutoff. Separations are exact up to that.
    const double largest = largest_cutoff(input);
    // A cutoff of 0 sets no scale for rounding, so its list is exact: no skin and no margin.
    const double unit = largest > 0 ? std::ldexp(1, std::ilogb(largest * (1 + 0x1p-16)) + 1) : 0;
    view.quantum = (unit > 0 ? unit : 1) * (is_float_ ? 0x1p-22 : 0x1p-51);
    for (FixedSites<Bits>& set : sites)
      set.set_cell(input.lattice, view.quantum, search.engine.kernels);

    const auto holds = [&] {
      of_points.follow(search.copies());
      return search.holds(input, std::cref(of_points), std::cref(of_queries));
    };
    if (view.quantum > built_quantum_ || search.reach() > kMaxReachInCutoffs * unit || !holds()) {
      // The list must hold the pairs that are within the cutoff only once they are rounded.
      // The second term is for rounding in double, in a box of up to some 10^7 cutoffs.
      const Vec3 periods = input.lattice.max_periods(image_range(input.lattice, 2 * unit));
      const double margin =
          view.quantum * (16 + 4 * (periods[0] + periods[1] + periods[2])) + unit * 0x1p-16;
      const RowOrder order =
          ranks_.order_of(input.points, search.engine.team.assemble(input.points.size()));
      search.rebuild(input, blocks, order, largest > 0 ? margin : 0, kMaxSkinInCutoffs * unit);
      built_quantum_ = view.quantum;
      view.own.sites = view.other.sites = of_points.resize(search.copies().sites());
      if (input.has_separate_queries) view.own.sites = of_queries.resize(input.queries.size());
      holds();
    }

    view.rows = input.shape.rows;
  }

  /// It depends on the step's own input alone, since it decides how positions are rounded.
  double largest_cutoff(const SearchInput& input) {
    const Cutoff& cutoff = search.cutoff;
    double largest = PairCutoffs::radius(cutoff);
    for (const double squared : PairCutoffs::squared_table(cutoff))
      largest = std::max(largest, std::sqrt(squared));
    if (cutoff.rule() != Cutoff::Rule::kRadius && cutoff.rule() != Cutoff::Rule::kTypes) {
      const auto of = [&](const Points& set) {
        return greatest(attributes_of(set).radii.value_or(std::span<const double>()),
                        greatest_radii_, search.engine.team);
      };
      const double own = of(input.has_separate_queries ? input.queries : input.points);
      const double other = input.has_separate_queries ? of(input.points) : own;
      largest = cutoff.rule() == Cutoff::Rule::kSumOfRadii   ? own + other
                : cutoff.rule() == Cutoff::Rule::kMaxOfRadii ? std::max(own, other)
                                                             : own;
      if (largest > 2 * kMaxLength) return 0;  // The search names the radius at fault.
    }
    if (is_float_ && largest > 0 && (largest < kMinFloatCutoff || largest > kMaxFloatCutoff)) {
      throw InputError(message("the largest cutoff is ", largest, ", but in float it must be from ",
                               kMinFloatCutoff, " to ", kMaxFloatCutoff));
    }
    return largest;
  }

  bool is_float_;
  double squared_radius_;
  double built_quantum_ = 0;
  IdRanks ranks_;
  std::array<FixedSites<std::uint32_t>, 2> float_sites_;
  std::array<FixedSites<std::uint64_t>, 2> double_sites_;
  PerWorker<double> greatest_radii_;
  PerWorker<std::uint32_t> greatest_types_;
};

PairBlocks::PairBlocks(const Cutoff& cutoff, double skin, const SearchOptions& options,
                       const Settings& settings, std::size_t real_bytes, std::size_t lanes)
    : state_(std::make_unique<State>(cutoff, skin, options, settings, real_bytes, lanes)) {}
PairBlocks::PairBlocks(PairBlocks&& other) noexcept = default;
PairBlocks& PairBlocks::operator=(PairBlocks&& other) noexcept = default;
PairBlocks::~PairBlocks() = default;

void PairBlocks::update(const Points& points, const Points* second_set, const Space& space) {
  state_->update(points, second_set, space);
}

std::uint64_t PairBlocks::rebuilds() const { return state_->search.rebuilds(); }

const PairState& PairBlocks::state() const {
  if (!state_->is_ready)
    throw InputError("a pass of a pair loop must follow an update that succeeded");
  return state_->view;
}

void PairBlocks::check_input(std::size_t own_size, const std::size_t* other_size) const {
  const PairState& view = state();
  if (view.has_second_set != (other_size != nullptr)) {
    throw InputError(view.has_second_set
                         ? "the loop has a second set, so an input needs an array for each set"
                         : "an input has two arrays, but the loop has no second set");
  }
  if (own_size != view.own.size)
    throw InputError(
        message("an input has ", own_size, " elements, but there are ", view.own.size, " points"));
  if (other_size != nullptr && *other_size != view.other.size)
    throw InputError(message("an input has ", *other_size,
                             " elements for the second set, but that has ", view.other.size,
                             " points"));
}

void PairBlocks::check_output(std::size_t size) const {
  const PairState& view = state();
  if (size == view.rows || size == view.own.size) return;
  throw InputError(
      message("an output has ", size, " elements, but there are ", view.own.size, " points",
              view.rows < view.own.size ? message(", of which ", view.rows, " are owned") : ""));
}

void PairBlocks::check_written(Bytes output, bool is_input) const {
  const auto refuse = [](const char* what) {
    throw InputError(message("an output overlaps ", what,
                             ", which the same pass reads; give it an array of its own"));
  };
  if (is_input) refuse("an input");
  for (const PairSide& side : {state().own, state().other}) {
    const auto overlaps = [&](const auto* values) {
      return values != nullptr && overlap(output, std::as_bytes(std::span(values, side.size)));
    };
    if (overlaps(side.types)) refuse("the array of types");
    if (overlaps(side.radii)) refuse("the array of radii");
  }
}

void PairBlocks::check_cutoff(double cutoff) const {
  check_length(cutoff, "the cutoff of a pass");
  const double own = PairCutoffs::radius(state_->search.cutoff);
  if (state().rule == Cutoff::Rule::kRadius && cutoff > own)
    throw InputError(
        message("the cutoff of a pass is ", cutoff, ", but that of the loop is only ", own));
}

std::size_t PairBlocks::check_table(std::size_t size) const {
  const PairState& view = state();
  const auto types = static_cast<std::size_t>(std::lround(std::sqrt(size)));
  if (types * types != size)
    throw InputError(
        message("a table by type pair must be square, but this has ", size, " elements"));
  if (!state_->has_types) throw InputError("a table by type pair needs the points to have types");
  const std::uint32_t greatest = state_->greatest_type();
  if (view.own.size + view.other.size > 0 && greatest >= types) {
    throw InputError(message("a point has type ", static_cast<std::int32_t>(greatest),
                             ", but the table is ", types, " x ", types,
                             " and types count from 0"));
  }
  return types;
}

void PairTask::add(std::size_t sum, std::span<const double> terms) const {
  for (const double term : terms) static_cast<ExactSum*>(sums)[sum].add(term);
}

void PairBlocks::run(const std::function<void(const PairTask&)>& task, std::size_t scratch_bytes,
                     std::span<double> sums) {
  const StandardFloatMode mode;
  Team& team = state_->search.engine.team.assemble(state().rows);
  const std::span by_worker =
      state_->sums_by_worker.sized(sums.size() * static_cast<std::size_t>(team.size()));
  team.fill(by_worker, ExactSum());
  const std::span tasks = state_->blocks.tasks();
  team.for_each(tasks.size(), [&](std::size_t k, Worker& worker) {
    worker.stop.now();
    task({tasks[k], worker.scratch.take<std::byte>(scratch_bytes),
          by_worker.data() + sums.size() * worker.id});
  });
  for (std::size_t k = sums.size(); k < by_worker.size(); ++k)
    by_worker[k % sums.size()].add(by_worker[k]);
  for (std::size_t k = 0; k < sums.size(); ++k) sums[k] = by_worker[k].value();
}

void PairBlocks::for_ranges(std::size_t size,
                            const std::function<void(std::size_t, std::size_t)>& body) {
  const StandardFloatMode mode;
  state_->search.engine.team.assemble(size, work::kMotionCheck).for_ranges(size, body);
}

}  // namespace nearcell::detail
