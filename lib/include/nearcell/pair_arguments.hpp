// What a pass of a pair loop takes besides its function. Each argument gives the function one more
// parameter, in the same order. They borrow their arrays.
//
// An array is anything with size() and []. Its elements are numbers, or a few numbers with [], such
// as std::array or Eigen::Vector3d. The function sees floating-point numbers in the precision of
// the loop, integers as signed ones of the same width, and several numbers as a Vector. A Vector of
// two gets a third that is zero.
#pragma once

#include <algorithm>
#include <array>
#include <iterator>

#include "nearcell/pair_blocks.hpp"
#include "nearcell/pair_lanes.hpp"

namespace nearcell {

/// A field at the two ends of a pair: the point that the function works for, and its neighbour.
template <class T>
struct Ends {
  T i;
  T j;
};

namespace detail {

/// What the arguments of one pass take of its scratch and of its sums.
struct PassLayout {
  std::size_t scratch_bytes = 0;
  std::size_t sums = 0;
};

/// The memory of an array, or none unless it is contiguous. Having data() does not prove that: a
/// row of an Eigen matrix has it too.
template <class Array>
Bytes bytes_of(Array& array) {
  if constexpr (requires { std::data(array) == &array[0]; }) {
    const auto size = static_cast<std::size_t>(std::size(array));
    if (size > 0 && std::data(array) + (size - 1) == &array[size - 1])
      return std::as_bytes(std::span(std::data(array), size));
  }
  return {};
}

// Each argument below has check(), reads() and written(), which come before a pass, and Bound, its
// state for one block. That has step(neighbour), whose result gives and takes the value of each
// lane, and add(step, mask) and finish().

/// The parts of that which an argument that only reads has no use for.
struct ReadOnly {
  [[nodiscard]] Bytes written() const { return {}; }
  void put(std::size_t, const auto&) const {}
  void add(const auto&, const auto&) const {}
  void finish() const {}
  void set_totals(const double*) const {}
};

template <class Own, class Other>
struct PairInput : ReadOnly {
  static_assert(Field<ElementOf<Own>, double>::kHostSize ==
                    Field<ElementOf<Other>, double>::kHostSize,
                "the elements of the two sets must have as many numbers");

  const Own& own;
  const Other& other;
  bool has_other;

  template <class Real, std::size_t>
  void check(const PairBlocks& blocks, PassLayout&) const {
    const std::size_t other_size = std::size(other);
    blocks.check_input(std::size(own), has_other ? &other_size : nullptr);
  }
  [[nodiscard]] bool reads(Bytes bytes) const {
    return overlap(bytes, bytes_of(own)) || overlap(bytes, bytes_of(other));
  }

  template <class Real, std::size_t kLanes>
  struct Bound : ReadOnly {
    using Values = Lanes<Field<ElementOf<Own>, Real>, kLanes>;
    using Value = Values::Value;

    struct Step : ReadOnly {
      [[nodiscard]] Ends<Value> get(std::size_t lane) const {
        return {of_rows.get(lane), of_neighbor};
      }
      const Values& of_rows;
      Value of_neighbor;
    };

    Bound(const PairInput& input, const PairState&, const PairTask&, const PairBlock& block)
        : other(input.other) {
      for (std::size_t lane = 0; lane < kLanes; ++lane)
        of_rows.set(lane, Values::from_host(input.own[block.rows()[lane]]));
    }
    [[nodiscard]] Step step(std::size_t j) const {
      return {{}, of_rows, Values::from_host(other[j])};
    }

    const Other& other;
    Values of_rows;
  };
};

template <class Table>
struct PairTable : ReadOnly {
  const Table& table;
  std::size_t types = 0;
  std::size_t scratch_offset = 0;

  /// The rows' entries for each type of neighbour are looked up when a block first meets that type.
  template <class Real, std::size_t kLanes>
  struct Bound : ReadOnly {
    using Values = Lanes<Field<ElementOf<Table>, Real>, kLanes>;

    struct Step : ReadOnly {
      [[nodiscard]] auto get(std::size_t lane) const { return values.get(lane); }
      const Values& values;
    };

    Bound(const PairTable& given, const PairState& state, const PairTask& task,
          const PairBlock& block)
        : given(given),
          state(state),
          rows(block.rows()),
          by_type(reinterpret_cast<Values*>(task.scratch + given.scratch_offset)),
          is_known(reinterpret_cast<bool*>(by_type + given.types)) {
      std::fill_n(is_known, given.types, false);
    }

    [[nodiscard]] Step step(std::size_t j) const {
      const std::size_t type = state.other.types[j];
      if (!is_known[type]) [[unlikely]] {
        look_up(given, state, rows, type, by_type[type]);
        is_known[type] = true;
      }
      return {{}, by_type[type]};
    }

    /// Out of line, so that it takes no registers from the steps.
    [[gnu::noinline]] static void look_up(const PairTable& given, const PairState& state,
                                          const std::uint32_t* rows, std::size_t type,
                                          Values& values) {
      for (std::size_t lane = 0; lane < kLanes; ++lane)
        values.set(
            lane, Values::from_host(given.table[state.own.types[rows[lane]] * given.types + type]));
    }

    const PairTable& given;
    const PairState& state;
    const std::uint32_t* rows;
    Values* by_type;
    bool* is_known;
  };

