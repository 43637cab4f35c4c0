// PLY, as text or binary. The vertices are the points, and other elements are passed over.
#include "io/ply_header.hpp"
#include "io/text/columns.hpp"
#include "io/text/text_reader.hpp"

namespace nearcell::io {

namespace {

bool is_list(const PlyProperty& property) { return property.length_type.has_value(); }

Columns columns_of(const PlyElement& vertices, const Source& source) {
  Fields names;
  for (const PlyProperty& property : vertices.properties)
    names.push_back(is_list(property) ? std::string_view() : property.name);
  const Columns columns = {
      .axes = {find_column(names, "x"), find_column(names, "y"), find_column(names, "z")},
      .id = source.options->ids ? find_column(names, "id") : kNoColumn,
      .type = source.options->types.empty() ? kNoColumn : find_column(names, "type label class"),
      .least = names.size(),
      .most = names.size()};
  if (columns.axes[0] == kNoColumn || columns.axes[1] == kNoColumn)
    source.input.fail("the vertices have no properties x and y");
  source.require_labels(columns.id != kNoColumn, columns.type != kNoColumn);
  return columns;
}

class TextPlyReader final : public TextReader {
 public:
  TextPlyReader(Source file, PlyHeader header)
      : TextReader(std::move(file), header.lines), header_(std::move(header)) {}

 private:
  std::optional<PendingFrame> cut_frame() override {
    if (!is_first_frame) return std::nullopt;
    Columns columns = columns_of(header_.vertices, source);
    const auto& properties = header_.vertices.properties;
    if (const auto list = std::ranges::find_if(properties, is_list); list != properties.end()) {
      columns.least = list - properties.begin();
      columns.most = kNoColumn;
      for (const std::size_t axis : std::span(columns.axes).first(columns.dimension())) {
        if (axis > columns.least) throw BadLine("a vertex must have its position before any list");
      }
    }
    for (const PlyElement& element : header_.before) {
      for (std::size_t k = 0; k < element.count && !element.properties.empty(); ++k)
        line_of("the vertices");
    }
    Records vertices = take_records(scanner, header_.vertices.count, "vertices");
    check_other_elements();
    return pending_frame(std::move(vertices), columns.dimension(), {}, source.options, columns);
  }

  /// Their lines show a wrong count of vertices. A file may also stop straight after those.
  void check_other_elements() {
    std::size_t declared = 0;
    for (const PlyElement& element : header_.after)
      declared += element.properties.empty() ? 0 : element.count;
    std::size_t lines = 0;
    while (scanner.advance_to_text()) {
      if (++lines > declared)
        throw BadLine("there are more ", declared == 0 ? "vertices" : "lines",
                      " than the header declares");
    }
    if (lines > 0 && lines < declared)
      throw BadLine("the file ends after ", lines, " of the ", declared,
                    " lines that follow the vertices");
  }

  PlyHeader header_;
};

/// An element's properties other than lists, in rows of one size.
struct PackedRows {
  std::shared_ptr<Bytes> bytes;
  std::vector<std::size_t> offsets;  ///< Of each property in a row.
  std::size_t row_bytes = 0;
};

class BinaryPlyReader final : public FrameReader {
 public:
  BinaryPlyReader(Source source, PlyHeader header)
      : source_(std::move(source)), header_(std::move(header)) {}

  std::optional<PendingFrame> next() override {
    if (std::exchange(done_, true)) return std::nullopt;
    const Columns columns = columns_of(header_.vertices, source_);
    for (const PlyElement& element : header_.before) skip_rows(element, false);
    const PackedRows rows = read_rows(header_.vertices);
    check_other_elements();
    const auto parse = [columns, rows, header = header_, options = source_.options](Frame& frame,
                                                                                    Team& team) {
      const auto value = [&](std::size_t point, std::size_t column) {
        return header.vertices.properties[column].type.load(
            rows.bytes->data() + point * rows.row_bytes + rows.offsets[column], header.swapped);
      };
      const auto label = [&](std::size_t point, std::size_t column) {
        if (column == kNoColumn) return std::string();
        return rounded(value(point, column), 17);
      };
      make_room(frame, header.vertices.count, columns.dimension(), *options);
      team.for_ranges(header.vertices.count, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
          for (std::size_t c = 0; c < columns.dimension(); ++c)
            frame.coordinates[3 * i + c] = value(i, columns.axes[c]);
          if (columns.id != kNoColumn || columns.type != kNoColumn)
            store_labels(frame, i, {.id = label(i, columns.id), .type = label(i, columns.type)},
                         *options);
        }
      });
    };
    return PendingFrame{header_.vertices.count, parse};
  }

