#include "io/npy.hpp"

#include <algorithm>
#include <regex>
#include <vector>

#include "base/buffer.hpp"
#include "base/limits.hpp"
#include "io/file_error.hpp"
#include "io/readers.hpp"
#include "io/text.hpp"

namespace nearcell::io {

namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

/// Where a frame's coordinates lie in an array, counted in items.
struct ArrayView {
  std::size_t points = 0;
  std::size_t dimension = 0;
  std::size_t item_bytes = 0;
  std::size_t first = 0;
  std::size_t point_step = 0;
  std::size_t axis_step = 0;

  template <class T>
  [[nodiscard]] Points of(const Bytes& bytes) const {
    return Points::strided(reinterpret_cast<const T*>(bytes.data()) + first, points, dimension,
                           point_step * sizeof(T), axis_step * sizeof(T));
  }
};

class NpyReader final : public FrameReader {
 public:
  explicit NpyReader(Source source) : input_(std::move(source.input)), part_(source.options->part) {
    const std::string header = read_header();
    const std::string type = header_value(header, "descr", R"(['"]([^'"]{1,20})['"])");
    if (!std::regex_match(type, std::regex("[<>]f[48]"))) {
      fail(message("the array's type is ", excerpt(type), ", but must be float32 or float64"));
    }
    big_endian_ = type[0] == '>';
    item_bytes_ = type[2] == '4' ? 4 : 8;
    fortran_order_ = header_value(header, "fortran_order", "(True|False)") == "True";
    shape_text_ = header_value(header, "shape", R"(\(([0-9L, ]{0,200})\))");
    parse_shape(shape_text_);
  }

  std::optional<PendingFrame> next() override {
    if (frame_ == frames_) {
      if (!input_.peek(1).empty()) fail("there is more data than the array's shape holds");
      return std::nullopt;
    }
    // In Fortran order the frames are interleaved, so all are read at once.
    if (!fortran_order_) read_items(1, dimension_);
    if (fortran_order_ && frame_ == 0) read_items(dimension_, frames_);
    const ArrayView view =
        fortran_order_
            ? ArrayView{points_, dimension_, item_bytes_, frame_, frames_, frames_ * points_}
            : ArrayView{points_, dimension_, item_bytes_, 0, dimension_, 1};
    ++frame_;
    return PendingFrame{points_, [view, data = data_](Frame& frame, Team&) {
                          frame.array = data;
                          frame.points =
                              view.item_bytes == 4 ? view.of<float>(*data) : view.of<double>(*data);
                        }};
  }

  [[nodiscard]] double share_read() const override {
    return static_cast<double>(frame_) / static_cast<double>(std::max<std::size_t>(frames_, 1));
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const { input_.fail(cause); }

  std::string read_text(std::size_t size) {
    std::string text(size, '\0');
    if (input_.read(text.data(), size) < size) fail("the .npy header is cut off");
    return text;
  }

  std::string read_header() {
    const std::string start = read_text(kMagic.size() + 2);
    if (!start.starts_with(kMagic)) fail("this is not a .npy file: it lacks NumPy's signature");
    const int version = static_cast<unsigned char>(start[kMagic.size()]);
    if (version < 1 || version > 3) fail(message(".npy version ", version, " is unknown"));
    std::uint32_t length = 0;
    std::ranges::copy(read_text(version == 1 ? 2 : 4), reinterpret_cast<char*>(&length));
    if (length > 0xffff)
      fail(message("a header of ", length, " bytes cannot be that of a plain array"));
    return read_text(length);
  }

  std::string header_value(const std::string& header, const char* key, const char* pattern) const {
    std::smatch match;
    if (!std::regex_search(header, match,
                           std::regex(message(key, R"(['"] {0,9}: {0,9})", pattern)))) {
      fail(message("the header has no plain '", key, "'; the array must be float32 or float64"));
    }
    return match[1];
  }

  void parse_shape(const std::string& text) {
    std::vector<std::size_t> shape;
    auto bytes = static_cast<double>(item_bytes_);
    for (const std::string_view field : split(text, "L, ")) {
      shape.push_back(parse_count(field).value_or(SIZE_MAX));
      bytes *= static_cast<double>(shape.back());
    }
    if (shape.size() == 2) shape.insert(shape.begin(), 1);
    if (shape.size() != 3 || (shape[2] != 2 && shape[2] != 3)) {
      fail(message("the array's shape is (", text, "), but must be (points, 2 or 3) or ",
                   "(frames, points, 2 or 3)"));
    }
    frames_ = shape[0];
    points_ = shape[1];
    dimension_ = shape[2];
    if (frames_ > 1 && points_ == 0)
      fail(message("the frames of shape (", text, ") have no points"));
    if (const auto present = input_.remaining();
        present && bytes != static_cast<double>(*present)) {
      fail(message("shape (", text, ") needs ", bytes, " bytes of data, but the file has ",
                   *present));
    }
    const auto start_of = [&](std::size_t part) {
      return shape[1] / part_.count * part + std::min(part, shape[1] % part_.count);
    };
    before_ = start_of(part_.number);
    points_ = start_of(part_.number + 1) - before_;
    after_ = shape[1] - before_ - points_;
    if (points_ > kMostPoints || bytes > 0x1p60) fail(message("shape (", text, ") is too large"));
  }

  /// Reads the part's points from each of `runs` runs, which have `items` for a point.
  void read_items(std::size_t runs, std::size_t items) {
    const std::size_t point_bytes = items * item_bytes_;
    const std::size_t run_bytes = points_ * point_bytes;
    if (part_.count == 1) {
      data_ = input_.take(runs * run_bytes);
    } else {
      data_ = std::make_shared<Bytes>(runs * run_bytes);
      for (std::size_t run = 0; run < runs && data_; ++run) {
        input_.skip(before_ * point_bytes);
        if (input_.read(reinterpret_cast<char*>(data_->data()) + run * run_bytes, run_bytes) <
            run_bytes)
          data_.reset();
        input_.skip(after_ * point_bytes);
      }
    }
    if (!data_) fail(message("the file ends before the array of shape (", shape_text_, ") does"));
    for (std::size_t k = 0; big_endian_ && k < data_->size(); k += item_bytes_)
      std::reverse(data_->data() + k, data_->data() + k + item_bytes_);
  }

  Input input_;
  ReadOptions::Part part_;
  std::string shape_text_;
  bool big_endian_ = false;
  bool fortran_order_ = false;
  std::size_t item_bytes_ = 0;
  std::size_t frames_ = 0;
  std::size_t points_ = 0;  // Of the part, which has so many of the frame before and after it.
  std::size_t before_ = 0;
  std::size_t after_ = 0;
  std::size_t dimension_ = 0;
  std::size_t frame_ = 0;
  std::shared_ptr<Bytes> data_;
};

}  // namespace

std::unique_ptr<FrameReader> read_npy(Source source) {
  source.require_labels(false, false);
  return std::make_unique<NpyReader>(std::move(source));
}

std::string npy_header(char kind, std::size_t bytes, std::size_t count,
                       std::span<const std::size_t> row_shape) {
  constexpr std::size_t kTotal = 128;  // The data must start at a multiple of 64 bytes.
  std::string header(kMagic);
  header += {'\1', '\0', static_cast<char>(kTotal - kMagic.size() - 4), '\0'};
  for (const std::size_t size : row_shape) count /= size;
  const std::string shape = message(count, row_shape.empty() ? "," : ", ", joined(row_shape));
  header += message("{'descr': '<", std::string(1, kind), bytes,
                    "', 'fortran_order': False, 'shape': (", shape, "), }");
  header.resize(kTotal - 1, ' ');
  return header + '\n';
}

}  // namespace nearcell::io
