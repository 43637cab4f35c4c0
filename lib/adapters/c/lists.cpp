// The C entry points that make and read lists.
#include <cstring>
#include <span>

#include "adapters/c/handles.hpp"
#include "base/message.hpp"

using namespace nearcell;
using namespace nearcell::c;

namespace {

/// Not const, since a row is writable whatever the handle is, as in C's strchr.
NeighborList& rows_of(const nearcell_neighbor_list* list) {
  const auto& handle = required(list, "list");
  return handle.verlet != nullptr ? handle.verlet->padded()
                                  : const_cast<NeighborList&>(handle.list);
}

NeighborList& rows_with(const nearcell_neighbor_list* list, std::size_t i) {
  NeighborList& rows = rows_of(list);
  if (i >= rows.size())
    throw InputError(message("there is no row ", i, " in a list of ", rows.size(), " rows"));
  return rows;
}

/// The members that the views of the two flat lists share.
template <class View, class List>
View flat_view(const List& list) {
  View view{};
  view.size = list.size();
  view.dimension = list.dimension();
  view.indices = data_or_null(list.indices());
  view.shifts = data_or_null(list.shifts());
  view.distances = data_or_null(list.distances());
  view.vectors = data_or_null(list.vectors());
  return view;
}

}  // namespace

nearcell_status nearcell_neighbor_list_create(nearcell_neighbor_list** list) {
  return create(list, "list", [] { return NeighborList(); });
}

void nearcell_neighbor_list_destroy(nearcell_neighbor_list* list) {
  if (list != nullptr && list->verlet == nullptr) delete list;
}

nearcell_status nearcell_neighbor_list_view(const nearcell_neighbor_list* list,
                                            nearcell_neighbor_view* view) {
  return guarded([&] {
    auto& out = required(view, "view") = {};
    const NeighborList& rows = rows_of(list);
    out = {rows.size(), rows.entries(), rows.dimension(), {}};
  });
}

nearcell_status nearcell_neighbor_list_row(const nearcell_neighbor_list* list, size_t i,
                                           nearcell_row* row) {
  return guarded([&] {
    auto& out = required(row, "row") = {};
    NeighborList& rows = rows_with(list, i);
    out.size = rows[i].size();
    out.indices = data_or_null(rows.writable(i));
    out.distances = data_or_null(rows.distances(i));
    out.vectors = reinterpret_cast<const double*>(data_or_null(rows.vectors(i)));
  });
}

nearcell_status nearcell_neighbor_list_shifts(const nearcell_neighbor_list* list, size_t i,
                                              int32_t* shifts, size_t capacity) {
  return guarded([&] {
    const NeighborList& rows = rows_with(list, i);
    const RowShifts row = rows.shifts(i);
    if (row.size() != rows[i].size()) throw InputError("the search did not ask for shifts");
    if (row.size() > capacity) {
      throw InputError(
          message("the row has ", row.size(), " entries, but the capacity is ", capacity));
    }
    if (capacity > 0) required(shifts, "shifts");
    for (std::size_t k = 0; k < row.size(); ++k) {
      const Shift shift = row[k];
      std::memcpy(shifts + shift.size() * k, shift.data(), sizeof(shift));
    }
  });
}

nearcell_status nearcell_csr_list_create(nearcell_csr_list** list) {
  return create(list, "list", [] { return CsrList(); });
}

void nearcell_csr_list_destroy(nearcell_csr_list* list) { delete list; }

nearcell_status nearcell_csr_list_view(const nearcell_csr_list* list, nearcell_csr_view* view) {
  return guarded([&] {
    auto& out = required(view, "view") = {};
    const CsrList& csr = required(list, "list").list;
    out = flat_view<nearcell_csr_view>(csr);
    out.entries = csr.entries();
    out.offsets = csr.offsets().data();
  });
}

nearcell_status nearcell_nearest_list_create(nearcell_nearest_list** list) {
  return create(list, "list", [] { return NearestList(); });
}

void nearcell_nearest_list_destroy(nearcell_nearest_list* list) { delete list; }

nearcell_status nearcell_nearest_list_view(const nearcell_nearest_list* list,
                                           nearcell_nearest_view* view) {
  return guarded([&] {
    auto& out = required(view, "view") = {};
    const NearestList& nearest = required(list, "list").list;
    out = flat_view<nearcell_nearest_view>(nearest);
    out.k = nearest.k();
  });
}
