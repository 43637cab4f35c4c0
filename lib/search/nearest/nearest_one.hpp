// The nearest entries of a single query, in double precision. It serves single queries on a Grid,
// and the few rows of a large search for which floats are too coarse.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/arena.hpp"
#include "geometry/images.hpp"
#include "index/nearest_first.hpp"
#include "search/nearest/reranking.hpp"

namespace nearcell {

/// A visitor for the nearest-first traversal. It keeps every point that rounding could make one of
/// the nearest.
class NearestOne {
 public:
  /// Lives in `scratch`.
  NearestOne(const NearestGoal& goal, std::uint32_t row, const Vec3& wrapped_query, Arena& scratch);

  /// In open space, for all queries within `spread` of `center`.
  NearestOne(const NearestGoal& goal, const Vec3& center, double spread, Arena& scratch);

  [[nodiscard]] double reach() const { return reach_; }
  static bool may_need(const Node&) { return true; }
  void enter(const Image& image);
  void visit(const Node& node);

  /// Tests the points of a range of sorted positions.
  void scan(std::size_t begin, std::size_t end);

  /// Drops what was found in the current image, so that it can be traversed again. The reach stays.
  void forget_image();

  [[nodiscard]] std::size_t nodes() const { return nodes_; }
  [[nodiscard]] std::size_t tests() const { return tests_; }

  /// Goes through the whole tree, and its images.
  void traverse(const Descent* home = nullptr);

  // Once the traversal has ended.
  /// Puts what it keeps in order, and returns how many those are.
  std::size_t finish();
  [[nodiscard]] std::uint32_t position(std::size_t k) const { return found_[k].position; }
  NearestRow decide(const Query& query);

 private:
  struct Found {
    double squared;
    std::uint32_t position;
    Periods image;
  };

  void rank();
  void shrink();
  void limit_reach(double squared);

  const NearestGoal& goal_;
  Arena& scratch_;
  StopCheck stop_;
  Vec3 query_;
  Vec3 seen_{};  // The query, as the current image sees it.
  Periods image_{};
  bool any_image_ = false;
  double reach_;
  double spread_ = 0;
  std::size_t next_shrink_;
  Found* found_ = nullptr;
  Found* spare_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
  std::size_t nodes_ = 0;
  std::size_t tests_ = 0;
};

}  // namespace nearcell
