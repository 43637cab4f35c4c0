// Writes rows that lie on many ranks as the list that one process writes.
//
// In rounds, runs of rows in file order go to the ranks that write them. Every rank writes its runs
// straight into the arrays. CSV and ids, whose place or text only rank 0 can know, go through that.
#pragma once

#include <memory>

#include "adapters/mpi/cli/frames.hpp"
#include "cli/commands.hpp"
#include "io/list_writer.hpp"

namespace nearcell::cli {

/// Every call is collective.
class ListOutput {
 public:
  ListOutput(const SearchCommand& command, const mpi::Group& group);

  /// `own` has the rows of frames.row_ids(), and `ids` the id of each index in it.
  void write(const io::ListPiece& own, const DealtFrames& frames,
             std::span<const std::int64_t> ids);
  void commit();

 private:
  /// The arrays of some rows.
  struct Rows {
    Buffer<std::int64_t> ids;
    Buffer<std::int64_t> offsets;
    Buffer<std::int32_t> indices;
    Buffer<std::int32_t> shifts;
    Buffer<double> distances;
    Buffer<double> vectors;
  };

  /// Gives rank r the rows from cuts[r] up to cuts[r + 1], in order.
  io::ListPiece collect(const io::ListPiece& own, std::span<const std::int64_t> row_ids,
                        std::span<const std::int64_t> ids, std::span<const std::size_t> cuts);
  void put_in_order(io::ListPiece& piece);
  void append(const io::ListPiece& piece);

  const mpi::Group& group_;
  io::ListFields fields_;
  bool all_write_;
  std::unique_ptr<Runtime> runtime_;
  std::unique_ptr<io::ListWriter> writer_;  // Null on a rank that does not write.
  Rows leaving_;
  Rows arrived_;
  Rows ordered_;
  Buffer<std::size_t> arrived_starts_;
};

}  // namespace nearcell::cli
