// What nearcell throws, besides std::bad_alloc. After any of them a Searcher is still usable, and
// the result that it was filling is empty.
#pragma once

#include <stdexcept>

namespace nearcell {

/// The input or a setting is invalid. The message names the cause and the offending value.
class InputError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// The search is valid, but would pass the memory limit or the entry limit.
class LimitError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Settings::should_stop ended the call.
class Stopped : public std::runtime_error {
 public:
  Stopped() : std::runtime_error("the search was asked to stop") {}
};

}  // namespace nearcell
