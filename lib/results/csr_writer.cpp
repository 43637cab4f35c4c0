#include "results/csr_writer.hpp"

#include <numeric>

#include "results/block_entries.hpp"

namespace nearcell {

CsrWriter& CsrWriter::open(CsrList& list, const SearchOptions& options) {
  list_ = FlatArrays(list, options);
  has_outputs_ = has_outputs(options);
  row_multiple_ = 1;
  ask_padding_ = nullptr;
  return *this;
}

void CsrWriter::pad_rows(std::size_t multiple, std::function<std::uint32_t()> index) {
  assert(multiple > 0 && !has_outputs_);
  row_multiple_ = multiple;
  ask_padding_ = std::move(index);
}

Requirements CsrWriter::requirements(const ListShape& shape) const {
  const double mean_padding = static_cast<double>(row_multiple_ - 1) / 2;
  return {.indices = !has_outputs_,
          .bytes_per_row = 8 + 4 * mean_padding,
          .bytes_per_entry = list_.bytes_per_entry(shape.dimension),
          .sites = has_outputs_};
}

void CsrWriter::begin(const SinkContext& context, Team& team) {
  offsets_ = list_.set_shape(context.shape);
  kept_.begin(context, team);
}

/// The system's search will be gone before the list is written, so this copies what that needs.
void CsrWriter::SystemSink::begin(const SinkContext& context, Team& team) {
  const auto keep = [&](const auto* values, std::size_t size) {
    return writer_.kept_.keep_array(values, size, owner_ != nullptr ? *owner_ : team.leader());
  };
  SinkContext* kept = keep(&context, 1);
  kept->shape.first_row = first_row_;
  if (PairGeometry& geometry = kept->geometry; writer_.has_outputs_ && context.shape.is_periodic) {
    const std::size_t images = geometry.image_periods.size();
    geometry.image_periods = {keep(geometry.image_periods.data(), images), images};
    geometry.point_periods = keep(geometry.point_periods, geometry.points.size());
    geometry.query_periods = context.has_separate_queries
                                 ? keep(geometry.query_periods, context.shape.rows)
                                 : geometry.point_periods;
  }
  context_ = kept;
}

void CsrWriter::take(const Hits& hits, const SinkContext& context, const Worker& worker) {
  std::int64_t* offsets = offsets_of(context);
  const std::size_t rows = hits.bits.rows;
  for (std::size_t r = 0; r < rows; ++r) kernels::prefetch(offsets + 1 + hits.rows[r]);
  // A sink beside this one may have asked for sites.
  Hits needed = hits;
  if (!has_outputs_) needed.tile = nullptr;
  kept_.keep(needed, context, worker);
  for (std::size_t r = 0; r < rows; ++r) offsets[1 + hits.rows[r]] = hits.counts[r];
  for (std::size_t r = 0; r < rows && row_multiple_ > 1; ++r)
    offsets[1 + hits.rows[r]] = static_cast<std::int64_t>(round_up(hits.counts[r], row_multiple_));
}

void CsrWriter::finish(std::uint64_t entries, Team& team) {
  if (ask_padding_) padding_ = ask_padding_();
  kept_.finish(entries, team);
  sum_offsets(team);
  write_entries(kept_, team);
}

/// Turns the counts of the rows into their running sum.
void CsrWriter::sum_offsets(Team& team) {
  const std::span counts(offsets_ + 1, list_.view.rows);
  const std::size_t step = team.task_size(counts.size(), 1, 2048);
  const std::size_t ranges = divide_up(counts.size(), step);
  const auto range = [&](std::size_t k) {
    return counts.subspan(k * step, std::min(step, counts.size() - k * step));
  };
  std::int64_t* starts = range_totals_.reserve(ranges + 1);
  starts[0] = 0;
  if (ranges > 1) {
    team.for_each(ranges, [&](std::size_t k, Worker&) {
      starts[k + 1] = std::reduce(range(k).begin(), range(k).end());
    });
    std::partial_sum(starts, starts + ranges, starts);
  }
  team.for_each(ranges, [&](std::size_t k, Worker&) {
    std::inclusive_scan(range(k).begin(), range(k).end(), range(k).begin(), std::plus(), starts[k]);
  });
}

void CsrWriter::write_entries(const KeptHits& kept, Team& team) {
  list_.allocate();
  const auto expect = [&](const KeptHits::Block& block) {
    for (const std::uint32_t row : std::span(block.hits.rows, block.hits.bits.rows)) {
      kernels::prefetch(offsets_of(*block.context) + row);
    }
  };
  const auto& bytes = list_.view.entry_bytes;
  kept.for_each(team, bytes[FlatView::kDistances] + bytes[FlatView::kVectors] > 0, expect,
                [&](const KeptHits::Block& block, const Hits& hits, Worker& worker) {
                  write_block(block, hits, worker);
                });
  list_.publish();
}

void CsrWriter::write_block(const KeptHits::Block& block, const Hits& hits, Worker& worker) const {
  const FlatView& list = list_.view;

  auto* indices = list.at<std::uint32_t>(FlatView::kIndices, 0);
  // Where the block's rows go, and then the first few of the next block, to prefetch.
  std::array<std::span<std::uint32_t>, Hits::kMaxRows + kernels::kRowsAhead> rows;
  const auto locate_rows = [&](const KeptHits::Block& of, std::size_t count, std::size_t first) {
    const std::int64_t* offsets = offsets_of(*of.context);
    for (std::size_t r = 0; r < count; ++r) {
      const std::size_t known = std::min(r, of.hits.bits.rows - 1);
      rows[first + r] = {indices + offsets[of.hits.rows[known]], of.hits.counts[known]};
    }
  };
  locate_rows(block, hits.bits.rows, 0);
  locate_rows(block.next != nullptr ? *block.next : block, kernels::kRowsAhead, hits.bits.rows);

  if (!has_outputs_) {
    block.context->geometry.kernels->scatter_hits(
        hits.bits, numbered(hits, block.context->shape, worker.scratch), rows.data(),
        worker.scratch.take<std::uint32_t>(2 * hits.bits.columns + kernels::kPadding));
    for (std::size_t r = 0; r < hits.bits.rows && row_multiple_ > 1; ++r)
      std::fill(rows[r].data() + rows[r].size(),
                indices + offsets_of(*block.context)[hits.rows[r] + 1], padding_);
    return;
  }
  const auto array = [&](FlatView::Field f) {
    return list.entry_bytes[f] > 0 ? list.arrays[f] : nullptr;
  };
  const Measures out = {.indices = reinterpret_cast<std::int32_t*>(indices),
                        .shifts = reinterpret_cast<std::int32_t*>(array(FlatView::kShifts)),
                        .distances = array(FlatView::kDistances),
                        .vectors = array(FlatView::kVectors),
                        .width = list.dimension,
                        .float32 = list.float32};
  const BlockEntries entries(hits, worker.scratch);
  for (std::size_t r = 0; r < hits.bits.rows; ++r) {
    entries.rows[r].first = static_cast<std::size_t>(rows[r].data() - indices);
    entries.rows[r].ahead = static_cast<std::size_t>(rows[r + 8].data() - rows[r].data());
  }
  entries.measure(out);
}

void CsrWriter::copy_offsets(const NeighborList& list, Team& team) {
  offsets_ = list_.set_shape({list.size(), list.dimension(), list.first_row()});
  team.for_ranges(list.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) offsets_[i + 1] = std::ssize(list[i]);
  });
  sum_offsets(team);
}

