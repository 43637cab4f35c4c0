// A radius search that hands each row to the host, and stores nothing.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

#include "nearcell/shift.hpp"

namespace nearcell {

class ExactSum;

/// One row, in its usual order. It lasts only for the call.
class Neighborhood {
 public:
  std::size_t row = 0;
  std::span<const std::int32_t> indices;
  /// From the row's point to each neighbour. The third component is zero in 2-D.
  std::span<const std::array<double, 3>> vectors;
  std::span<const double> squared_distances;
  std::span<const Shift> shifts;  ///< Empty unless asked for.
  int worker = 0;                 ///< Under Searcher::threads(). Calls that overlap have their own.

  [[nodiscard]] std::size_t size() const { return indices.size(); }

  /// Adds to one of the search's sums, without rounding, so that the total is the same bits however
  /// the rows are shared out. Throws InputError if there is no such sum.
  void add(std::size_t sum, double term) const;

 private:
  friend class VisitorSink;
  ExactSum* sums_ = nullptr;
  std::size_t sum_count_ = 0;
};

/// Borrows anything that can be called with a Neighborhood, from many threads at once.
class Visitor {
 public:
  template <std::invocable<const Neighborhood&> F>
  Visitor(const F& visit)
      : object_(&visit), call_([](const void* object, const Neighborhood& row) {
          (*static_cast<const F*>(object))(row);
        }) {}

  void operator()(const Neighborhood& row) const { call_(object_, row); }

 private:
  const void* object_;
  void (*call_)(const void*, const Neighborhood&);
};

}  // namespace nearcell
