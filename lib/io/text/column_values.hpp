// What the values of one column show, over a sample of rows. Readers use it to tell coordinates
// from ids, types and charges where a file does not name its columns.
#pragma once

#include <cstddef>
#include <vector>

#include "io/text/text.hpp"

namespace nearcell::io {

class ColumnValues {
 public:
  /// Leaves out the rows that have no finite number there.
  ColumnValues(const std::vector<Fields>& rows, std::size_t column);

  [[nodiscard]] std::size_t size() const { return values_.size(); }
  /// Both are 0 if there are no values.
  [[nodiscard]] double min() const;
  [[nodiscard]] double spread() const;

  [[nodiscard]] bool are_whole() const;
  /// Strictly, and there are at least two.
  [[nodiscard]] bool ascend() const;
  /// In equal steps, to within a hundredth of a step.
  [[nodiscard]] bool ascend_evenly() const;
  /// Whole numbers that ascend by one.
  [[nodiscard]] bool count_up() const;

 private:
  std::vector<double> values_;
};

/// The number of different texts in a column, which all rows must have.
std::size_t distinct_count(const std::vector<Fields>& rows, std::size_t column);

/// Whether rows that agree in `key_column` agree in `column` too, as a mass follows from a type.
bool follows_from(const std::vector<Fields>& rows, std::size_t column, std::size_t key_column);

}  // namespace nearcell::io
