// What every C entry point does at the boundary: refuse null, and turn exceptions into a status.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <span>

#include "nearcell/nearcell.h"

namespace nearcell::c {

/// Keeps the message of the exception being handled, and returns its status.
nearcell_status status_of_current_exception() noexcept;

[[noreturn]] void refuse_null(const char* name);
[[noreturn]] void refuse_reserved(const char* name);

template <class Body>
nearcell_status guarded(const Body& body) noexcept {
  try {
    body();
    return NEARCELL_OK;
  } catch (...) {
    return status_of_current_exception();
  }
}

template <class T>
T& required(T* argument, const char* name) {
  if (argument == nullptr) refuse_null(name);
  return *argument;
}

/// A struct that the caller filled. Anything in its reserved part is garbage or an option of a
/// later version, and to ignore either could give a wrong list.
template <class Struct>
const Struct& required_struct(const Struct* argument, const char* name) {
  const auto& reserved = required(argument, name).reserved;
  if (std::any_of(std::begin(reserved), std::end(reserved), [](std::uint64_t w) { return w != 0; }))
    refuse_reserved(name);
  return *argument;
}

template <class T>
T* data_or_null(std::span<T> array) {
  return array.empty() ? nullptr : array.data();
}

/// An array that the caller passed, which may be null if it is empty.
template <class T>
std::span<T> required_array(T* values, std::size_t size, const char* name) {
  return {size > 0 ? &required(values, name) : values, size};
}

/// Makes a handle from what `make` returns. On failure it is null, and so safe to destroy.
template <class Handle, class Make>
nearcell_status create(Handle** handle, const char* name, const Make& make) {
  return guarded([&] {
    required(handle, name) = nullptr;
    *handle = new Handle{make()};
  });
}

}  // namespace nearcell::c
