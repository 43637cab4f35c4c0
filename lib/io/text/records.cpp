#include "io/text/records.hpp"

namespace nearcell::io {

void Records::start_run(Scanner& scanner) {
  if (!runs_.empty()) bytes_ += runs_.back().text.size();
  scanner.expect(2 * bytes_);
  if (blocks_.empty() || blocks_.back() != scanner.block()) blocks_.push_back(scanner.block());
  runs_.push_back({scanner.line().substr(0, 0), scanner.number(), size_});
}

void Records::add(std::string_view line, std::size_t number) {
  blocks_.push_back(std::make_shared<Bytes>(line.size() + 1));
  char* text = reinterpret_cast<char*>(blocks_.back()->data());
  text[line.copy(text, line.size())] = '\n';
  runs_.push_back({{text, line.size() + 1}, number, size_++});
}

void require_room_for(std::size_t count, std::string_view things, const Scanner& scanner) {
  // What is already read is at most a block.
  constexpr std::uint64_t kShortestLine = 4;
  constexpr std::uint64_t kMaxUnscanned = 128 << 20;
  if (const auto bytes = scanner.input().remaining();
      bytes && count * kShortestLine > *bytes + kMaxUnscanned) {
    throw BadLine("the file is too short for ", count, " ", things);
  }
}

void make_room(Frame& frame, std::size_t size, std::size_t dimension, const ReadOptions& options) {
  frame.points =
      Points::strided(frame.coordinates.reserve(3 * size), size, dimension, 3 * sizeof(double));
  frame.types = frame.type_numbers.sized(options.types.empty() ? 0 : size);
  frame.ids.resize(options.ids ? size : 0);
  frame.type_names.resize(frame.keeps_type_names ? frame.types.size() : 0);
}

void store_labels(Frame& frame, std::size_t point, const Record& record,
                  const ReadOptions& options) {
  if (!options.types.empty()) {
    if (record.type.empty()) throw BadLine("the type is missing");
    const auto matches = [&](std::string_view type) {
      return record.type_is_element ? equal_ignoring_case(type, record.type) : type == record.type;
    };
    frame.types[point] = std::ranges::find_if(options.types, matches) - options.types.begin();
    if (frame.keeps_type_names) frame.type_names[point] = record.type;
  }
  if (!options.ids) return;
  if (record.id.empty()) throw BadLine("the id is missing");
  std::string& id = frame.ids[point];
  id.clear();
  for (std::size_t k = 0; k < record.id.size(); ++k) {
    id += record.id[k];
    if (record.doubled_quotes && record.id.substr(k, 2) == "\"\"") ++k;
  }
}

}  // namespace nearcell::io
