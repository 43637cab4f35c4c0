#include "cli/report.hpp"

#include <iomanip>
#include <iostream>
#include <sstream>

#include "io/file_error.hpp"

namespace nearcell::cli {

namespace {

std::string plain(const Report& value) {
  if (value.is_null()) return "none";
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "";
  if (value.is_string()) return value.get<std::string>();
  if (!value.is_array()) return value.dump();
  std::vector<std::string> items;
  for (const Report& item : value) items.push_back(plain(item));
  return joined(items, value.front().is_array() ? ", " : " ");
}

void print_table(const std::string& title, const Report& rows) {
  std::cout << title << "\n" << std::right;
  for (const auto& column : rows.front().items()) std::cout << std::setw(13) << column.key();
  for (const Report& row : rows) {
    std::cout << '\n';
    for (const Report& value : row) std::cout << std::setw(13) << plain(value);
  }
  std::cout << '\n';
}

}  // namespace

void print(const Report& report, bool as_json) {
  if (as_json) {
    std::cout << report.dump() << '\n';
  } else {
    if (report.value("frame", 0) > 0) std::cout << '\n';
    for (const auto& [key, value] : report.items()) {
      if (value.is_array() && value.front().is_object()) {
        print_table(key, value);
      } else {
        std::cout << std::left << std::setw(21) << key << plain(value) << '\n';
      }
    }
  }
  if (!std::cout.flush()) throw io::FileError("standard output", io::system_cause());
}

Report describe(const std::optional<Cell>& cell) {
  Report rows;
  for (std::size_t k = 0; cell && k < cell->dimension(); ++k) {
    const auto& vector = cell->vectors()[k];
    rows.push_back(std::vector(vector.begin(), vector.begin() + cell->dimension()));
  }
  return rows;
}

std::string digest_text(std::uint64_t digest) {
  std::ostringstream text;
  text << std::hex << std::setw(16) << std::setfill('0') << digest;
  return text.str();
}

}  // namespace nearcell::cli
