#include "io/columns.hpp"

#include <charconv>
#include <cmath>

namespace nearcell::io {

Record Columns::operator()(std::string_view line) const {
  Record record;
  const char* next = line.data();
  const char* const end = next + line.size();
  const std::size_t enough = most == kNoColumn ? least : kNoColumn;
  std::size_t column = 0;
  for (; column < enough; ++column) {
    while (next != end && is_blank(*next)) ++next;
    if (next == end) break;
    const char* const start = next;
    const std::size_t axis = axis_in(column);
    if (axis < 3) {
      // A plain number shows its own end, so its digits are passed only once.
      const auto [after, error] = std::from_chars(start, end, record.position[axis]);
      next = after;
      if (error == std::errc() && (next == end || is_blank(*next)) &&
          std::isfinite(record.position[axis])) {
        continue;
      }
    }
    while (next != end && !is_blank(*next)) ++next;
    const std::string_view field(start, next);
    if (axis < 3) record.position[axis] = finite_real(field, kAxisNames[axis]);
    if (column == id) record.id = field;
    if (column == type) record.type = field;
  }
  check_count(column, line);
  return record;
}

void Columns::refuse_count(std::size_t fields, std::string_view line) const {
  const char* bound = least == most ? "" : fields < least ? "at least " : "at most ";
  throw BadLine("expected ", bound, fields < least ? least : most, " columns, but found ", fields,
                " in ", excerpt(line));
}

}  // namespace nearcell::io
