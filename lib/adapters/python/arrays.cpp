#include "arrays.hpp"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/arrayobject.h>
#include <numpy/arrayscalars.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "base/buffer.hpp"
#include "scalars.hpp"

namespace nearcell::python {

namespace {

/// Below this, the allocator keeps pages warm by itself.
constexpr std::size_t kMinRecycledBytes = std::size_t{128} << 10;

struct ElementType {
  int number;
  std::size_t bytes;
  const char* name;
};

const ElementType& type_of(Element element) {
  static constexpr std::array<ElementType, 5> kTypes = {{{NPY_BOOL, 1, "bool"},
                                                         {NPY_INT32, 4, "int32"},
                                                         {NPY_INT64, 8, "int64"},
                                                         {NPY_FLOAT32, 4, "float32"},
                                                         {NPY_FLOAT64, 8, "float64"}}};
  return kTypes[static_cast<std::size_t>(element)];
}

PyArrayObject* as_numpy(nb::handle array) { return reinterpret_cast<PyArrayObject*>(array.ptr()); }

/// NumPy allocates if `data` is null.
PyObject* new_array(const void* data, Shape shape, Element element) {
  std::array<npy_intp, 3> extents{};
  std::copy(shape.begin(), shape.end(), extents.begin());
  return PyArray_NewFromDescr(&PyArray_Type, PyArray_DescrFromType(type_of(element).number),
                              static_cast<int>(shape.size()), extents.data(), nullptr,
                              const_cast<void*>(data), data != nullptr ? NPY_ARRAY_CARRAY : 0,
                              nullptr);
}

struct RecycledBytes final : Reusable {
  using Reusable::Reusable;
  Bytes memory;
};

}  // namespace

void import_numpy() {
  if (PyArray_ImportNumPyAPI() < 0) throw nb::python_error();
}

Array::Array(PyObject* array) : object_(nb::steal(array)) {
  if (array == nullptr) throw nb::python_error();
  data_ = PyArray_DATA(as_numpy(object_));
  size_ = 1;
  for (std::size_t axis = 0; axis < axes(); ++axis) size_ *= extent(axis);
}

Array Array::of(nb::handle value, const char* name) {
  if (PyArray_CheckExact(value.ptr())) return Array(value.inc_ref().ptr());
  if (PyArray_Check(value.ptr()) &&
      nb::module_::import_("numpy.ma").attr("is_masked")(value).is(Py_True)) {
    throw InputError(message(name, " has masked elements, which a search cannot leave out"));
  }
  try {
    return Array(PyArray_FromAny(value.ptr(), nullptr, 0, 0, NPY_ARRAY_ENSUREARRAY, nullptr));
  } catch (nb::python_error& error) {
    if (!error.matches(PyExc_ValueError)) throw;
    throw InputError(message(name, " cannot be made an array: ", text_of(error.value())));
  }
}

Array Array::strided_reals(nb::handle value, const char* name) {
  Array array = of(value, name);
  if (array.holds(Element::kFloat64) || array.holds(Element::kFloat32)) return array;
  return array.converted(Element::kFloat64, name);
}

Array Array::packed(nb::handle value, const char* name, Element element) {
  Array array = of(value, name);
  if (array.holds(element) && PyArray_ISCARRAY_RO(as_numpy(array.object_))) return array;
  return array.converted(element, name);
}

bool Array::holds(Element element) const {
  PyArrayObject* array = as_numpy(object_);
  return PyArray_TYPE(array) == type_of(element).number && PyArray_ISNOTSWAPPED(array);
}

Array Array::converted(Element element, const char* name) const {
  const nb::object convert = nb::module_::import_("nearcell._convert").attr("exactly");
  return Array(convert(object_, type_of(element).name, name).release().ptr());
}

Array Array::empty(Shape shape, Element element) {
  std::size_t bytes = type_of(element).bytes;
  for (const std::size_t extent : shape) bytes *= extent;
  if (bytes < kMinRecycledBytes) return Array(new_array(nullptr, shape, element));
  auto block = reuse_or_make<RecycledBytes>({ReuseKey::Kind::kBytes, size_class_of(bytes)});
  block->memory.reserve(bytes);
  block->note_use(block->memory.size());
  const void* data = block->memory.data();
  return view(data, shape, element, owner_of(std::move(block)));
}

Array Array::view(const void* data, Shape shape, Element element, nb::handle owner) {
  Array array(new_array(data, shape, element));
  if (data != nullptr && PyArray_SetBaseObject(as_numpy(array.object_), owner.inc_ref().ptr()) < 0)
    throw nb::python_error();
  return array;
}

std::size_t Array::axes() const { return PyArray_NDIM(as_numpy(object_)); }
std::size_t Array::extent(std::size_t axis) const { return PyArray_DIMS(as_numpy(object_))[axis]; }
bool Array::is_float32() const { return holds(Element::kFloat32); }

std::ptrdiff_t Array::stride(std::size_t axis) const {
  return PyArray_STRIDES(as_numpy(object_))[axis];
}

bool Array::has_shape(Shape shape) const {
  if (axes() != shape.size()) return false;
  std::size_t axis = 0;
  return std::all_of(shape.begin(), shape.end(),
                     [&](std::size_t wanted) { return extent(axis++) == wanted; });
}

void Array::refuse_shape(const char* name, const std::string& wanted) const {
  throw InputError(
      message(name, " has shape ", text_of(object_.attr("shape")), ", but must have ", wanted));
}

nb::object owner_of(std::unique_ptr<Reusable> memory) {
  PyObject* capsule = PyCapsule_New(memory.get(), nullptr, [](PyObject* self) {
    recycle(std::unique_ptr<Reusable>(static_cast<Reusable*>(PyCapsule_GetPointer(self, nullptr))));
  });
  if (capsule == nullptr) throw nb::python_error();
  std::ignore = memory.release();
  return nb::steal(capsule);
}

bool flag_from(nb::handle value, const char* name) {
  if (PyBool_Check(value.ptr())) return value.ptr() == Py_True;
  if (PyArray_IsScalar(value.ptr(), Bool)) return PyArrayScalar_VAL(value.ptr(), Bool) != 0;
  if (!PyLong_Check(value.ptr())) throw_wrong_type(value, name, "True or False");
  return integer_from(value, name, 0, 1) != 0;
}

bool asks_for_float32(nb::handle dtype) {
  if (dtype.is_none()) return false;
  PyArray_Descr* type = nullptr;
  if (PyArray_DescrConverter(dtype.ptr(), &type) == NPY_FAIL) throw nb::python_error();
  const nb::object owned = nb::steal(reinterpret_cast<PyObject*>(type));
  if ((type->type_num != NPY_FLOAT32 && type->type_num != NPY_FLOAT64) ||
      !PyArray_ISNBO(type->byteorder)) {
    throw InputError(message("dtype is ", text_of(owned), ", but must be float32 or float64"));
  }
  return type->type_num == NPY_FLOAT32;
}

}  // namespace nearcell::python
