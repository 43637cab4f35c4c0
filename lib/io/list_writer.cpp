#include "io/list_writer.hpp"

#include <optional>

#include "base/message.hpp"
#include "io/npy.hpp"
#include "io/output.hpp"

namespace nearcell::io {

namespace {

class NpyListWriter final : public ListWriter {
 public:
  NpyListWriter(const std::filesystem::path& path, bool replace, const WithinOptions& options,
                std::size_t dimension)
      : output_(path, replace, kMembers),
        frame_offsets_(output_.open("frame_offsets.npy")),
        offsets_(output_.open("offsets.npy")),
        indices_(output_.open("indices.npy")) {
    if (options.shifts) shifts_.emplace(output_.open("shifts.npy"), dimension);
    if (options.distances) distances_.emplace(output_.open("distances.npy"));
    if (options.vectors) vectors_.emplace(output_.open("vectors.npy"), dimension);
    frame_offsets_.append(0);
    offsets_.append(0);
  }

  void append(const CsrList& frame) override {
    for (const std::int64_t end : frame.offsets().subspan(1)) offsets_.append(entries_ + end);
    entries_ += frame.offsets().back();
    rows_ += static_cast<std::int64_t>(frame.size());
    frame_offsets_.append(rows_);
    indices_.append(frame.indices());
    if (shifts_) shifts_->append(frame.shifts());
    if (distances_) distances_->append(frame.distances());
    if (vectors_) vectors_->append(frame.vectors());
  }

  void commit() override {
    frame_offsets_.close();
    offsets_.close();
    indices_.close();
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
  NpyWriter<std::int64_t> offsets_;
  NpyWriter<std::int32_t> indices_;
  std::optional<NpyWriter<std::int32_t>> shifts_;
  std::optional<NpyWriter<double>> distances_;
  std::optional<NpyWriter<double>> vectors_;
  std::int64_t rows_ = 0;
  std::int64_t entries_ = 0;
};

class CsvListWriter final : public ListWriter {
 public:
  CsvListWriter(const std::filesystem::path& path, bool replace, const WithinOptions& options,
                std::size_t dimension)
      : output_(path, replace), file_(output_.open()) {
    file_.write("frame,i,j");
    if (options.shifts)
      file_.write(dimension == 2 ? ",shift_a,shift_b" : ",shift_a,shift_b,shift_c");
    if (options.distances) file_.write(",distance");
    if (options.vectors) file_.write(dimension == 2 ? ",dx,dy" : ",dx,dy,dz");
    file_.write("\n");
  }

  void append(const CsrList& frame) override {
    std::string text;
    std::size_t entry = 0;
    const auto add = [&](const auto& values, std::size_t width) {
      if (values.empty()) return;
      for (const auto value : values.subspan(entry * width, width)) (text += ',') += to_text(value);
    };
    for (std::size_t i = 0; i < frame.size(); ++i) {
      const std::string start = message(frames_, ",", i);
      text.clear();
      for (const std::size_t end = entry + frame[i].size(); entry < end; ++entry) {
        text += start;
        add(frame.indices(), 1);
        add(frame.shifts(), frame.dimension());
        add(frame.distances(), 1);
        add(frame.vectors(), frame.dimension());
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
  std::size_t frames_ = 0;
};

}  // namespace

std::unique_ptr<ListWriter> open_list_writer(const std::filesystem::path& path, bool replace,
                                             const WithinOptions& options, std::size_t dimension) {
  if (extension_of(path) == ".csv")
    return std::make_unique<CsvListWriter>(path, replace, options, dimension);
  return std::make_unique<NpyListWriter>(path, replace, options, dimension);
}

}  // namespace nearcell::io
