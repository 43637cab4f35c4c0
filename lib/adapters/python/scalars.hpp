// Single values from Python. Each error names the argument, which nanobind's own would not.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <optional>
#include <string>

#include "base/message.hpp"
#include "nearcell/errors.hpp"

namespace nearcell::python {

namespace nb = nanobind;

[[noreturn]] inline void throw_wrong_type(nb::handle value, const char* name, const char* wanted) {
  PyErr_Clear();
  const char* type = Py_TYPE(value.ptr())->tp_name;
  throw nb::type_error(message(name, " must be ", wanted, ", not ", type).c_str());
}

inline std::string text_of(nb::handle value) { return nb::str(value).c_str(); }

inline std::int64_t integer_from(nb::handle value, const char* name, std::int64_t least,
                                 std::int64_t most) {
  if (PyBool_Check(value.ptr())) throw_wrong_type(value, name, "an integer");
  int overflow = 0;
  const std::int64_t number = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
  if (number == -1 && PyErr_Occurred() != nullptr) throw_wrong_type(value, name, "an integer");
  if (overflow != 0 || number < least || number > most) {
    const bool too_large = overflow > 0 || number > most;
    throw InputError(message(name, " is ", text_of(value), ", but must be at ",
                             too_large ? "most " : "least ", too_large ? most : least));
  }
  return number;
}

/// Whether it is an array with axes, or a NumPy scalar that is no real number. float() takes some.
inline bool poses_as_real(nb::handle value) {
  if (nb::len(nb::getattr(value, "shape", nb::tuple())) > 0) return true;
  const nb::object kind =
      nb::getattr(nb::getattr(value, "dtype", nb::none()), "kind", nb::str("f"));
  return text_of(kind).find_first_of("fiu") != 0;
}

/// The library checks its range.
inline double real_from(nb::handle value, const char* name, const char* wanted = "a number") {
  if (PyFloat_Check(value.ptr())) return PyFloat_AS_DOUBLE(value.ptr());
  if (PyLong_Check(value.ptr()) ? PyBool_Check(value.ptr()) : poses_as_real(value))
    throw_wrong_type(value, name, wanted);
  const double number = PyFloat_AsDouble(value.ptr());
  if (number == -1 && PyErr_Occurred() != nullptr) {
    if (PyErr_ExceptionMatches(PyExc_OverflowError) == 0) throw_wrong_type(value, name, wanted);
    PyErr_Clear();
    throw InputError(message(name, " is too large for a float"));
  }
  return number;
}

inline std::optional<double> optional_real_from(nb::handle value, const char* name) {
  return value.is_none() ? std::nullopt : std::optional(real_from(value, name));
}

}  // namespace nearcell::python
