// The part of a pair loop that is in the library: its list, and its threads. Use PairLoop.
//
// A *block* is a few points that are close together, one for each vector lane. Its list has one
// *step* for each neighbour of any of them, in the order of a row: the neighbour's site, and a mask
// of the lanes that have it. So the loop needs no gather, no scatter and no sum across lanes, and
// each lane adds its own pairs in an order that no block changes.
//
// A *site* is a point or one of its periodic copies, in fixed point: whole multiples of a power of
// two, modulo the size of the integers. Differences of those are exact in a box of any size, so a
// separation cannot depend on which copies a rebuild happened to choose.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "nearcell/cutoff.hpp"
#include "nearcell/options.hpp"
#include "nearcell/settings.hpp"

namespace nearcell::detail {

template <class Bits>
struct Site {
  std::array<Bits, 3> position;
  Bits point;  ///< The caller's index, from 0.
};

struct PairBlock {
  static constexpr std::size_t kStepBytes = sizeof(std::uint32_t) + sizeof(std::uint16_t);

  const PairBlock* next;  ///< In the same task.
  std::uint32_t size;     ///< The lanes in use. The others repeat the first row.
  std::uint32_t steps;    ///< A step has the mask for the site before it, so there is one to spare.

  // These follow it in memory.
  [[nodiscard]] const std::uint32_t* rows() const {
    return reinterpret_cast<const std::uint32_t*>(this + 1);
  }
  [[nodiscard]] const std::uint32_t* sites(std::size_t lanes) const { return rows() + lanes; }
  [[nodiscard]] const std::uint16_t* masks(std::size_t lanes) const {
    return reinterpret_cast<const std::uint16_t*>(sites(lanes) + steps);
  }
};

/// The points at one end of the pairs.
struct PairSide {
  const void* sites = nullptr;
  std::size_t size = 0;
  const std::int32_t* types = nullptr;
  const double* radii = nullptr;
};

/// What the last update left.
struct PairState {
  PairSide own;
  PairSide other;  ///< The same, unless there is a second set.
  bool has_second_set = false;
  std::size_t rows = 0;
  double quantum = 1;  ///< The unit of the sites' positions.
  Cutoff::Rule rule = Cutoff::Rule::kRadius;
  bool inclusive = false;
  std::span<const double> squared_cutoffs;  ///< One, or a table by type.
};

using Bytes = std::span<const std::byte>;

inline bool overlap(Bytes a, Bytes b) {
  const std::less<const std::byte*> is_before;
  return !a.empty() && !b.empty() && is_before(a.data(), b.data() + b.size()) &&
         is_before(b.data(), a.data() + a.size());
}

/// What one task of a pass may use.
struct PairTask {
  const PairBlock* first;
  std::byte* scratch;  ///< Aligned to 64 bytes.
  void* sums;

  /// Adds to one of the pass's sums, without rounding.
  void add(std::size_t sum, std::span<const double> terms) const;
};

class PairBlocks {
 public:
  PairBlocks(const Cutoff& cutoff, double skin, const SearchOptions& options,
             const Settings& settings, std::size_t real_bytes, std::size_t lanes);
  PairBlocks(PairBlocks&& other) noexcept;
  PairBlocks& operator=(PairBlocks&& other) noexcept;
  ~PairBlocks();

  /// `second_set` may be null.
  void update(const Points& points, const Points* second_set, const Space& space);
  [[nodiscard]] std::uint64_t rebuilds() const;

  /// Throws InputError unless the last update succeeded.
  [[nodiscard]] const PairState& state() const;

  // These throw InputError unless an argument of a pass suits the points.
  void check_input(std::size_t own_size, const std::size_t* other_size) const;
  void check_output(std::size_t size) const;
  void check_written(Bytes output, bool is_input) const;
  void check_cutoff(double cutoff) const;
  /// Returns the number of types.
  [[nodiscard]] std::size_t check_table(std::size_t size) const;

  void run(const std::function<void(const PairTask&)>& task, std::size_t scratch_bytes,
           std::span<double> sums);
  void for_ranges(std::size_t size, const std::function<void(std::size_t, std::size_t)>& body);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace nearcell::detail
