#include "io/text/coordinate.hpp"

#include "io/file_error.hpp"
#include "io/text/text.hpp"

namespace nearcell::io {

bool is_missing_value(std::string_view field) {
  // Fortran fills with stars a field that is too narrow. Spreadsheets' error values start with #,
  // and older C libraries of Windows write 1.#QNAN.
  return field.find_first_not_of('*') == std::string_view::npos ||
         (field.starts_with('#') && (field.ends_with('!') || field.ends_with('?'))) ||
         field.find("1.#") < 2 ||
         is_one_of(lower_case(field), "na n/a n.a. #n/a <na> null none nil missing \\n ? . - --");
}

double parse_unusual_coordinate(std::string_view field, std::string_view role,
                                const ReadOptions& options) {
  const std::optional<double> value = parse_real(field);
  if (value && std::isfinite(*value)) return *value;
  const bool is_invalid = value || is_missing_value(field);
  if (is_invalid && options.skip_invalid) return NAN;
  throw BadLine(not_finite_cause(field, role), is_invalid ? options.advice_on_invalid : "");
}

}  // namespace nearcell::io
