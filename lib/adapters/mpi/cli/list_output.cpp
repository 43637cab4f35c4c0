#include "adapters/mpi/cli/list_output.hpp"

#include <algorithm>
#include <numeric>

#include "base/limits.hpp"
#include "base/message.hpp"
#include "cli/frame_search.hpp"
#include "nearcell/errors.hpp"

namespace nearcell::cli {

namespace {
/// About how many entries a rank writes in one round.
constexpr std::size_t kEntriesPerRun = 1 << 20;
}  // namespace

ListOutput::ListOutput(const SearchCommand& command, const mpi::Group& group)
    : group_(group),
      fields_(fields_of(command.request)),
      all_write_(!command.writes_csv() && !fields_.ids) {
  std::vector<char> folder;
  group.agree([&] {
    runtime_ = std::make_unique<Runtime>(group.own_share_of(command.request.settings));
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

void ListOutput::write(const io::ListPiece& own, const DealtFrames& frames,
                       std::span<const std::int64_t> ids) {
  const Job& job = frames.job();
  if (job.ranks->points > kMostPoints) {
    throw LimitError(message("a list's indices have 32 bits, so it can be written for at most ",
                             kMostPoints, " points"));
  }
  const std::size_t rows = frames.all_rows();
  const std::size_t writers = all_write_ ? group_.size() : 1;
  const std::size_t row_length = group_.sum(own.indices.size()) / (rows + 1) + 1;
  const std::size_t run = std::min(kEntriesPerRun / row_length, rows / writers) + 1;
  std::vector<std::size_t> cuts(group_.size() + 1);
  do {
    for (std::size_t r = 0, first = cuts.back(); r < cuts.size(); ++r)
      cuts[r] = std::min(first + std::min(r, writers) * run, rows);
    io::ListPiece piece = collect(own, frames.row_ids(), ids, cuts);
    piece.frame = job.number;
    piece.row_ids = job.row_frame().ids;
    piece.point_ids = job.frame.ids;
    append(piece);
  } while (cuts.back() < rows);
}

io::ListPiece ListOutput::collect(const io::ListPiece& own, std::span<const std::int64_t> row_ids,
                                  std::span<const std::int64_t> ids,
                                  std::span<const std::size_t> cuts) {
  // The rows ascend, so those for each rank follow one another, and so do their entries.
  std::vector<std::size_t> rows_from;
  std::vector<std::size_t> entries_from;
  for (const std::size_t cut : cuts) {
    rows_from.push_back(std::ranges::lower_bound(row_ids, static_cast<std::int64_t>(cut)) -
                        row_ids.begin());
    entries_from.push_back(own.start_of(rows_from.back()));
  }
  const std::size_t first_row = rows_from[0];
  const std::size_t first_entry = entries_from[0];
  for (std::size_t& row : rows_from) row -= first_row;
  for (std::size_t& entry : entries_from) entry -= first_entry;
  const std::vector rows_to = group_.announce(rows_from);
  const std::vector entries_to = group_.announce(entries_from);

  group_.agree([&] {
    Team& team = runtime_->team;
    team.assemble(entries_from.back() + entries_to.back() > 16 * Runtime::kFewPoints);
    std::int64_t* lengths = leaving_.offsets.reserve(rows_from.back());
    team.for_ranges(rows_from.back(), [&](std::size_t begin, std::size_t end) {
      for (std::size_t r = begin; r < end; ++r)
        lengths[r] = static_cast<std::int64_t>(own.start_of(first_row + r + 1) -
                                               own.start_of(first_row + r));
    });
    std::int32_t* numbers = leaving_.indices.reserve(entries_from.back());
    team.for_ranges(entries_from.back(), [&](std::size_t begin, std::size_t end) {
      for (std::size_t e = begin; e < end; ++e) {
        const std::int32_t index = own.indices[first_entry + e];
        numbers[e] = index < 0 ? index : static_cast<std::int32_t>(ids[index]);
      }
    });
  });
  const auto send = [&]<class T>(const T* values, Buffer<T>& memory, std::size_t width,
                                 bool by_row) {
    const auto& to = by_row ? rows_to : entries_to;
    group_.agree([&] { memory.reserve(to.back() * width); });
    group_.transfer(values, by_row ? rows_from : entries_from, memory.data(), to,
                    width * sizeof(T));
    return std::span<const T>(memory.data(), to.back() * width);
  };
  const auto send_field = [&]<class T>(std::span<const T> values, Buffer<T>& memory,
                                       std::size_t width) {
    return send(values.data() + first_entry * width, memory, width, false);
  };

  io::ListPiece piece = own;
  piece.first_row = cuts[group_.rank()];
  piece.rows = send(row_ids.data() + first_row, arrived_.ids, 1, true).size();
  send(leaving_.offsets.data(), arrived_.offsets, 1, true);
  piece.indices = send(leaving_.indices.data(), arrived_.indices, 1, false);
  if (fields_.shifts) piece.shifts = send_field(own.shifts, arrived_.shifts, own.dimension);
  if (fields_.distances) piece.distances = send_field(own.distances, arrived_.distances, 1);
  if (fields_.vectors) piece.vectors = send_field(own.vectors, arrived_.vectors, own.dimension);
  group_.agree([&] { put_in_order(piece); });
  return piece;
}

void ListOutput::put_in_order(io::ListPiece& piece) {
  const std::span offsets = ordered_.offsets.sized(piece.rows + 1);
  std::size_t* starts = arrived_starts_.reserve(piece.rows);
  offsets[0] = 0;
  for (std::size_t r = 0, start = 0; r < piece.rows; start += arrived_.offsets[r++]) {
    const std::size_t row = static_cast<std::size_t>(arrived_.ids[r]) - piece.first_row;
    starts[row] = start;
    offsets[row + 1] = arrived_.offsets[r];
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  if (piece.k == 0) piece.offsets = offsets;

  const auto reorder = [&]<class T>(std::span<const T>& values, Buffer<T>& memory,
                                    std::size_t width) {
    const std::span sorted = memory.sized(values.size());
    runtime_->team.for_ranges(values.empty() ? 0 : piece.rows, [&](std::size_t row,
                                                                   std::size_t end) {
      for (; row < end; ++row) {
        std::copy_n(values.data() + starts[row] * width, (offsets[row + 1] - offsets[row]) * width,
                    sorted.data() + offsets[row] * width);
      }
    });
    values = sorted;
  };
  reorder(piece.indices, ordered_.indices, 1);
  reorder(piece.shifts, ordered_.shifts, piece.dimension);
  reorder(piece.distances, ordered_.distances, 1);
  reorder(piece.vectors, ordered_.vectors, piece.dimension);
}

void ListOutput::append(const io::ListPiece& piece) {
  const std::vector sizes = group_.gather(std::array{piece.rows, piece.indices.size()});
  group_.agree([&] {
    for (std::size_t r = 0; writer_ && r < sizes.size(); ++r) {
      if (r == group_.rank()) {
        writer_->prepare(piece, runtime_->team)();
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
