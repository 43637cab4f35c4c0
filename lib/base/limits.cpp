#include "base/limits.hpp"

#include "base/message.hpp"

namespace nearcell {

void refuse(Limit limit, std::string_view what, double needed, double allowed,
            std::string_view detail) {
  const auto amount = [&](double x) { return limit == Limit::kMemory ? byte_size(x) : rounded(x); };
  const char* name = limit == Limit::kMemory ? "memory " : limit == Limit::kEntries ? "entry " : "";
  const char* hint =
      needed > 1.25 * allowed ? "; is a length in the wrong unit, or k too large?" : "";
  throw LimitError(message(what, " ", amount(needed), detail, ", but the ", name, "limit is ",
                           amount(allowed), hint),
                   limit, needed, allowed);
}

void check_length(double length, std::string_view name, const ErrorLocation& location) {
  if (is_length(length)) return;
  throw InputError(
      message(name, " is ", length, ", but must be 0 or from ", kMinRadius, " to ", kMaxLength),
      location);
}

}  // namespace nearcell
