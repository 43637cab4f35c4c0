// NumPy arrays, in and out.
//
// This goes through NumPy's C interface. nb::ndarray goes through DLPack, which for the arrays of
// one small crystal takes as long as the search.
#pragma once

#include <nanobind/nanobind.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>

#include "recycler.hpp"

namespace nearcell::python {

namespace nb = nanobind;

/// Call it once, before anything else here.
void import_numpy();

enum class Element { kBool, kInt32, kInt64, kFloat32, kFloat64 };

template <class T>
consteval Element element_of() {
  if (std::same_as<T, bool>) return Element::kBool;
  if (std::same_as<T, std::int32_t>) return Element::kInt32;
  if (std::same_as<T, std::int64_t>) return Element::kInt64;
  return std::same_as<T, float> ? Element::kFloat32 : Element::kFloat64;
}

using Shape = std::initializer_list<std::size_t>;

/// A reference to an ndarray. Only its elements may be touched without the GIL.
class Array {
 public:
  Array() = default;

  // These take any array-like. They convert it only if they must, and only if no value changes.

  /// float32 or float64, with any strides.
  static Array strided_reals(nb::handle value, const char* name);

  /// Aligned, and in C order.
  template <class T>
  static Array packed(nb::handle value, const char* name) {
    return packed(value, name, element_of<T>());
  }

  /// Uninitialised. A large one is recycled memory.
  template <class T>
  static Array empty(Shape shape) {
    return empty(shape, element_of<T>());
  }

  /// A writable view of memory that lasts as long as `owner`.
  template <class T>
  static Array view(const T* data, Shape shape, nb::handle owner) {
    return view(data, shape, element_of<T>(), owner);
  }

  [[nodiscard]] std::size_t axes() const;
  [[nodiscard]] std::size_t extent(std::size_t axis) const;
  [[nodiscard]] std::ptrdiff_t stride(std::size_t axis) const;
  [[nodiscard]] bool has_shape(Shape shape) const;
  [[nodiscard]] bool is_float32() const;
  [[nodiscard]] std::size_t size() const { return size_; }

  template <class T>
  [[nodiscard]] T* data() const {
    return static_cast<T*>(data_);
  }

  /// Of a packed array.
  template <class T>
  [[nodiscard]] std::span<T> elements() const {
    return {data<T>(), size_};
  }

  [[nodiscard]] const nb::object& object() const { return object_; }

  /// Throws InputError, which says what the shape is and what it must be.
  [[noreturn]] void refuse_shape(const char* name, const std::string& wanted) const;

 private:
  /// Takes over the new reference that a NumPy function returned.
  explicit Array(PyObject* array);

  static Array of(nb::handle value, const char* name);
  static Array packed(nb::handle value, const char* name, Element element);
  static Array empty(Shape shape, Element element);
  static Array view(const void* data, Shape shape, Element element, nb::handle owner);

  [[nodiscard]] bool holds(Element element) const;
  [[nodiscard]] Array converted(Element element, const char* name) const;

  nb::object object_;
  void* data_ = nullptr;
  std::size_t size_ = 0;
};

/// A Python object that recycles `memory` once no array refers to it.
nb::object owner_of(std::unique_ptr<Reusable> memory);

/// From a bool, a NumPy bool, 0 or 1.
bool flag_from(nb::handle value, const char* name);

/// From the argument `dtype`, which must be float32, float64 or None.
bool asks_for_float32(nb::handle dtype);

}  // namespace nearcell::python