void CsrWriter::write(const NeighborList& list, const KeptHits& kept, Team& team) {
  copy_offsets(list, team);
  write_entries(kept, team);
}

void CsrWriter::copy(const NeighborList& list, Team& team) {
  copy_offsets(list, team);
  list_.allocate();
  const auto copy_rows = [&]<class Real>(Real, std::size_t begin, std::size_t end) {
    const FlatView flat = list_.view;  // A local copy cannot alias the stores.
    for (std::size_t i = begin; i < end; ++i) {
      const std::size_t first = flat.start(i);
      const auto copy_triples = [width = flat.dimension](const auto& row, auto* out) {
        for (std::size_t k = 0; k < row.size(); ++k) {
          const auto triple = row[k];
          for (std::size_t c = 0; c < 3; ++c) {
            if (c < width) out[k * width + c] = triple[c];
          }
        }
      };
      kernels::prefetch(list[std::min(i + 4, end - 1)].data());
      std::ranges::copy(list[i], flat.at<std::int32_t>(FlatView::kIndices, first));
      std::ranges::copy(list.distances<Real>(i), flat.at<Real>(FlatView::kDistances, first));
      copy_triples(list.shifts(i), flat.at<std::int32_t>(FlatView::kShifts, first));
      copy_triples(list.vectors<Real>(i), flat.at<Real>(FlatView::kVectors, first));
    }
  };
  team.for_ranges(list.size(), [&](std::size_t begin, std::size_t end) {
    list_.view.float32 ? copy_rows(0.0F, begin, end) : copy_rows(0.0, begin, end);
  });
  list_.publish();
}

}  // namespace nearcell
