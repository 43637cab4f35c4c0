#include "io/list_writer.hpp"

#include <optional>

#include "base/message.hpp"
#include "io/npy.hpp"
#include "io/output.hpp"

namespace nearcell::io {

namespace {

class NpyListWriter final : public ListWriter {
 public:
  NpyListWriter(const std::filesystem::path& path, bool replace, const ListShape& shape)
      : output_(path, replace, kMembers), frame_offsets_(output_.open("frame_offsets.npy")) {
    std::vector<std::size_t> per_row;
    if (shape.k > 0) {
      per_row.push_back(shape.k);
    } else {
      offsets_.emplace(output_.open("offsets.npy")).append(0);
    }
    indices_.emplace(output_.open("indices.npy"), per_row);
    if (shape.distances) distances_.emplace(output_.open("distances.npy"), per_row);
    per_row.push_back(shape.dimension);
    if (shape.shifts) shifts_.emplace(output_.open("shifts.npy"), per_row);
    if (shape.vectors) vectors_.emplace(output_.open("vectors.npy"), per_row);
    frame_offsets_.append(0);
  }

  void append(const FlatList& frame) override {
    for (std::size_t i = 1; offsets_ && i <= frame.rows; ++i)
      offsets_->append(entries_ + frame.offsets[i]);
    entries_ += std::ssize(frame.indices);
    rows_ += static_cast<std::int64_t>(frame.rows);
    frame_offsets_.append(rows_);
    if (indices_) indices_->append(frame.indices);
    if (shifts_) shifts_->append(frame.shifts);
    if (distances_) distances_->append(frame.distances);
    if (vectors_) vectors_->append(frame.vectors);
  }

  void commit() override {
    frame_offsets_.close();
    if (offsets_) offsets_->close();
    if (indices_) indices_->close();
    if (shifts_) shifts_->close();
    if (distances_) distances_->close();
    if (vectors_) vectors_->close();
    output_.commit();
  }

 private:
  static constexpr std::array<std::string_view, 6> kMembers = {"frame_offsets.npy", "offsets.npy",
                                                               "indices.npy",       "shifts.npy",
                                                               "distances.npy",     "vectors.npy"};

  StagedOutput output_;
  NpyWriter<std::int64_t> frame_offsets_;
  std::optional<NpyWriter<std::int64_t>> offsets_;
  std::optional<NpyWriter<std::int32_t>> indices_;
  std::optional<NpyWriter<std::int32_t>> shifts_;
  std::optional<NpyWriter<double>> distances_;
  std::optional<NpyWriter<double>> vectors_;
  std::int64_t rows_ = 0;
  std::int64_t entries_ = 0;
};

class CsvListWriter final : public ListWriter {
 public:
  CsvListWriter(const std::filesystem::path& path, bool replace, const ListShape& shape)
      : output_(path, replace), file_(output_.open()), shape_(shape) {
    const bool flat = shape.dimension == 2;
    file_.write("frame,i,j");
    if (shape.shifts) file_.write(flat ? ",shift_a,shift_b" : ",shift_a,shift_b,shift_c");
    if (shape.distances) file_.write(",distance");
    if (shape.vectors) file_.write(flat ? ",dx,dy" : ",dx,dy,dz");
    file_.write("\n");
  }

  void append(const FlatList& frame) override {
    std::string text;
    std::size_t entry = 0;
    const auto add = [&](const auto& values, std::size_t width) {
      if (values.empty()) return;
      for (const auto value : values.subspan(entry * width, width)) (text += ',') += to_text(value);
    };
    for (std::size_t i = 0; i < frame.rows; ++i) {
      const std::string start = message(frames_, ",", i);
      const std::size_t end =
          shape_.k > 0 ? entry + shape_.k : static_cast<std::size_t>(frame.offsets[i + 1]);
      for (text.clear(); entry < end; ++entry) {
        if (frame.indices[entry] < 0) continue;
        text += start;
        add(frame.indices, 1);
        add(frame.shifts, shape_.dimension);
        add(frame.distances, 1);
        add(frame.vectors, shape_.dimension);
        text += '\n';
      }
      file_.write(text);
    }
    ++frames_;
  }

  void commit() override {
    file_.close();
    output_.commit();
  }

 private:
  StagedOutput output_;
  OutputFile file_;
  ListShape shape_;
  std::size_t frames_ = 0;
};

}  // namespace

std::unique_ptr<ListWriter> open_list_writer(const std::filesystem::path& path, bool replace,
                                             const ListShape& shape) {
  if (extension_of(path) == ".csv") return std::make_unique<CsvListWriter>(path, replace, shape);
  return std::make_unique<NpyListWriter>(path, replace, shape);
}

}  // namespace nearcell::io
