#include "results.hpp"

#include <array>
#include <numeric>
#include <span>
#include <type_traits>

#include "copying.hpp"

namespace nearcell::python {

namespace {

/// A frozen dataclass of nearcell._results. Its __init__ would take a third as long as the search
/// of a small crystal, so this sets the fields directly.
template <std::size_t N>
class Dataclass {
 public:
  constexpr Dataclass(const char* name, const std::array<const char*, N>& fields)
      : name_(name), field_names_(fields) {}

  nb::object make(const std::array<nb::object, N>& values) {
    if (type_ == nullptr) look_up();
    nb::object instance = nb::steal(type_->tp_alloc(type_, 0));
    if (!instance.is_valid()) throw nb::python_error();
    for (std::size_t f = 0; f < N; ++f) {
      if (Py_TYPE(slots_[f])->tp_descr_set(slots_[f], instance.ptr(), values[f].ptr()) < 0)
        throw nb::python_error();
    }
    return instance;
  }

 private:
  void look_up() {
    nb::object type = nb::module_::import_("nearcell._results").attr(name_);
    for (std::size_t f = 0; f < N; ++f)
      slots_[f] = nb::getattr(type, field_names_[f]).release().ptr();
    type_ = reinterpret_cast<PyTypeObject*>(type.release().ptr());
  }

  const char* name_;
  std::array<const char*, N> field_names_;
  // Guarded by the GIL, and never released.
  PyTypeObject* type_ = nullptr;
  std::array<PyObject*, N> slots_{};
};

constinit Dataclass<6> neighbor_list_class("NeighborList", {"offsets", "indices", "shifts",
                                                            "distances", "vectors", "point_count"});
constinit Dataclass<5> nearest_list_class("NearestList", {"indices", "shifts", "distances",
                                                          "vectors", "point_count"});

/// Makes the arrays of one result: views if there is an owner, and otherwise copies.
struct ArrayMaker {
  template <class T>
  nb::object operator()(bool wanted, std::span<const T> values, Shape shape) const {
    if (!wanted) return nb::none();
    if (owner.is_valid()) return Array::view(values.data(), shape, owner).object();

    return copy_as<T>(values, shape, resources).object();
  }

  const SearchOptions& options;
  const Resources& resources;
  nb::object owner;
};

template <class Real>
nb::object make_result(const CsrList& list, std::size_t point_count, const ArrayMaker& array) {
  const std::size_t entries = list.entries();
  const std::size_t d = list.dimension();
  return neighbor_list_class.make(
      {array(true, list.offsets(), {list.size() + 1}), array(true, list.indices(), {entries}),
       array(array.options.shifts, list.shifts(), {entries, d}),
       array(array.options.distances, list.distances<Real>(), {entries}),
       array(array.options.vectors, list.vectors<Real>(), {entries, d}), nb::int_(point_count)});
}

template <class Real>
nb::object make_result(const NearestList& list, std::size_t point_count, const ArrayMaker& array) {
  const std::size_t n = list.size();
  const std::size_t k = list.k();
  const std::size_t d = list.dimension();
  return nearest_list_class.make(
      {array(true, list.indices(), {n, k}), array(array.options.shifts, list.shifts(), {n, k, d}),
       array(true, list.distances<Real>(), {n, k}),
       array(array.options.vectors, list.vectors<Real>(), {n, k, d}), nb::int_(point_count)});
}

/// About the memory behind a list: its arrays, room to spare, and the scratch that came with them.
template <class List>
std::size_t bytes_behind(const List& list) {
  const detail::FlatView& flat = view_of(list);
  std::size_t bytes =
      flat.entries() * std::reduce(flat.entry_bytes.begin(), flat.entry_bytes.end());
  if constexpr (std::is_same_v<List, CsrList>)
    bytes += list.offsets().size_bytes() + list.indices().size_bytes() / 2;
  return bytes + bytes / 8;
}

}  // namespace

template <class List>
Result<List>::Result(std::size_t rows, const SearchOptions& options)
    : options_(options),
      stored_(reuse_or_make<Stored>(
          {std::is_same_v<List, CsrList> ? ReuseKey::Kind::kCsrList : ReuseKey::Kind::kNearestList,
           size_class_of(rows),
           {options.shifts, options.distances * (1U + options.float32),
            options.vectors * (1U + options.float32)}})) {}

template <class List>
nb::object Result<List>::to_python(std::size_t point_count, const Resources& resources) && {
  const List& list = stored_->list;
  stored_->note_use(bytes_behind(list));
  // Views would pin the buffers of a larger search.
  const ArrayMaker array = {
      options_, resources,
      stored_->wasteful_uses() == 0 ? owner_of(std::move(stored_)) : nb::object()};
  nb::object result = options_.float32 ? make_result<float>(list, point_count, array)
                                       : make_result<double>(list, point_count, array);
  if (stored_) recycle(std::move(stored_));
  return result;
}

template class Result<CsrList>;
template class Result<NearestList>;

}  // namespace nearcell::python
