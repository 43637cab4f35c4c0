// Runs a plain C++ function over all pairs within a cutoff, in vector lanes and on all threads.
//
// This header is compiled with the host's flags. docs/force-loop.md says which make it fast.
#pragma once

#include <limits>
#include <vector>

#include "nearcell/pair_pass.hpp"

namespace nearcell {

/// Keeps a list with a skin, and rebuilds it when it must. Real is the precision of the function.
/// Use one from one thread at a time. After an error it is still usable, starting with an update.
template <std::floating_point Real, std::size_t kLanes = detail::kVectorBytes / sizeof(Real)>
class PairLoop {
  static_assert(sizeof(Real) <= 8 && (kLanes == 4 || kLanes == 8 || kLanes == 16));

 public:
  /// Of the options it takes the cell, `inclusive`, `include_self` and `exclusions`.
  PairLoop(const Cutoff& cutoff, double skin, const SearchOptions& options = {},
           const Settings& settings = {})
      : blocks_(cutoff, skin, options, settings, sizeof(Real), kLanes) {}

  /// Takes the positions for the passes that follow. Types and radii are borrowed for those.
  void update(const Points& points, const Space& space = {}) {
    blocks_.update(points, nullptr, space);
  }

  /// The same where the neighbours are a second set, such as walls, and not the points themselves.
  void update(const Points& points, const Points& second_set, const Space& space = {}) {
    blocks_.update(points, &second_set, space);
  }

  /// Calls function(Pair<Real>, a value for each argument) for each owned point and each neighbour
  /// within the cutoff, so for most pairs once from each end. The function must be pure: it is also
  /// called for other pairs, whose results are dropped. No output may be an input of the same pass.
  template <class Function, class... Arguments>
    requires(!std::is_arithmetic_v<Function>)
  void run(const Function& function, Arguments... arguments) {
    run_pass(kNoLimit, function, arguments...);
  }

  /// The same for only the pairs that are also within a shorter cutoff.
  template <class Function, class... Arguments>
  void run(double cutoff, const Function& function, Arguments... arguments) {
    blocks_.check_cutoff(cutoff);
    run_pass(std::min(cutoff * cutoff, kNoLimit), function, arguments...);
  }

  /// Calls body(i) for each i under `count` on the loop's threads, as for the steps of an
  /// integrator.
  template <std::invocable<std::size_t> Body>
  void for_each(std::size_t count, const Body& body) {
    blocks_.for_ranges(count, [&body](std::size_t begin, std::size_t end) {
      detail::Local<Body> local = body;
      for (std::size_t i = begin; i < end; ++i) local(i);
    });
  }

  /// The first build counts too.
  [[nodiscard]] std::uint64_t rebuilds() const { return blocks_.rebuilds(); }

 private:
  /// Finite, since an inclusive cutoff takes the next number up.
  static constexpr double kNoLimit = std::numeric_limits<Real>::max() / 2;

  template <class Function, class... Arguments>
  void run_pass(double squared_limit, const Function& function, Arguments&... arguments) {
    using Rule = Cutoff::Rule;
    const detail::PairState& state = blocks_.state();
    if (state.rule == Rule::kRadius)
      squared_limit = std::min(squared_limit, state.squared_cutoffs[0]);
    detail::PairPass<Real, kLanes> pass{state, squared_limit};
    detail::PassLayout layout;
    if (state.rule == Rule::kTypes) pass.table.template check<Real, kLanes>(blocks_, layout);
    (arguments.template check<Real, kLanes>(blocks_, layout), ...);
    for (const detail::Bytes output : std::initializer_list<detail::Bytes>{arguments.written()...})
      blocks_.check_written(output, (arguments.reads(output) || ...));
    sums_.resize(layout.sums);

    const auto run_task = [&](const detail::PairTask& task) {
      if (state.rule == Rule::kRadius)
        return pass.template run_task<Rule::kRadius>(task, function, arguments...);
      if (state.rule == Rule::kTypes)
        return pass.template run_task<Rule::kTypes>(task, function, arguments...);
      pass.template run_task<Rule::kSumOfRadii>(
          task, function, arguments...);  // It serves all three rules of radii.
    };
    blocks_.run(std::cref(run_task), layout.scratch_bytes, sums_);
    (arguments.set_totals(sums_.data()), ...);
  }

  detail::PairBlocks blocks_;
  std::vector<double> sums_;
};

}  // namespace nearcell
