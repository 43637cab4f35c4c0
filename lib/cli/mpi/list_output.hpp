// Writes rows that lie on many ranks as the list that one process writes.
//
// In rounds, runs of rows in file order go to the ranks that write them. Every rank writes its runs
// straight into the arrays. CSV and ids, whose position or text only rank 0 can know, go through
// that.
#pragma once

#include <memory>

#include "cli/commands/commands.hpp"
#include "cli/mpi/frames.hpp"
#include "io/output/list_writer.hpp"

namespace nearcell::cli {

/// Every call is collective.
class ListOutput {
 public:
  ListOutput(const SearchCommand& command, const mpi::Group& group);

  /// `own` has the rows of frames.row_ids(), and `ids` the id of each index in it.
  void write(const detail::FlatView& own, const DealtFrames& frames,
             std::span<const std::int64_t> ids);
  void commit();

 private:
  using FlatView = detail::FlatView;

  /// Gives rank r the rows from cuts[r] up to cuts[r + 1], in order.
  FlatView collect(const FlatView& own, std::span<const std::int64_t> row_ids,
                   std::span<const std::int64_t> ids, std::span<const std::size_t> cuts);
  void put_in_order(FlatView& rows);
  void append(const io::ListPiece& piece);

  const mpi::Group& group_;
  io::ListFields fields_;
  bool all_write_;
  std::unique_ptr<Team> team_;
  std::unique_ptr<io::ListWriter> writer_;  // Null on a rank that does not write.
  Buffer<std::int64_t> leaving_lengths_;
  Buffer<std::int32_t> leaving_indices_;
  Buffer<std::int64_t> arrived_ids_;
  Buffer<std::int64_t> arrived_lengths_;
  Buffer<std::int64_t> offsets_;
  std::array<Buffer<std::byte>, FlatView::kFields> arrived_;
  std::array<Buffer<std::byte>, FlatView::kFields> ordered_;
  Buffer<std::size_t> arrived_starts_;
};

}  // namespace nearcell::cli
