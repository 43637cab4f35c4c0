#include "io/npy.hpp"

#include <algorithm>
#include <cmath>
#include <regex>
#include <vector>

#include "base/buffer.hpp"
#include "base/limits.hpp"
#include "io/binary_number.hpp"
#include "io/text/columns.hpp"

namespace nearcell::io {

namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

/// IEEE 754 half precision.
struct Half {
  std::uint16_t bits;

  explicit operator double() const {
    const int exponent = bits >> 10 & 0x1f;
    const int fraction = bits & 0x3ff;
    const double magnitude = exponent == 0x1f ? (fraction == 0 ? INFINITY : NAN)
                             : exponent == 0  ? std::ldexp(fraction, -24)
                                              : std::ldexp(0x400 + fraction, exponent - 25);
    return bits >> 15 == 0 ? magnitude : -magnitude;
  }
};

/// `code` is a kind and a number of bytes, such as f8.
std::optional<NumberType> npy_type_called(std::string_view code) {
  if (code == "i1") return kNumberType<std::int8_t>;
  if (code == "u1") return kNumberType<std::uint8_t>;
  if (code == "i2") return kNumberType<std::int16_t>;
  if (code == "u2") return kNumberType<std::uint16_t>;
  if (code == "i4") return kNumberType<std::int32_t>;
  if (code == "u4") return kNumberType<std::uint32_t>;
  if (code == "i8") return kNumberType<std::int64_t>;
  if (code == "u8") return kNumberType<std::uint64_t>;
  if (code == "f2") return kNumberType<Half>;
  if (code == "f4") return kNumberType<float>;
  if (code == "f8") return kNumberType<double>;
  // NumPy stores the long double of the machine that wrote it, and does not say which that is.
  if (code == message("f", sizeof(long double))) return kNumberType<long double>;
  return std::nullopt;
}

/// Where a frame's coordinates lie in an array, counted in items.
struct ArrayView {
  NumberType type;
  std::size_t points;
  std::vector<std::size_t> columns;
  std::size_t first;
  std::size_t point_step;
  std::size_t column_step;

  /// Floats in evenly spaced columns are searched where they lie, and the rest are converted.
  void load(Frame& frame, Team& team) const {
    const bool is_strided = columns[0] < columns[1] &&
                            (columns.size() == 2 || columns[2] + columns[0] == 2 * columns[1]);
    if (is_strided && type.load == kNumberType<float>.load) {
      frame.points = strided<float>(*frame.array);
    } else if (is_strided && type.load == kNumberType<double>.load) {
      frame.points = strided<double>(*frame.array);
    } else {
      convert(frame, team);
    }
  }

 private:
  template <class T>
  [[nodiscard]] Points strided(const Bytes& bytes) const {
    const std::size_t start = points == 0 ? 0 : first + columns[0] * column_step;
    return Points::strided(reinterpret_cast<const T*>(bytes.data()) + start, points, columns.size(),
                           point_step * sizeof(T),
                           (columns[1] - columns[0]) * column_step * sizeof(T));
  }

  void convert(Frame& frame, Team& team) const {
    make_room(frame, points, columns.size(), {});
    team.for_ranges(points, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        for (std::size_t c = 0; c < columns.size(); ++c) {
          const std::size_t item = first + i * point_step + columns[c] * column_step;
          frame.coordinates[3 * i + c] = type.load(frame.array->data() + item * type.bytes, false);
        }
      }
    });
  }
};

