#include "cli/mpi/list_output.hpp"

#include <algorithm>
#include <numeric>

#include "base/limits.hpp"

namespace nearcell::cli {

namespace {
/// About how many entries a rank writes in one round.
constexpr std::size_t kEntriesPerRun = 1 << 20;
}  // namespace

ListOutput::ListOutput(const SearchCommand& command, const mpi::Group& group)
    : group_(group),
      fields_(command.request.fields()),
      all_write_(!command.writes_csv() && !fields_.ids) {
  std::vector<char> folder;
  group.agree([&] {
    team_ = std::make_unique<Team>(group.own_share_of(command.request.settings));
    if (group.rank() != 0) return;
    writer_ = command.open_writer();
    std::ranges::copy(writer_->folder().string(), std::back_inserter(folder));
  });
  folder = group.gather_all(folder);
  group.agree([&] {
    if (all_write_ && group.rank() != 0)
      writer_ = io::join_npy_list({folder.begin(), folder.end()}, command.output, fields_);
  });
}

void ListOutput::write(const FlatView& own, const DealtFrames& frames,
                       std::span<const std::int64_t> ids) {
  const Job& job = frames.job();
  require(Limit::kPoints, "the points of a written list would number",
          static_cast<double>(job.ranks->points), kMaxPoints);
  const std::size_t rows = frames.all_rows();
  const std::size_t writers = all_write_ ? group_.size() : 1;
  const std::size_t row_length = group_.sum(own.entries()) / (rows + 1) + 1;
  const std::size_t run = std::min(kEntriesPerRun / row_length, rows / writers) + 1;
  std::vector<std::size_t> cuts(group_.size() + 1);
  do {
    for (std::size_t r = 0, first = cuts.back(); r < cuts.size(); ++r)
      cuts[r] = std::min(first + std::min(r, writers) * run, rows);
    append(job.piece_of(collect(own, frames.row_ids(), ids, cuts)));
  } while (cuts.back() < rows);
}

detail::FlatView ListOutput::collect(const FlatView& own, std::span<const std::int64_t> row_ids,
                                     std::span<const std::int64_t> ids,
                                     std::span<const std::size_t> cuts) {
  // The rows ascend, so those for each rank follow one another, and so do their entries.
  std::vector<std::size_t> rows_from;
  std::vector<std::size_t> entries_from;
  for (const std::size_t cut : cuts) {
    rows_from.push_back(std::ranges::lower_bound(row_ids, static_cast<std::int64_t>(cut)) -
                        row_ids.begin());
    entries_from.push_back(own.start(rows_from.back()));
  }
  const std::size_t first_row = rows_from[0];
  const std::size_t first_entry = entries_from[0];
  for (std::size_t& row : rows_from) row -= first_row;
  for (std::size_t& entry : entries_from) entry -= first_entry;
  const std::vector rows_to = group_.announce(rows_from);
  const std::vector entries_to = group_.announce(entries_from);

  group_.agree([&] {
    Team& team = team_->assemble(entries_from.back() + entries_to.back(), work::kWrittenEntry);
    std::int64_t* lengths = leaving_lengths_.reserve(rows_from.back());
    team.for_ranges(rows_from.back(), [&](std::size_t begin, std::size_t end) {
      for (std::size_t r = begin; r < end; ++r)
        lengths[r] =
            static_cast<std::int64_t>(own.start(first_row + r + 1) - own.start(first_row + r));
    });
    std::int32_t* numbers = leaving_indices_.reserve(entries_from.back());
    team.for_ranges(entries_from.back(), [&](std::size_t begin, std::size_t end) {
      for (std::size_t e = begin; e < end; ++e) {
        const std::int32_t index = *own.at<std::int32_t>(FlatView::kIndices, first_entry + e);
        numbers[e] = index < 0 ? index : static_cast<std::int32_t>(ids[index]);
      }
    });
  });
  FlatView rows = own;
  rows.first_row = cuts[group_.rank()];
  rows.rows = rows_to.back();
  group_.agree([&] {
    arrived_ids_.reserve(rows.rows);
    arrived_lengths_.reserve(rows.rows);
    for (std::size_t f = 0; f < FlatView::kFields; ++f)
      arrived_[f].reserve(entries_to.back() * own.entry_bytes[f]);
  });
  group_.transfer(row_ids.data() + first_row, rows_from, arrived_ids_.data(), rows_to, 8);
  group_.transfer(leaving_lengths_.data(), rows_from, arrived_lengths_.data(), rows_to, 8);
  group_.transfer(leaving_indices_.data(), entries_from, arrived_[FlatView::kIndices].data(),
                  entries_to, 4);
  for (const auto field : {FlatView::kShifts, FlatView::kDistances, FlatView::kVectors})
    group_.transfer(own.at<std::byte>(field, first_entry), entries_from, arrived_[field].data(),
                    entries_to, own.entry_bytes[field]);
  group_.agree([&] { put_in_order(rows); });
  return rows;
}

void ListOutput::put_in_order(FlatView& rows) {
  const std::span offsets = offsets_.sized(rows.rows + 1);
  std::size_t* starts = arrived_starts_.reserve(rows.rows);
  offsets[0] = 0;
  for (std::size_t r = 0, start = 0; r < rows.rows; start += arrived_lengths_[r++]) {
    const std::size_t row = static_cast<std::size_t>(arrived_ids_[r]) - rows.first_row;
    starts[row] = start;
    offsets[row + 1] = arrived_lengths_[r];
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  rows.offsets = offsets.data();

  for (std::size_t f = 0; f < FlatView::kFields; ++f) {
    const std::size_t width = rows.entry_bytes[f];
    std::byte* sorted = rows.arrays[f] = ordered_[f].reserve(rows.entries() * width);
    team_->for_ranges(width > 0 ? rows.rows : 0, [&](std::size_t row, std::size_t end) {
      for (; row < end; ++row)
        std::copy_n(arrived_[f].data() + starts[row] * width,
                    (offsets[row + 1] - offsets[row]) * width, sorted + offsets[row] * width);
    });
  }
}

void ListOutput::append(const io::ListPiece& piece) {
  const std::vector sizes = group_.gather(std::array{piece.rows, piece.entries()});
  group_.agree([&] {
    for (std::size_t r = 0; writer_ && r < sizes.size(); ++r) {
      if (r == group_.rank()) {
        writer_->prepare(piece, *team_)();
      } else if (all_write_) {
        writer_->skip(sizes[r][0], sizes[r][1], piece.dimension);
      }
    }
  });
}

/// Rank 0 makes the output appear, and only once all others have written theirs.
void ListOutput::commit() {
  for (const bool first : {false, true}) {
    group_.agree([&] {
      if (writer_ && first == (group_.rank() == 0)) writer_->commit();
    });
  }
}

}  // namespace nearcell::cli
