#include "adapters/c/boundary.hpp"

#include <array>
#include <cstdio>
#include <exception>
#include <new>

#include "base/message.hpp"
#include "nearcell/errors.hpp"

namespace nearcell::c {

namespace {

// Of a fixed size, so that reporting a failed allocation needs none.
thread_local std::array<char, 1024> last_message{};

nearcell_status failure(nearcell_status status, const char* text) {
  std::snprintf(last_message.data(), last_message.size(), "%s", text);
  return status;
}

}  // namespace

nearcell_status status_of_current_exception() noexcept {
  try {
    throw;
  } catch (const InputError& error) {
    return failure(NEARCELL_INPUT_ERROR, error.what());
  } catch (const LimitError& error) {
    return failure(NEARCELL_LIMIT_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return failure(NEARCELL_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return failure(NEARCELL_OTHER_ERROR, error.what());
  } catch (...) {
    return failure(NEARCELL_OTHER_ERROR, "an exception of an unknown type");
  }
}

void refuse_null(const char* name) { throw InputError(message("'", name, "' is null")); }

void refuse_reserved(const char* name) {
  throw InputError(message("the reserved part of '", name,
                           "' is not zero: the struct did not start as {0}, or needs a version "
                           "later than " NEARCELL_VERSION));
}

}  // namespace nearcell::c

const char* nearcell_error_message() { return nearcell::c::last_message.data(); }

const char* nearcell_version() { return NEARCELL_VERSION; }
