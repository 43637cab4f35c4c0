// The parts of the module. nearcell/_core.pyi gives the types of what they define.
#pragma once

#include <nanobind/nanobind.h>

namespace nearcell::python {

/// within, count, nearest, in_boxes, Grid and Exclusions.
void bind_searches(nanobind::module_& module);

void bind_verlet_list(nanobind::module_& module);

/// The loops behind pairs(), edge_index() and nearcell.ase.
void bind_conversions(nanobind::module_& module);

}  // namespace nearcell::python
