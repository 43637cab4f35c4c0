// The frames of the input, dealt out over the ranks.
//
// Each rank reads its own rows of a .npy file. No other format can be entered in the middle, so
// rank 0 reads those alone.
#pragma once

#include <memory>

#include "cli/input/job.hpp"
#include "cli/input/type_census.hpp"
#include "distributed/group.hpp"
#include "nearcell/mpi.hpp"
#include "parallel/team.hpp"

namespace nearcell::cli {

class DealtFrames {
 public:
  DealtFrames(const SearchRequest& request, const mpi::Group& group);

  // These are collective.

  /// Reads the next frame into job(). Returns false after the last.
  bool next();
  /// Moves the frame's points and queries to their pieces of the curve.
  void distribute(mpi::Searcher& searcher);
  /// Once all frames are read.
  void finish() const;

  /// Only the first rank's has seen the types.
  [[nodiscard]] TypeCensus& types() { return types_; }

  /// What this rank read, with the whole frame's cell and sizes.
  [[nodiscard]] const Job& job() const { return job_; }
  [[nodiscard]] std::size_t all_rows() const {
    return job_.options.queries ? job_.ranks->queries : job_.ranks->points;
  }

  // Once distributed. An id is a number in file order.
  [[nodiscard]] Points points() const { return shares_[0].points(); }
  [[nodiscard]] SearchOptions options() const;

  /// Ascending.
  [[nodiscard]] std::span<const std::int64_t> row_ids() const;

 private:
  void share_frame();
  Points with_file_order(const Points& points, std::size_t first, Buffer<std::int64_t>& ids);

  const mpi::Group& group_;
  SearchRequest request_;  // With this rank's part of the files.
  std::unique_ptr<Team> team_;
  std::unique_ptr<FrameSource> source_;  // Null on a rank that reads nothing.
  TypeCensus types_;
  Job job_;
  std::array<Buffer<std::int64_t>, 2> ids_;
  std::array<mpi::Share, 2> shares_;
};

}  // namespace nearcell::cli
