// stream_within and stream_nearest: a list in pieces, as an iterator.
#pragma once

#include "inputs.hpp"

namespace nearcell::python {

/// Points that nobody can change between two pieces: a copy, unless they are a Grid or None.
nb::object frozen(nb::handle points);

/// `k` is 0 for a radius search.
nb::object pieces_of(Systems input, const Cutoff& cutoff, std::int64_t k,
                     const SearchOptions& options, const Resources& resources);

void bind_stream(nb::module_& module);

}  // namespace nearcell::python
