// A list as a folder of NumPy arrays, in which the frames follow one another.
#include <cmath>
#include <optional>

#include "io/file_error.hpp"
#include "io/npy.hpp"
#include "io/output/list_writer.hpp"
#include "io/text/text.hpp"
#include "nearcell/errors.hpp"
#include "parallel/team.hpp"

namespace nearcell::io {

namespace {

constexpr std::array<std::string_view, 7> kMembers = {
    "frame_offsets.npy", "offsets.npy",   "indices.npy", "ids.npy",
    "shifts.npy",        "distances.npy", "vectors.npy"};

std::int64_t id_number(const std::string& id) {
  if (const auto count = parse_count(id); count && *count <= INT64_MAX) return *count;
  const double value = parse_real(id).value_or(-1);
  if (value >= 0 && value < 0x1p53 && value == std::floor(value)) return std::llround(value);
  throw InputError(message("the id ", excerpt(id), " is not a whole number from 0, ",
                           "so it can be written only to a .csv file"));
}

/// Appends value_at(k) for each k under `count`, a bounded number at a time.
template <class ValueAt>
void append_computed(NpyWriter<std::int64_t>& array, std::size_t count, Team& team,
                     Buffer<std::int64_t>& buffer, const ValueAt& value_at) {
  constexpr std::size_t kStep = 1 << 19;
  for (std::size_t first = 0; first < count; first += kStep) {
    const std::span values = buffer.sized(std::min(kStep, count - first));
    team.for_ranges(values.size(), [&](std::size_t begin, std::size_t end) {
      for (std::size_t k = begin; k < end; ++k) values[k] = value_at(first + k);
    });
    array.append(values);
  }
}

class NpyListWriter final : public ListWriter {
 public:
  NpyListWriter(const std::string& path, bool replace, const ListFields& fields)
      : output_(std::in_place, path, replace, kMembers),
        fields_(fields),
        frame_offsets_(open("frame_offsets.npy")) {}

  NpyListWriter(const std::string& folder, const std::string& path, const ListFields& fields)
      : joined_(folder), shown_(path), fields_(fields) {}

  std::function<void()> prepare(const ListPiece& piece, Team& team) override {
    return [this, piece, &team] { append(piece, team); };
  }

  [[nodiscard]] std::uint64_t room(std::size_t dimension) const override {
    return output_ ? output_->free_bytes() / fields_.entry_bytes(dimension) : UINT64_MAX;
  }

  void commit() override {
    if (frame_offsets_) frame_offsets_->append(rows_);
    const auto close = [](auto&... arrays) { ((arrays ? arrays->close() : void()), ...); };
    close(frame_offsets_, offsets_, indices_, row_ids_, neighbor_ids_, shifts_, distances_,
          vectors_);
    if (output_) output_->commit();
  }

  [[nodiscard]] std::filesystem::path folder() const override {
    return output_ ? output_->folder() : joined_;
  }

  void skip(std::size_t rows, std::size_t entries, std::size_t dimension) override {
    if (!std::exchange(is_open_, true)) open_arrays(dimension);
    if (offsets_) offsets_->skip(rows);
    if (indices_) indices_->skip(entries);
    if (distances_) distances_->skip(entries);
    if (shifts_) shifts_->skip(entries * dimension);
    if (vectors_) vectors_->skip(entries * dimension);
    entries_ += static_cast<std::int64_t>(entries);
    rows_ += static_cast<std::int64_t>(rows);
  }

 private:
  [[nodiscard]] OutputFile open(std::string_view member) const {
    return output_ ? output_->open(member) : OutputFile(joined_ / member, shown_ / member);
  }

  void append(const ListPiece& piece, Team& team) {
    if (!std::exchange(is_open_, true)) open_arrays(piece.dimension);
    if (frame_offsets_ && piece.first_row == 0) frame_offsets_->append(rows_);
    if (offsets_) {
      append_computed(*offsets_, piece.rows, team, computed_,
                      [&](std::size_t row) { return entries_ + piece.offsets[row + 1]; });
    }
    if (row_ids_ && neighbor_ids_) append_ids(piece, team, *row_ids_, *neighbor_ids_);
    // A file system takes one write at a time for a file, but several files at once.
    team.for_each(4, [&](std::size_t array, Worker&) {
      if (array == 0 && indices_) indices_->append(piece.indices());
      if (array == 1 && distances_) distances_->append(piece.distances());
      if (array == 2 && shifts_) shifts_->append(piece.shifts());
      if (array == 3 && vectors_) vectors_->append(piece.vectors());
    });
    entries_ += std::ssize(piece.indices());
    rows_ += static_cast<std::int64_t>(piece.rows);
  }

  void open_arrays(std::size_t dimension) {
    std::vector<std::size_t> per_row;
    if (fields_.k > 0) {
      per_row.push_back(fields_.k);
    } else {
      offsets_.emplace(open("offsets.npy")).append(0);
    }
    if (fields_.ids) {
      row_ids_.emplace(open("ids.npy"));
      neighbor_ids_.emplace(open("indices.npy"), per_row);
    } else {
      indices_.emplace(open("indices.npy"), per_row);
    }
    if (fields_.distances) distances_.emplace(open("distances.npy"), per_row);
    per_row.push_back(dimension);
    if (fields_.shifts) shifts_.emplace(open("shifts.npy"), per_row);
    if (fields_.vectors) vectors_.emplace(open("vectors.npy"), per_row);
  }

  void append_ids(const ListPiece& piece, Team& team, NpyWriter<std::int64_t>& rows,
                  NpyWriter<std::int64_t>& neighbors) {
    if (piece.first_row == 0) {
      point_ids_.reserve(piece.point_ids.size());
      team.for_ranges(piece.point_ids.size(), [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) point_ids_[i] = id_number(piece.point_ids[i]);
      });
    }
    append_computed(rows, piece.rows, team, computed_, [&](std::size_t row) {
      return id_number(piece.row_ids[piece.first_row + row]);
    });
    append_computed(neighbors, piece.indices().size(), team, computed_,
                    [&, indices = piece.indices()](std::size_t entry) {
                      const std::int32_t index = indices[entry];
                      return index < 0 ? -1 : point_ids_[index];
                    });
  }

  std::optional<StagedOutput> output_;  // Or else the folder of another writer:
  std::filesystem::path joined_;
  std::filesystem::path shown_;
  ListFields fields_;
  bool is_open_ = false;
  std::optional<NpyWriter<std::int64_t>> frame_offsets_;
  std::optional<NpyWriter<std::int64_t>> offsets_;
  std::optional<NpyWriter<std::int32_t>> indices_;
  std::optional<NpyWriter<std::int64_t>> row_ids_;
  std::optional<NpyWriter<std::int64_t>> neighbor_ids_;
  std::optional<NpyWriter<std::int32_t>> shifts_;
  std::optional<NpyWriter<double>> distances_;
  std::optional<NpyWriter<double>> vectors_;
  std::int64_t rows_ = 0;
  std::int64_t entries_ = 0;
  Buffer<std::int64_t> point_ids_;
  Buffer<std::int64_t> computed_;
};

}  // namespace

std::unique_ptr<ListWriter> write_npy_list(const std::string& path, bool replace,
                                           const ListFields& fields) {
  return std::make_unique<NpyListWriter>(path, replace, fields);
}

std::unique_ptr<ListWriter> join_npy_list(const std::string& folder, const std::string& path,
                                          const ListFields& fields) {
  return std::make_unique<NpyListWriter>(folder, path, fields);
}

}  // namespace nearcell::io
