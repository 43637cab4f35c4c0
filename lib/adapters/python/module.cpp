// nearcell._core: what happens at import, and the library's errors as Python's.
#include <new>

#include "arrays.hpp"
#include "bindings.hpp"
#include "docstrings.hpp"
#include "nearcell/errors.hpp"
#include "nearcell/settings.hpp"
#include "recycler.hpp"

namespace {

namespace nb = nanobind;
namespace python = nearcell::python;

/// nanobind makes a ValueError of an InputError by itself.
void translate(const std::exception_ptr& error, void*) {
  try {
    std::rethrow_exception(error);
  } catch (const nearcell::LimitError& limit) {
    PyErr_SetString(PyExc_MemoryError, limit.what());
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
  python::bind_verlet_list(module);
  python::bind_conversions(module);
}
