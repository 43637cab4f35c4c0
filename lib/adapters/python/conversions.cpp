// Compressed rows as arrays of int64. NumPy would need temporaries, fresh pages and one thread.
#include <algorithm>
#include <span>

#include "bindings.hpp"
#include "copying.hpp"
#include "scalars.hpp"

namespace nearcell::python {

namespace {

using nb::handle;

/// The offsets and indices of a list. Python may have changed them, so they are checked.
class Rows {
 public:
  Rows(handle offsets, handle indices)
      : offsets_(Array::packed<std::int64_t>(offsets, "offsets")),
        indices_(Array::packed<std::int32_t>(indices, "indices")) {
    const auto ends = offsets_.elements<const std::int64_t>();
    if (ends.empty() || ends.front() != 0 || ends.back() != static_cast<std::int64_t>(entries()) ||
        !std::is_sorted(ends.begin(), ends.end())) {
      throw InputError("the offsets must ascend from 0 to the number of indices");
    }
  }

  [[nodiscard]] std::size_t entries() const { return indices_.size(); }

  /// Calls write(entry, i, j) for each entry, from many threads.
  template <class Write>
  void for_each_entry(handle threads, const Write& write) const {
    const auto offsets = offsets_.elements<const std::int64_t>();
    const auto* indices = indices_.data<const std::int32_t>();
    for_ranges(entries(), resources_from(threads), [=](std::size_t begin, std::size_t end) {
      std::int64_t row =
          std::upper_bound(offsets.begin(), offsets.end(), static_cast<std::int64_t>(begin)) -
          offsets.begin() - 1;
      for (std::size_t entry = begin; entry < end; ++row) {
        const std::size_t row_end = std::min(static_cast<std::size_t>(offsets[row + 1]), end);
        for (; entry < row_end; ++entry) write(entry, row, indices[entry]);
      }
    });
  }

 private:
  Array offsets_;
  Array indices_;
};

nb::object pairs(handle offsets, handle indices, handle threads) {
  const Rows rows(offsets, indices);
  const Array result = Array::empty<std::int64_t>({rows.entries(), 2});
  auto* out = result.data<std::int64_t>();
  rows.for_each_entry(threads, [out](std::size_t entry, std::int64_t i, std::int64_t j) {
    out[2 * entry] = i;
    out[2 * entry + 1] = j;
  });
  return result.object();
}

nb::object edge_index(handle offsets, handle indices, handle center_row, handle threads) {
  const Rows rows(offsets, indices);
  const auto center = static_cast<std::size_t>(integer_from(center_row, "center_row", 0, 1));
  const Array result = Array::empty<std::int64_t>({2, rows.entries()});
  auto* centers = result.data<std::int64_t>() + center * rows.entries();
  auto* neighbors = result.data<std::int64_t>() + (1 - center) * rows.entries();
  rows.for_each_entry(threads, [=](std::size_t entry, std::int64_t i, std::int64_t j) {
    centers[entry] = i;
    neighbors[entry] = j;
  });
  return result.object();
}

nb::object centers(handle offsets, handle indices, handle threads) {
  const Rows rows(offsets, indices);
  const Array result = Array::empty<std::int64_t>({rows.entries()});
  auto* out = result.data<std::int64_t>();
  rows.for_each_entry(threads,
                      [out](std::size_t entry, std::int64_t i, std::int64_t) { out[entry] = i; });
  return result.object();
}

/// Indices or shifts.
nb::object widened(handle values, handle threads) {
  const Array narrow = Array::packed<std::int32_t>(values, "values");
  const auto copy = [&](Shape shape) {
    const auto elements = narrow.elements<const std::int32_t>();
    return copy_as<std::int64_t>(elements, shape, resources_from(threads)).object();
  };
  return narrow.axes() == 2 ? copy({narrow.extent(0), narrow.extent(1)}) : copy({narrow.size()});
}

}  // namespace

void bind_conversions(nb::module_& module) {
  using namespace nb::literals;
  module.def("pairs", pairs, "offsets"_a, "indices"_a, "threads"_a.none());
  module.def("edge_index", edge_index, "offsets"_a, "indices"_a, "center_row"_a.none(),
             "threads"_a.none());
  module.def("centers", centers, "offsets"_a, "indices"_a, "threads"_a.none());
  module.def("widened", widened, "values"_a, "threads"_a.none());
}

}  // namespace nearcell::python
