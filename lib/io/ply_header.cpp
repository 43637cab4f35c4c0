#include "io/ply_header.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "io/file_error.hpp"
#include "io/text/text.hpp"

namespace nearcell::io {

namespace {

NumberType type_called(std::string_view name) {
  if (is_one_of(name, "char int8")) return kNumberType<std::int8_t>;
  if (is_one_of(name, "uchar uint8")) return kNumberType<std::uint8_t>;
  if (is_one_of(name, "short int16")) return kNumberType<std::int16_t>;
  if (is_one_of(name, "ushort uint16")) return kNumberType<std::uint16_t>;
  if (is_one_of(name, "int int32")) return kNumberType<std::int32_t>;
  if (is_one_of(name, "uint uint32")) return kNumberType<std::uint32_t>;
  if (is_one_of(name, "float float32")) return kNumberType<float>;
  if (is_one_of(name, "double float64")) return kNumberType<double>;
  throw BadLine("PLY has no type ", excerpt(name));
}

/// The Scanner would read ahead, into data that may not be text.
std::string read_line(InputFile& input) {
  constexpr std::size_t kLongest = 1 << 20;
  std::string line;
  for (char c = 0; line.size() < kLongest && input.read(&c, 1) == 1; line += c) {
    if (c == '\r' && input.peek(1) == "\n") input.read(&c, 1);
    if (c == '\r' || c == '\n') return line;
  }
  if (trimmed(line) != "end_header") throw BadLine("the header stops before end_header");
  return line;
}

PlyProperty parse_property(const Fields& words) {
  if (words.size() == 3) return {lower_case(words[2]), type_called(words[1]), {}};
  if (words.size() == 5 && words[1] == "list")
    return {lower_case(words[4]), type_called(words[3]), type_called(words[2])};
  throw BadLine("a property needs a type and a name");
}

PlyElement parse_element(const Fields& words) {
  const auto count = words.size() == 3 ? parse_count(words[2]) : std::nullopt;
  if (!count) throw BadLine("an element needs a name and a count");
  if (words[1] == "vertex") point_count(words[2], "vertices");
  return {std::string(words[1]), *count, {}};
}

void parse_header(InputFile& input, PlyHeader& header) {
  if (input.peek(kByteOrderMark.size()) == kByteOrderMark) input.take(kByteOrderMark.size());
  header.lines = 1;
  if (!input.peek(3).starts_with("ply") || trimmed(read_line(input)) != "ply")
    throw BadLine("this is not PLY: it must start with 'ply'");
  std::string format;
  std::vector<PlyElement>& elements = header.before;
  for (;;) {
    ++header.lines;
    const std::string line = read_line(input);
    const Fields words = split(line);
    if (words.empty() || words[0] == "comment" || words[0] == "obj_info") continue;
    if (words[0] == "end_header") break;
    if (words[0] == "format" && words.size() > 1) {
      format = words[1];
    } else if (words[0] == "element") {
      elements.push_back(parse_element(words));
    } else if (words[0] == "property" && !elements.empty()) {
      elements.back().properties.push_back(parse_property(words));
    } else {
      throw BadLine("expected a line of the header, but found ", excerpt(line));
    }
  }
  if (!is_one_of(format, "ascii binary_little_endian binary_big_endian"))
    throw BadLine("the header's format is ", excerpt(format), ", which PLY does not have");
  header.is_text = format == "ascii";
  header.swapped = (format == "binary_big_endian") != (std::endian::native == std::endian::big);
  const auto vertices = std::ranges::find(elements, "vertex", &PlyElement::name);
  if (vertices == elements.end()) throw BadLine("the header has no element 'vertex'");
  header.vertices = *vertices;
  header.after.assign(vertices + 1, elements.end());
  elements.erase(vertices, elements.end());
}

}  // namespace

PlyHeader read_ply_header(InputFile& input) {
  PlyHeader header{};
  try {
    parse_header(input, header);
  } catch (const BadLine& error) {
    throw FileError(input.name(), header.lines, error.what());
  }
  return header;
}

}  // namespace nearcell::io
