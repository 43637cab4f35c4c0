// The library's lists as nearcell.NeighborList and nearcell.NearestList.
#pragma once

#include <cstddef>
#include <memory>

#include "arrays.hpp"
#include "nearcell/lists.hpp"
#include "nearcell/nearest.hpp"
#include "recycler.hpp"
#include "runner.hpp"

namespace nearcell::python {

/// What a result holds besides its indices.
struct Contents {
  bool shifts = false;
  bool distances = false;
  bool vectors = false;
  bool float32 = false;
};

inline Contents contents_from(nb::handle shifts, nb::handle distances, nb::handle vectors,
                              nb::handle dtype) {
  return {flag_from(shifts, "shifts"), flag_from(distances, "distances"),
          flag_from(vectors, "vectors"), asks_for_float32(dtype)};
}

/// A list to fill, and then to hand to Python. Its arrays are views of the list, which is filled
/// again only once all of them are gone.
template <class List>
class Result {
 public:
  Result(std::size_t rows, const Contents& contents);

  [[nodiscard]] List& list() { return stored_->list; }

  /// `point_count` is the number of points that were searched.
  nb::object to_python(std::size_t point_count, const Resources& resources) &&;

 private:
  struct Stored final : Reusable {
    using Reusable::Reusable;
    List list;
  };

  Contents contents_;
  std::unique_ptr<Stored> stored_;
};

extern template class Result<CsrList>;
extern template class Result<NearestList>;

}  // namespace nearcell::python
