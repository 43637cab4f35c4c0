#include "nearcell/cutoff.hpp"

#include <cmath>

#include "base/float_mode.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "nearcell/errors.hpp"

namespace nearcell {

Cutoff::Cutoff(std::span<const double> table, bool is_squared)
    : rule_(Rule::kTypes),
      types_(static_cast<std::size_t>(std::lround(std::sqrt(table.size())))),
      lengths_(table.begin(), table.end()),
      squares_(lengths_) {
  const StandardFloatMode mode;
  if (types_ * types_ != table.size()) {
    throw InputError(
        message("a table of cutoffs must be square, but this has ", table.size(), " numbers"));
  }
  for (std::size_t k = 0; k < table.size(); ++k) {
    if (is_squared) {
      lengths_[k] = std::copysign(std::sqrt(std::abs(table[k])), table[k]);
    } else {
      squares_[k] *= table[k];
    }
    if (is_length(lengths_[k])) continue;
    check_length(lengths_[k], message("the cutoff of types ", k / types_, " and ", k % types_));
  }
}

Cutoff Cutoff::by_type(std::span<const double> table) { return {table, false}; }
Cutoff Cutoff::by_type_squared(std::span<const double> table) { return {table, true}; }

}  // namespace nearcell
