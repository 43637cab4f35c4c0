// One pass of a pair loop over its blocks: the part that is compiled around the host's function.
#pragma once

#include <bit>
#include <limits>
#include <optional>

#include "nearcell/pair_arguments.hpp"

// Tuning for some CPUs makes compilers prefer half of a 512-bit vector.
#if defined(__AVX512F__) && defined(__clang__)
#define NEARCELL_WIDEST_VECTORS [[clang::min_vector_width(512)]]
#elif defined(__AVX512F__)
#define NEARCELL_WIDEST_VECTORS [[gnu::target("prefer-vector-width=512")]]
#else
#define NEARCELL_WIDEST_VECTORS
#endif

namespace nearcell {

template <class Real>
struct Pair {
  Vector<Real> d;  ///< From the point i that the function works for, to its neighbour j.
  Real r2;         ///< The squared length of that.
};

namespace detail {

/// What a local copy of a function has captured cannot alias the stores. But a copy that is not
/// trivial might allocate, or be impossible.
template <class Function>
using Local =
    std::conditional_t<std::is_trivially_copyable_v<Function>, const Function, const Function&>;

/// In a large system, the next block's sites and the list after that come from memory. Each step
/// starts to load a little of both.
class Lookahead {
 public:
  Lookahead(const PairBlock& block, std::size_t lanes) {
    const PairBlock& next = block.next != nullptr && block.next->steps > 0 ? *block.next : block;
    neighbors_ = next.sites(lanes);
    last_ = next.steps - 1;
    list_ = reinterpret_cast<std::uintptr_t>(next.next != nullptr ? next.next : &next);
  }

  [[gnu::always_inline]] void prefetch(const auto* sites, std::size_t step) const {
    __builtin_prefetch(sites + neighbors_[std::min(step, last_)]);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave its array.
    __builtin_prefetch(reinterpret_cast<const void*>(list_ + PairBlock::kStepBytes * step));
  }

 private:
  const std::uint32_t* neighbors_;
  std::size_t last_;
  std::uintptr_t list_;
};

// A function that cannot be vectorised is still correct, and must not fail a build with -Werror.
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

/// One pass of a function over the blocks. Clang's `flatten` inlines only direct calls, so each
/// level has it.
template <class Real, std::size_t kLanes>
struct PairPass {
  using Bits = std::make_unsigned_t<IntOf<Real>>;
  using Reals = Simd<Real, kLanes>::Type;
  using Words = Simd<Bits, kLanes>::Type;
  using Rule = Cutoff::Rule;
  using Table = PairTable<std::span<const double>>;

  /// A pair is kept if its r2 is under this.
  [[nodiscard]] Real bound_of(double squared_cutoff) const {
    return std::bit_cast<Real>(std::bit_cast<Bits>(static_cast<Real>(squared_cutoff)) +
                               Bits{state.inclusive});
  }

  /// The cutoffs of a block's pairs, where those are not all the same.
  template <Rule kRule>
  struct OwnCutoffs {
    OwnCutoffs(const PairPass& pass, const PairTask& task, const PairBlock& block)
        : rule(pass.state.rule),
          inclusive(pass.state.inclusive),
          other_radii(pass.state.other.radii) {
      if constexpr (kRule == Rule::kTypes) by_type.emplace(pass.table, pass.state, task, block);
      for (std::size_t lane = 0; kRule == Rule::kSumOfRadii && lane < kLanes; ++lane)
        radii[lane] = static_cast<Real>(pass.state.own.radii[block.rows()[lane]]);
    }

    /// Clears the lanes that are beyond their cutoff with the point j.
    [[gnu::flatten]] void apply(std::size_t j, const Reals& r2, auto& mask) const {
      if constexpr (kRule != Rule::kRadius) {
        Reals squared;
        if constexpr (kRule == Rule::kTypes) {
          load(squared, by_type->step(j).values.numbers[0]);
        } else {
          const Reals other =
              Reals{} + (rule == Rule::kQueryRadius ? 0 : static_cast<Real>(other_radii[j]));
          const Reals cutoff = rule == Rule::kSumOfRadii ? radii + other
                               : radii > other           ? radii
                                                         : other;
          squared = cutoff * cutoff;
        }
        mask &= r2 < reinterpret_cast<Reals>(reinterpret_cast<Words>(squared) + inclusive);
      }
    }

    Reals radii = {};
    Rule rule;
    Bits inclusive;
    const double* other_radii;
    std::optional<typename Table::template Bound<Real, kLanes>> by_type;
  };

