#include "io/xyz/xyz_columns.hpp"

#include <algorithm>

#include "io/text/column_values.hpp"

namespace nearcell::io {

namespace {

bool starts_with_ids(const std::vector<Fields>& atoms) {
  const ColumnValues labels(atoms, 0);
  const bool are_distinct = distinct_count(atoms, 0) == atoms.size();
  // Two or three atomic numbers may well differ.
  return labels.size() == atoms.size() &&
         (labels.ascend() || atoms.size() == 1 || (are_distinct && atoms.size() > 3));
}

/// Whether the second column looks more like a nuclear charge, a mass or an index than like x.
bool has_second_label(const std::vector<Fields>& atoms) {
  const ColumnValues second(atoms, 1);
  const bool has_only_vectors = atoms[0].size() % 3 == 1;  // Such as positions and forces.
  if (has_only_vectors || atoms.size() < 2) return false;
  if (second.min() < 1 && !(second.count_up() && atoms.size() > 2)) return false;
  if (!second.are_whole())
    return follows_from(atoms, 1, 0) && distinct_count(atoms, 0) < atoms.size();
  return follows_from(atoms, 1, 0) || !ColumnValues(atoms, 2).are_whole() ||
         !ColumnValues(atoms, 3).are_whole();
}

}  // namespace

Columns plain_xyz_columns(const std::vector<Fields>& atoms, const Source& source) {
  const Fields& first = atoms[0];
  const std::string& prefix = source.options->flag_prefix;
  if (first.size() > 4 && parse_count(first[0]) && ColumnValues(atoms, 1).size() == 0 &&
      !is_real(first[1]) && !is_missing_value(first[1]))
    return with_chosen_columns({.axes = {2, 3, 4}, .id = 0, .type = 1, .least = 5}, source);

  Columns columns = {.axes = {1, 2, 3}, .type = 0, .least = 4};
  if (const auto& chosen = source.options->columns; !chosen.empty()) {
    if (chosen[0] != "2" && is_real(first[0])) columns.type = kNoColumn;
    return with_chosen_columns(columns, source);
  }
  for (const Fields& atom : atoms) {
    if (!atom[0].contains('.') || !is_real(atom[0])) continue;
    throw BadLine("expected an atom's label, but found ", excerpt(atom[0]),
                  "; for points without labels, give ", prefix, "columns 1,2,3, or ", prefix,
                  "format table if there is no comment line");
  }
  if (first.size() > 4 && is_real(first[4])) {
    const bool has_ids = starts_with_ids(atoms);
    if (has_ids ? ColumnValues(atoms, 1).are_whole() : has_second_label(atoms)) {
      throw BadLine(has_ids ? "this may be an id and a type before x, y and z"
                            : "column 2 may be x, or a number such as the nuclear charge",
                    "; give ", prefix, "columns 3,4,5 or ", prefix, "columns 2,3,4");
    }
  }
  return with_chosen_columns(columns, source);
}

}  // namespace nearcell::io