  template <class Real, std::size_t kLanes>
  void check(const PairBlocks& blocks, PassLayout& layout) {
    types = blocks.check_table(std::size(table));
    scratch_offset = layout.scratch_bytes;
    layout.scratch_bytes +=
        (types * (sizeof(typename Bound<Real, kLanes>::Values) + 1) + 63) / 64 * 64;
  }
  [[nodiscard]] bool reads(Bytes bytes) const { return overlap(bytes, bytes_of(table)); }
};

/// The total of each lane, over the steps of a block.
template <class F, std::size_t kLanes>
struct LaneTotals {
  using Numbers = Simd<typename F::Number, kLanes>::Type;

  struct Step {
    [[nodiscard]] static F::Value get(std::size_t) { return {}; }
    void put(std::size_t lane, const F::Value& value) { terms.set(lane, value); }
    Lanes<F, kLanes> terms;
  };

  [[nodiscard]] static Step step(std::size_t) { return {}; }

  /// What the function gave for the other lanes is dropped, even if it is not a number.
  void add(const Step& step, const auto& mask) {
    unrolled<F::kHostSize>([&](std::size_t c) {
      Numbers terms;
      std::memcpy(&terms, step.terms.numbers[c], sizeof terms);
      totals[c] = mask ? totals[c] + terms : totals[c];
    });
  }

  Numbers totals[F::kHostSize] = {};
};

template <class Array, bool kAdds>
struct PairOutput {
  Array& array;

  template <class Real, std::size_t>
  void check(const PairBlocks& blocks, PassLayout&) const {
    blocks.check_output(std::size(array));
  }
  [[nodiscard]] bool reads(Bytes) const { return false; }
  [[nodiscard]] Bytes written() const { return bytes_of(array); }
  void set_totals(const double*) const {}

  template <class Real, std::size_t kLanes>
  struct Bound : LaneTotals<Field<ElementOf<Array>, Real>, kLanes> {
    using F = Field<ElementOf<Array>, Real>;

    Bound(const PairOutput& output, const PairState&, const PairTask&, const PairBlock& block)
        : array(output.array), block(block) {}

    void finish() const {
      Lanes<F, kLanes> all;
      unrolled<F::kHostSize>([&](std::size_t c) {
        std::memcpy(all.numbers[c], &this->totals[c], sizeof all.numbers[c]);
      });
      for (std::size_t lane = 0; lane < block.size; ++lane) {
        auto& element = array[block.rows()[lane]];
        unrolled<F::kHostSize>([&](std::size_t c) {
          const auto total = static_cast<F::Host>(all.numbers[c][lane]);
          F::at(element, c) = kAdds ? F::at(element, c) + total : total;
        });
      }
    }

    Array& array;
    const PairBlock& block;
  };
};

template <class Element>
struct PairSum {
  using Host = Field<Element, double>;

  Element& total;
  std::size_t first_sum = 0;

  template <class Real, std::size_t>
  void check(const PairBlocks&, PassLayout& layout) {
    first_sum = std::exchange(layout.sums, layout.sums + Host::kHostSize);
  }
  [[nodiscard]] bool reads(Bytes) const { return false; }
  /// The total is set only after the pass.
  [[nodiscard]] Bytes written() const { return {}; }

  void set_totals(const double* sums) const {
    for (std::size_t c = 0; c < Host::kHostSize; ++c)
      Host::at(total, c) = static_cast<Host::Host>(sums[first_sum + c]);
  }

  template <class Real, std::size_t kLanes>
  struct Bound : LaneTotals<Field<Element, Real>, kLanes> {
    Bound(const PairSum& sum, const PairState&, const PairTask& task, const PairBlock& block)
        : first_sum(sum.first_sum), task(task), size(block.size) {}

    void finish() const {
      unrolled<Host::kHostSize>([&](std::size_t c) {
        std::array<double, kLanes> terms;
        const auto doubles =
            __builtin_convertvector(this->totals[c], typename Simd<double, kLanes>::Type);
        std::memcpy(terms.data(), &doubles, sizeof terms);
        task.add(first_sum + c, {terms.data(), size});
      });
    }

    std::size_t first_sum;
    const PairTask& task;
    std::size_t size;
  };
};

}  // namespace detail

/// An array with an element for each point. The function gets its Ends.
template <class Array>
detail::PairInput<Array, Array> input(const Array& of_points) {
  return {{}, of_points, of_points, false};
}

/// The same for a loop with a second set, which has the neighbours.
template <class Own, class Other>
detail::PairInput<Own, Other> input(const Own& of_points, const Other& of_second_set) {
  return {{}, of_points, of_second_set, true};
}

/// A square table, row by row. The function gets the element for the types of i and j.
template <class Table>
detail::PairTable<Table> by_type_pair(const Table& table) {
  return {{}, table};
}

/// The function gets a zero to set. Each point's element becomes the sum over its pairs.
template <class Array>
detail::PairOutput<std::remove_reference_t<Array>, false> output(Array&& of_points) {
  return {of_points};
}

/// The same, but that sum is added to the element.
template <class Array>
detail::PairOutput<std::remove_reference_t<Array>, true> add_to(Array&& of_points) {
  return {of_points};
}

/// The function gets a zero to set. `total` becomes the sum over all points and their pairs.
template <class Element>
detail::PairSum<Element> sum(Element& total) {
  return {total};
}

}  // namespace nearcell
