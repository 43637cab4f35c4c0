#include "io/text/column_values.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "io/table/table_cells.hpp"

namespace nearcell::io {

ColumnValues::ColumnValues(const std::vector<Fields>& rows, std::size_t column) {
  for (const Fields& row : rows) {
    const double value = column < row.size() ? cell_number(row[column]).value_or(NAN) : NAN;
    if (std::isfinite(value)) values_.push_back(value);
  }
}

double ColumnValues::min() const { return values_.empty() ? 0 : std::ranges::min(values_); }

double ColumnValues::spread() const {
  return values_.empty() ? 0 : std::ranges::max(values_) - min();
}

bool ColumnValues::are_whole() const {
  return std::ranges::all_of(values_, [](double value) { return value == std::floor(value); });
}

bool ColumnValues::ascend() const {
  return size() > 1 && std::ranges::adjacent_find(values_, std::greater_equal()) == values_.end();
}

bool ColumnValues::ascend_evenly() const {
  if (!ascend()) return false;
  const double step = spread() / static_cast<double>(size() - 1);
  const auto is_uneven = [&](double a, double b) { return std::abs(b - a - step) > step / 100; };
  return std::ranges::adjacent_find(values_, is_uneven) == values_.end();
}

bool ColumnValues::count_up() const {
  return are_whole() && ascend() && spread() + 1 == static_cast<double>(size());
}

std::size_t distinct_count(const std::vector<Fields>& rows, std::size_t column) {
  std::set<std::string_view> texts;
  for (const Fields& row : rows) texts.insert(row[column]);
  return texts.size();
}

bool follows_from(const std::vector<Fields>& rows, std::size_t column, std::size_t key_column) {
  std::map<std::string_view, std::string_view> by_key;
  return std::ranges::all_of(rows, [&](const Fields& row) {
    return by_key.emplace(row[key_column], row[column]).first->second == row[column];
  });
}

}  // namespace nearcell::io