class NpyReader final : public FrameReader {
 public:
  explicit NpyReader(Source source)
      : source_(std::move(source)), input_(source_.input), part_(source_.options->part) {
    const std::string header = read_header();
    const std::string code = header_value(header, "descr", R"(['"]([^'"]{2,20})['"])");
    const std::optional<NumberType> type = npy_type_called(code.substr(1));
    if (!type)
      fail(message("the array's type is ", excerpt(code), ", but must be an integer or a float"));
    type_ = *type;
    big_endian_ = code[0] == '>';
    fortran_order_ = header_value(header, "fortran_order", "(True|False)") == "True";
    shape_text_ = header_value(header, "shape", R"(\(([0-9L, ]{0,200})\))");
    parse_shape(shape_text_);
  }

  std::optional<PendingFrame> next() override {
    if (frame_ == frames_) {
      if (!input_.peek(1).empty()) fail("there is more data than the array's shape holds");
      return std::nullopt;
    }
    ArrayView view = {type_, points_, columns_, 0, width_, 1};
    if (fortran_order_) {
      // The frames are interleaved, so all are read at once.
      if (frame_ == 0) read_items(width_, frames_);
      view = {type_, points_, columns_, frame_, frames_, frames_ * points_};
    } else {
      read_items(1, width_);
    }
    ++frame_;
    return PendingFrame{points_, [view, data = data_](Frame& frame, Team& team) {
                          frame.array = data;
                          view.load(frame, team);
                        }};
  }

  [[nodiscard]] double fraction_read() const override {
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
      fail(message("the header has no plain '", key,
                   "'; the array must hold integers or floats, without fields"));
    }
    return match[1];
  }

  void parse_shape(const std::string& text) {
    std::vector<std::size_t> shape;
    auto bytes = static_cast<double>(type_.bytes);
    for (const std::string_view field : split(text, "L, ")) {
      shape.push_back(parse_count(field).value_or(SIZE_MAX));
      bytes *= static_cast<double>(shape.back());
    }
    if (source_.options->transpose) {
      if (shape.size() != 2) fail(message("an array of shape (", text, ") cannot be transposed"));
      std::swap(shape[0], shape[1]);
      fortran_order_ = !fortran_order_;
    }
    const bool may_be_transposed = shape.size() == 2 && (shape[0] == 2 || shape[0] == 3);
    if (shape.size() == 2) shape.insert(shape.begin(), 1);
    if (shape.size() != 3 || shape[2] < 2) {
      fail(message("the array's shape is (", text, "), but must be (points, columns) or ",
                   "(frames, points, columns)"));
    }
    frames_ = shape[0];
    points_ = shape[1];
    width_ = shape[2];
    choose_columns(may_be_transposed);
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
    if (points_ > kMaxPoints || bytes > 0x1p60) fail(message("shape (", text, ") is too large"));
  }

  void choose_columns(bool may_be_transposed) {
    const ReadOptions& options = *source_.options;
    for (const std::string& word : options.columns) {
      columns_.push_back(numbered_column(word, source_));
      if (columns_.back() >= width_)
        fail(message("there is no column ", word, "; they count from 1 to ", width_));
    }
    if (!columns_.empty()) return;
    if (width_ > 3) {
      fail(message(
          "the array's shape is (", shape_text_, "); ",
          may_be_transposed && !options.transpose
              ? message("give ", options.flag_prefix, "transpose if each column is a point, or ")
              : "",
          "choose the coordinates with ", options.flag_prefix, "columns, such as 1,2,3"));
    }
    columns_ = {0, 1, 2};
    columns_.resize(width_);
  }

  /// Reads the part's points from each of `runs` runs, which have `items` for a point.
  void read_items(std::size_t runs, std::size_t items) {
    const std::size_t point_bytes = items * type_.bytes;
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
    for (std::size_t k = 0; big_endian_ && k < data_->size(); k += type_.bytes)
      std::reverse(data_->data() + k, data_->data() + k + type_.bytes);
  }

  Source source_;
  InputFile& input_;
  ReadOptions::Part part_;
  std::string shape_text_;
  bool big_endian_ = false;
  bool fortran_order_ = false;
  NumberType type_{};
  std::size_t frames_ = 0;
  std::size_t points_ = 0;  // Of the part, which has so many of the frame before and after it.
  std::size_t before_ = 0;
  std::size_t after_ = 0;
  std::size_t width_ = 0;
  std::vector<std::size_t> columns_;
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
