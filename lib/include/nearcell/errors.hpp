// What nearcell throws, besides std::bad_alloc. After any of them a Searcher is still usable, and
// the result that it was filling is empty.
#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>

namespace nearcell {

enum class PointSet { kPoints, kQueries };

/// Where in the input an error lies. Each member is empty unless it applies.
struct ErrorLocation {
  std::optional<PointSet> set{};
  std::optional<std::size_t> index{};   ///< Of a point of that set, as the message numbers it.
  std::optional<std::size_t> system{};  ///< Of a batch.
  std::optional<double> coordinate{};   ///< That point's invalid one.
  bool in_cell = false;
};

/// The input or a setting is invalid. The message names the cause and the offending value.
class InputError : public std::invalid_argument {
 public:
  explicit InputError(const std::string& what, const ErrorLocation& where = {})
      : std::invalid_argument(what), location(where) {}

  ErrorLocation location;
};

/// A limit in bytes, in entries, or in the points and periodic images that 32 bits can number.
enum class Limit { kMemory, kEntries, kPoints };

/// The search is valid, but would pass a limit.
class LimitError : public std::runtime_error {
 public:
  LimitError(const std::string& what, Limit which, double amount, double most,
             const ErrorLocation& where = {})
      : std::runtime_error(what), limit(which), needed(amount), allowed(most), location(where) {}

  Limit limit;
  double needed;  ///< An estimate or a lower bound, as the message says.
  double allowed;
  ErrorLocation location;
};

/// Settings::should_stop ended the call.
class Stopped : public std::runtime_error {
 public:
  Stopped() : std::runtime_error("the search was asked to stop") {}
};

}  // namespace nearcell
