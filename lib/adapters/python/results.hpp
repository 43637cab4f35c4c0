// The library's lists as nearcell.NeighborList and nearcell.NearestList.
#pragma once

#include <cstddef>
#include <memory>

#include "arrays.hpp"
#include "nearcell/lists.hpp"
#include "recycler.hpp"
#include "runner.hpp"

namespace nearcell::python {

/// A list to fill, and then to hand to Python. Its arrays are views of the list, which is filled
/// again only once all of them are gone.
template <class List>
class Result {
 public:
  /// The options must outlive it.
  Result(std::size_t rows, const SearchOptions& options);

  [[nodiscard]] List& list() { return stored_->list; }

  /// `point_count` is the number of points that were searched.
  nb::object to_python(std::size_t point_count, const Resources& resources) &&;

 private:
  struct Stored final : Reusable {
    using Reusable::Reusable;
    List list;
  };

  const SearchOptions& options_;
  std::unique_ptr<Stored> stored_;
};

extern template class Result<CsrList>;
extern template class Result<NearestList>;

}  // namespace nearcell::python
