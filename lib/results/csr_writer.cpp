#include "results/csr_writer.hpp"

#include <cstring>
#include <memory>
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
  return {.images = has_outputs_,
          .bytes_per_row = 8 + 4 * mean_padding,
          .bytes_per_entry = list_.bytes_per_entry(shape.dimension)};
}

void CsrWriter::begin(const SinkContext& context, Team& team) {
  context_ = &context;
  offsets_ = list_.set_shape(context.shape);
  rows_per_chain_ = team.task_size(context.shape.rows, 16, 64);
  waiting_.reset(team.size());
  chains_.reserve(context.shape.rows / rows_per_chain_ + static_cast<std::size_t>(team.size()));
  chain_count_ = 0;
  open_chains_.reset(team);
}

/// The system's search will be gone before the list is written, so this copies what that needs.
void CsrWriter::SystemSink::begin(const SinkContext& context, Team& team) {
  const auto keep = [&]<class T>(const T* values, std::size_t size) {
    T* copy = writer_.waiting_.take<T>(size, (owner_ != nullptr ? *owner_ : team.leader()).id);
    return std::uninitialized_copy_n(values, size, copy) - size;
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
  std::int64_t* offsets = offsets_ + (context.shape.first_row - list_.view.first_row);
  const std::size_t rows = hits.bits.rows;
  for (std::size_t r = 0; r < rows; ++r) kernels::prefetch(offsets + 1 + hits.rows[r]);
  if (hits.total > 0) {
    const std::size_t columns = hits.bits.columns;
    const std::size_t words = rows * hits.bits.words_per_row();
    const std::size_t bytes = sizeof(Waiting) + words * sizeof(std::uint64_t) +
                              (2 * rows + (has_outputs_ ? 2 : 1) * columns) * sizeof(std::uint32_t);
    auto* next = waiting_.take<std::byte>(bytes, worker.id);
    const auto keep = [&]<class T>(const T* values, std::size_t size) {
      const std::size_t length = size * sizeof(T);
      return static_cast<T*>(std::memcpy(std::exchange(next, next + length), values, length));
    };
    const Waiting header = {hits, &context, offsets, bytes, nullptr};
    Waiting* waiting = keep(&header, 1);
    waiting->hits.rows = keep(hits.rows, rows);
    waiting->hits.counts = keep(hits.counts, rows);
    waiting->hits.bits.words = keep(hits.bits.words, words);
    waiting->hits.indices = keep(hits.indices, columns);
    if (has_outputs_) waiting->hits.images = keep(hits.images, columns);

    OpenChain& chain = open_chains_[worker];
    (chain.last != nullptr ? chain.last->next : chains_[chain_count_++]) = waiting;
    chain =
        chain.rows + rows < rows_per_chain_ ? OpenChain{waiting, chain.rows + rows} : OpenChain{};
  }
  for (std::size_t r = 0; r < rows; ++r) offsets[1 + hits.rows[r]] = hits.counts[r];
  for (std::size_t r = 0; r < rows && row_multiple_ > 1; ++r)
    offsets[1 + hits.rows[r]] = static_cast<std::int64_t>(round_up(hits.counts[r], row_multiple_));
}

void CsrWriter::finish(std::uint64_t, Team& team) {
  if (ask_padding_) padding_ = ask_padding_();
  waiting_.add_spare();
  sum_offsets(team);
  list_.allocate();
  team.for_each(chain_count_,
                [&](std::size_t k, Worker& worker) { write_chain(chains_[k], worker); });
  team.equalize_scratch();
  list_.publish();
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

void CsrWriter::write_chain(const Waiting* waiting, Worker& worker) const {
  auto* indices = list_.view.at<std::uint32_t>(FlatView::kIndices, 0);
  // Where the block's rows go, and then the first few of the next block, to prefetch.
  std::array<std::span<std::uint32_t>, Hits::kMaxRows + kernels::kRowsAhead> rows;
  rows.fill({indices, 0});
  const auto locate_rows = [&](const Waiting& of, std::size_t count, std::size_t first) {
    for (std::size_t r = 0; r < std::min(count, of.hits.bits.rows); ++r)
      rows[first + r] = {indices + of.offsets[of.hits.rows[r]], of.hits.counts[r]};
  };

  for (; waiting != nullptr; waiting = waiting->next) {
    worker.stop.now();
    const Hits& hits = waiting->hits;
    // Nothing that the coming blocks need is in a cache.
    if (const Waiting* after = waiting->next != nullptr ? waiting->next->next : nullptr) {
      for (std::size_t r = 0; r < after->hits.bits.rows; ++r) {
        kernels::prefetch(after->offsets + after->hits.rows[r]);
        if (has_outputs_) after->context->geometry.prefetch_row(after->hits.rows[r]);
      }
      for (std::size_t byte = 0; byte < after->bytes; byte += kCacheLine)
        kernels::prefetch(after, byte + 512);
    }
    const Arena::Scope scope(worker.scratch);
    const std::uint32_t* numbers = numbered(hits, waiting->context->shape, worker.scratch);
    locate_rows(*waiting, Hits::kMaxRows, 0);
    if (waiting->next != nullptr) locate_rows(*waiting->next, kernels::kRowsAhead, hits.bits.rows);
    if (has_outputs_) {
      write_measured(*waiting, numbers, rows.data(), worker);
    } else {
      waiting->context->geometry.kernels->scatter_hits(hits.bits, numbers, rows.data());
    }
    for (std::size_t r = 0; r < hits.bits.rows && row_multiple_ > 1; ++r)
      std::fill(rows[r].data() + rows[r].size(), indices + waiting->offsets[hits.rows[r] + 1],
                padding_);
  }
}

/// Writes the indices with the outputs, which pick out each entry anyway.
void CsrWriter::write_measured(const Waiting& waiting, const std::uint32_t* numbers,
                               const std::span<std::uint32_t>* rows, Worker& worker) const {
  const FlatView& list = list_.view;
  const Hits& hits = waiting.hits;
  const PairGeometry& geometry = waiting.context->geometry;
  const std::size_t width = list.dimension;
  const bool has_shifts = list.entry_bytes[FlatView::kShifts] > 0;
  const bool has_distances = list.entry_bytes[FlatView::kDistances] > 0;
  const bool has_vectors = list.entry_bytes[FlatView::kVectors] > 0;
  const BlockEntries entries(geometry, hits, worker.scratch,
                             {has_distances || has_vectors, numbers});
  // For the doubles that the list does not keep.
  const bool stages_vectors = has_vectors ? list.float32 : has_distances;
  double* staged = worker.scratch.take<double>(stages_vectors ? (width + 1) * hits.total : 0);

  // Calls use(r, its first entry, its vectors, how far on a row that comes soon is).
  const auto for_each_row =
      [&, indices = list.at<std::uint32_t>(FlatView::kIndices, 0)](const auto& use) {
        worker.stop.after(hits.total);
        for (std::size_t r = 0; r < hits.bits.rows; ++r) {
          const auto first = static_cast<std::size_t>(rows[r].data() - indices);
          double* vectors = stages_vectors ? staged + width * entries.start(r)
                            : has_vectors  ? list.at<double>(FlatView::kVectors, first)
                                           : nullptr;
          use(r, first, vectors, static_cast<std::size_t>(rows[r + 4].data() - rows[r].data()));
        }
      };
  for_each_row([&](std::size_t r, std::size_t first, double* vectors, std::size_t ahead) {
    entries.evaluator().write_vectors(
        hits.rows[r], entries.columns(r),
        {.indices = list.at<std::int32_t>(FlatView::kIndices, first),
         .shifts = has_shifts ? list.at<std::int32_t>(FlatView::kShifts, first) : nullptr,
         .vectors = vectors,
         .width = width,
         .ahead = ahead});
  });
  if (!has_distances && !stages_vectors) return;
  for_each_row([&](std::size_t r, std::size_t first, const double* vectors, std::size_t ahead) {
    const std::size_t count = hits.counts[r];
    if (has_vectors && list.float32)
      round_to_float(vectors, width * count, list.at<float>(FlatView::kVectors, first));
    if (!has_distances) return;
    double* distances =
        list.float32 ? staged + width * hits.total : list.at<double>(FlatView::kDistances, first);
    geometry.kernels->measure_lengths(vectors, count,
                                      {.distances = distances, .width = width, .ahead = ahead});
    if (list.float32) round_to_float(distances, count, list.at<float>(FlatView::kDistances, first));
  });
}

void CsrWriter::copy(const NeighborList& list, Team& team) {
  offsets_ = list_.set_shape({list.size(), list.dimension(), list.first_row()});
  team.for_ranges(list.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) offsets_[i + 1] = std::ssize(list[i]);
  });
  sum_offsets(team);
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