  [[nodiscard]] double fraction_read() const override { return done_ ? 1 : 0; }

 private:
  [[noreturn]] void fail_in(const PlyElement& element) const {
    source_.input.fail(message("the file ends within the ", element.count, " items of element ",
                               excerpt(element.name)));
  }

  /// Their size shows a wrong count or type of the vertices. A file may also stop straight after
  /// those, and have line ends at its very end.
  void check_other_elements() {
    if (has_only_line_ends_left()) return source_.input.finish();
    for (const PlyElement& element : header_.after)
      skip_rows(element, &element == &header_.after.back());
    if (!has_only_line_ends_left())
      source_.input.fail("there is more data than the header declares");
    source_.input.finish();
  }

  bool has_only_line_ends_left() {
    return source_.input.peek(4096).find_first_not_of("\r\n") == std::string_view::npos;
  }

  /// Reads the length that starts a list.
  std::size_t read_length(const NumberType& type, const PlyElement& element) {
    std::array<std::byte, 8> bytes{};
    if (source_.input.read(reinterpret_cast<char*>(bytes.data()), type.bytes) < type.bytes)
      fail_in(element);
    const double length = type.load(bytes.data(), header_.swapped);
    if (!(length >= 0 && length <= UINT32_MAX))
      source_.input.fail(message("a list has the length ", length));
    return static_cast<std::size_t>(length);
  }

  void skip_property(const PlyProperty& property, const PlyElement& element) {
    const std::size_t values =
        property.length_type ? read_length(*property.length_type, element) : 1;
    if (!source_.input.skip(values * property.type.bytes)) fail_in(element);
  }

  void skip_row(const PlyElement& element) {
    for (const PlyProperty& property : element.properties) skip_property(property, element);
  }

  void skip_rows(const PlyElement& element, bool is_last) {
    if (element.count == 0 || element.properties.empty()) return;
    const std::uint64_t bytes = source_.input.remaining().value_or(0);
    skip_row(element);
    // Faces are nearly always last and all of one size, and then need not be read.
    const std::uint64_t row_bytes = bytes - source_.input.remaining().value_or(bytes);
    if (is_last && row_bytes > 0 && bytes % row_bytes == 0 && bytes / row_bytes == element.count) {
      source_.input.skip(bytes - row_bytes);
      return;
    }
    for (std::size_t k = 1; k < element.count; ++k) skip_row(element);
  }

  PackedRows read_rows(const PlyElement& element) {
    PackedRows rows;
    for (const PlyProperty& property : element.properties) {
      rows.offsets.push_back(rows.row_bytes);
      if (!is_list(property)) rows.row_bytes += property.type.bytes;
    }
    if (std::ranges::any_of(element.properties, is_list)) {
      rows.bytes = read_without_lists(element);
    } else if (element.count <= SIZE_MAX / (rows.row_bytes + 1)) {
      rows.bytes = source_.input.take(element.count * rows.row_bytes);
    }
    if (!rows.bytes) fail_in(element);
    return rows;
  }

  std::shared_ptr<Bytes> read_without_lists(const PlyElement& element) {
    std::vector<std::byte> kept;
    std::array<std::byte, 8> value{};
    for (std::size_t k = 0; k < element.count; ++k) {
      for (const PlyProperty& property : element.properties) {
        if (is_list(property)) {
          skip_property(property, element);
          continue;
        }
        const std::size_t size = property.type.bytes;
        if (source_.input.read(reinterpret_cast<char*>(value.data()), size) < size)
          fail_in(element);
        kept.insert(kept.end(), value.begin(), value.begin() + size);
      }
    }
    auto bytes = std::make_shared<Bytes>(kept.size());
    std::ranges::copy(kept, bytes->data());
    return bytes;
  }

  Source source_;
  PlyHeader header_;
  bool done_ = false;
};

}  // namespace

std::unique_ptr<FrameReader> read_ply(Source source) {
  PlyHeader header = read_ply_header(source.input);
  if (header.is_text) return std::make_unique<TextPlyReader>(std::move(source), std::move(header));
  return std::make_unique<BinaryPlyReader>(std::move(source), std::move(header));
}

}  // namespace nearcell::io