  template <Rule kRule, class Function, class... Arguments>
  [[gnu::flatten]] void run_block(const PairTask& task, const PairBlock& block,
                                  const Function& function, const Arguments&... arguments) const {
    // A whole number that is added to the bits of this is added to its value in quanta. So an
    // integer and a floating-point subtraction give a separation. One too large for that stays too
    // large.
    const Real offset = static_cast<Real>(state.quantum * 1.5 *
                                          (Bits{1} << (std::numeric_limits<Real>::digits - 1)));
    const auto* own_sites = static_cast<const Site<Bits>*>(state.own.sites);
    const auto* sites = static_cast<const Site<Bits>*>(state.other.sites);
    const std::uint32_t* rows = block.rows();
    alignas(Words) Bits own[3][kLanes];
    alignas(Words) Bits bit_of_lane[kLanes];

    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      unrolled<3>([&](std::size_t c) {
        own[c][lane] = own_sites[rows[lane]].position[c] - std::bit_cast<Bits>(offset);
      });
      // As a mask is read below, in either byte order.
      const std::uint16_t bit[sizeof(Bits) / 2] = {static_cast<std::uint16_t>(1U << lane)};
      bit_of_lane[lane] = std::bit_cast<Bits>(bit);
    }
    Words x, y, z, lane_bits;
    load(x, own[0]), load(y, own[1]), load(z, own[2]), load(lane_bits, bit_of_lane);

    const OwnCutoffs<kRule> cutoffs(*this, task, block);
    const Real pass_bound = bound_of(squared_limit);

    const auto run_steps = [&](auto&&... bound) __attribute__((flatten)) {
      const std::uint32_t* neighbors = block.sites(kLanes);
      const std::uint16_t* masks = block.masks(kLanes);
      const Lookahead lookahead(block, kLanes);

      // Each turn measures one neighbour and calls the function for the one before, so that the
      // processor need not wait for either. The first calls it for no pair.
      Reals next_x = {}, next_y = {}, next_z = {}, next_r2 = Reals{} + pass_bound;
      std::size_t next_j = block.steps > 0 ? sites[neighbors[0]].point : 0;
#ifndef __clang__
#pragma GCC unroll 2
#endif
      for (std::size_t k = 0, steps = block.steps; k < steps; ++k) {
        lookahead.prefetch(sites, k);

        const Site<Bits>& site = sites[neighbors[k]];
        const Reals dx = next_x, dy = next_y, dz = next_z, r2 = next_r2;
        const std::size_t j = std::exchange(next_j, site.point);
        next_x = reinterpret_cast<Reals>(site.position[0] - x) - offset;
        next_y = reinterpret_cast<Reals>(site.position[1] - y) - offset;
        next_z = reinterpret_cast<Reals>(site.position[2] - z) - offset;
        next_r2 = next_x * next_x + next_y * next_y + next_z * next_z;

        // Reading a lane's width, with whatever follows the mask, makes the broadcast a mere load.
        Bits listed;
        std::memcpy(&listed, masks + k, sizeof listed);
        auto mask = ((lane_bits & listed) == lane_bits) & (r2 < pass_bound);
        cutoffs.apply(j, r2, mask);

        Lanes<Field<Vector<Real, 4>, Real>, kLanes> pairs;
        store(dx, pairs.numbers[0]), store(dy, pairs.numbers[1]), store(dz, pairs.numbers[2]),
            store(r2, pairs.numbers[3]);
        [&](auto&&... step) __attribute__((flatten)) {
          call_in_lanes(function, pairs.numbers, step...);
          (bound.add(step, mask), ...);
        }(bound.step(j)...);
      }

      (bound.finish(), ...);
    };
    run_steps(typename Arguments::template Bound<Real, kLanes>(arguments, state, task, block)...);
  }

  /// This loop holds nothing but the host's function, which is what lets compilers vectorise it.
  template <class Function, class... Steps>
  [[gnu::flatten]] static void call_in_lanes(const Function& function,
                                             const Real (&pairs)[4][kLanes], Steps&... steps) {
#ifdef __clang__
#pragma clang loop vectorize_width(kLanes) interleave_count(1)
#else
#pragma GCC unroll 1
#pragma GCC ivdep
#endif
    for (std::size_t lane = 0; lane < kLanes; ++lane) {  // The loop over lanes.
      const Pair<Real> pair = {{pairs[0][lane], pairs[1][lane], pairs[2][lane]}, pairs[3][lane]};
      [&](auto... values) __attribute__((flatten)) {
        function(pair, values...);
        (steps.put(lane, values), ...);
      }(steps.get(lane)...);
    }
  }

  template <Rule kRule, class Function, class... Arguments>
  NEARCELL_WIDEST_VECTORS [[gnu::flatten, gnu::noinline]] void run_task(
      const PairTask& task, const Function& function, const Arguments&... arguments) const {
    Local<Function> local = function;
    for (const PairBlock* block = task.first; block != nullptr; block = block->next)
      run_block<kRule>(task, *block, local, arguments...);
  }

  // Vectors go by reference, since by value their ABI depends on the flags.
  static void load(auto& vector, const auto& array) { std::memcpy(&vector, &array, sizeof vector); }
  static void store(const auto& vector, auto& array) {
    std::memcpy(&array, &vector, sizeof vector);
  }

  const PairState& state;
  double squared_limit;
  Table table{{}, state.squared_cutoffs};
};

#ifdef __clang__
#pragma clang diagnostic pop
#endif

}  // namespace detail

}  // namespace nearcell
