#include "io/records.hpp"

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

Records take_records(Scanner& scanner, std::size_t count, std::string_view things) {
  // A wrong count must not make one frame of a huge file. What is already read is at most a block.
  constexpr std::uint64_t kShortestLine = 4;
  constexpr std::uint64_t kMostUnscanned = 128 << 20;
  if (const auto bytes = scanner.input().remaining();
      bytes && count * kShortestLine > *bytes + kMostUnscanned) {
    throw BadLine("the file is too short for ", count, " ", things);
  }
  Records records(scanner.input().name());
  while (records.size() < count) {
    if (!scanner.advance_to_text())
      throw BadLine("the file ends after ", records.size(), " of ", count, " ", things);
    records.add(scanner);
  }
  return records;
}

void make_room(Frame& frame, std::size_t size, std::size_t dimension, const ReadOptions& options) {
  frame.points =
      Points::strided(frame.coordinates.reserve(3 * size), size, dimension, 3 * sizeof(double));
  frame.types = frame.type_numbers.sized(options.types.empty() ? 0 : size);
  frame.ids.resize(options.ids ? size : 0);
}

void store_labels(Frame& frame, std::size_t point, const Record& record,
                  const ReadOptions& options) {
  if (!options.types.empty()) {
    if (record.type.empty()) throw BadLine("the type is missing");
    frame.types[point] = std::ranges::find(options.types, record.type) - options.types.begin();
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
