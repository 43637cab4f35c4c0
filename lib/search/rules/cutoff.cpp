#include "nearcell/cutoff.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>

#include "base/float_mode.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "kernels/kernels.hpp"
#include "nearcell/errors.hpp"

namespace nearcell {

Cutoff::Cutoff(std::span<const double> table, bool is_squared)
    : rule_(Rule::kTypes),
      types_(static_cast<std::size_t>(std::lround(std::sqrt(table.size())))),
      lengths_(table.begin(), table.end()),
      squares_(table.begin(), table.end()) {
  const StandardFloatMode mode;
  if (types_ * types_ != table.size()) {
    throw InputError(
        message("a table of cutoffs must be square, but this has ", table.size(), " numbers"));
  }
  for (std::size_t k = 0; is_squared && k < table.size(); ++k)
    lengths_[k] = std::copysign(std::sqrt(std::abs(table[k])), table[k]);
  for (std::size_t k = 0; !is_squared && k < table.size(); ++k) squares_[k] *= table[k];
  const auto wrong = std::ranges::find_if_not(lengths_, is_length);
  if (const auto k = static_cast<std::size_t>(wrong - lengths_.begin()); k < table.size())
    check_length(*wrong, message("the cutoff of types ", k / types_, " and ", k % types_));
  if (table.empty()) return;
  const kernels::Kernels& kernels = *kernels::usable_kernels().front();
  std::tie(least_, greatest_) = kernels.range_of(lengths_);

  std::vector<double> halves(types_);
  std::vector<double> rest(types_);
  for (std::size_t a = 0; a < types_; ++a) halves[a] = lengths_[a * types_ + a] / 2;
  for (std::size_t a = 0; a < types_; ++a) {
    std::ranges::transform(std::span(lengths_).subspan(a * types_, types_), halves, rest.begin(),
                           std::minus());
    const auto [least, greatest] = kernels.range_of(rest);
    off_mean_ = std::max({off_mean_, halves[a] - least, greatest - halves[a]});
  }
}

Cutoff Cutoff::by_type(std::span<const double> table) { return {table, false}; }
Cutoff Cutoff::by_type_squared(std::span<const double> table) { return {table, true}; }

}  // namespace nearcell
