// Parses the rows of a table whose layout is known.
#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "io/table/table_columns.hpp"

namespace nearcell::io {

/// Several threads may use it at once.
class RowParser {
 public:
  RowParser(const TableSample& table, TableLayout layout, char decimal_mark);

  [[nodiscard]] std::size_t dimension() const { return layout_.columns.dimension(); }

  /// Throws BadLine.
  Record parse(std::string_view line, const ReadOptions& options);

  /// Once all rows of `frame` are parsed, throws the layout's doubt that they confirm.
  void check_doubts(const Frame& frame) const;

 private:
  void note_time(std::string_view cell);

  TableLayout layout_;
  char delimiter_;
  char decimal_mark_;

  std::string first_time_;
  const char* first_time_address_ = nullptr;  // Tells the first row from the others.
  std::atomic<bool> first_time_recurs_ = false;
  std::atomic<bool> time_varies_ = false;
};

PendingFrame table_frame(Records rows, const std::shared_ptr<RowParser>& parser,
                         std::shared_ptr<const ReadOptions> options);

}  // namespace nearcell::io
