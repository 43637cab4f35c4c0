// nearcell._core: what happens at import, and the library's errors as Python's.
#include <nanobind/stl/optional.h>
#include <new>

#include "arrays.hpp"
#include "bindings.hpp"
#include "docstrings.hpp"
#include "nearcell/errors.hpp"
#include "nearcell/settings.hpp"
#include "recycler.hpp"
#include "stream.hpp"

namespace {

namespace nb = nanobind;
namespace python = nearcell::python;

/// Returns the exception, with the error's location as its attributes.
template <class Error>
nb::object exception_for(PyObject* type, const Error& error) {
  const auto& [set, index, system, coordinate, in_cell] = error.location;
  nb::object exception = nb::borrow(type)(error.what());
  exception.attr("set") =
      set ? nb::cast(std::array{"points", "queries"}[static_cast<int>(*set)]) : nb::none();
  exception.attr("index") = index;
  exception.attr("system") = system;
  return exception;
}

void translate(const std::exception_ptr& error, void*) {
  try {
    std::rethrow_exception(error);
  } catch (const nearcell::InputError& input) {
    PyErr_SetObject(PyExc_ValueError, exception_for(PyExc_ValueError, input).ptr());
  } catch (const nearcell::LimitError& limit) {
    const nb::object exception = exception_for(PyExc_MemoryError, limit);
    exception.attr("limit") =
        std::array{"memory", "entries", "points"}[static_cast<int>(limit.limit)];
    exception.attr("needed") = limit.needed;
    exception.attr("allowed") = limit.allowed;
    PyErr_SetObject(PyExc_MemoryError, exception.ptr());
  } catch (const std::bad_alloc&) {
    python::release_idle();
    PyErr_SetString(PyExc_MemoryError, "the system has no more memory for this search");
  }
}

}  // namespace

NB_MODULE(_core, module) {
  python::import_numpy();
  // Sets up the recycler now, so that no thread can fork while another does.
  python::release_idle();
  // Idle searchers must go before oneTBB does.
  Py_AtExit([] { python::release_idle(); });
  // Objects that a daemon thread holds at exit are no leak worth a message.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);

  module.attr("version") = nb::str(nearcell::version().data(), nearcell::version().size());
  module.def("release_memory", python::release_idle, python::docstrings::kReleaseMemory);
  python::bind_searches(module);
  python::bind_stream(module);
  python::bind_verlet_list(module);
  python::bind_conversions(module);
}
