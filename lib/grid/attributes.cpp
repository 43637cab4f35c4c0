#include "grid/attributes.hpp"

#include "base/limits.hpp"
#include "base/message.hpp"
#include "grid/point_reader.hpp"
#include "nearcell/errors.hpp"

namespace nearcell {

Points detail::PointsAccess::slice(const Points& points, std::size_t begin, std::size_t end) {
  Points part = points;
  part.size_ = end - begin;
  if (part.size_ != points.size_) part.index_ = nullptr;
  for (const void*& axis : part.axes_) {
    if (axis == nullptr) continue;
    axis = static_cast<const std::byte*>(axis) + static_cast<std::ptrdiff_t>(begin) * part.stride_;
  }
  const auto cut = [&](auto& values) {
    if (values) values = values->subspan(begin, end - begin);
  };
  Attributes& attributes = part.attributes_;
  cut(attributes.types);
  cut(attributes.radii);
  cut(attributes.ids);
  cut(attributes.images);
  attributes.owned.reset();
  attributes.first_number += static_cast<std::int32_t>(begin);
  return part;
}

void check_shape(const Points& points, const char* plural) {
  const std::size_t size = points.size();
  if (points.dimension() != 2 && points.dimension() != 3) {
    throw InputError(message("the ", plural, " have shape ", size, " x ", points.dimension(),
                             ", but each must have 2 or 3 coordinates"));
  }
  if (size > kMostPoints) {
    throw InputError(message("there are ", size, " ", plural, ", but the limit is ", kMostPoints));
  }
  if (size > 0 && PointReader(points).has_null_axis())
    throw InputError(message("the coordinates of the ", plural, " are a null pointer"));

  const Attributes& attributes = attributes_of(points);
  const auto check_one_each = [&](const auto& values, const char* name) {
    if (!values || values->size() == size) return;
    throw InputError(message("there are ", size, " ", plural, ", but ", values->size(), " ", name));
  };
  check_one_each(attributes.types, "types");
  check_one_each(attributes.radii, "radii");
  check_one_each(attributes.ids, "ids");
  check_one_each(attributes.images, "images");
  if (attributes.owned > size) {
    throw InputError(
        message("there are ", size, " ", plural, ", but ", *attributes.owned, " are owned"));
  }
  if (const std::int32_t first = attributes.first_number;
      first < 0 || static_cast<std::size_t>(first) > kMostPoints - size) {
    throw InputError(message("the ", plural, " are numbered from ", first,
                             ", but that must be from 0 to ", kMostPoints - size));
  }
}

void check_plain(const Points& points) {
  const auto& [types, radii, ids, images, owned, first_number] = attributes_of(points);
  if (!types && !radii && !ids && !images && !owned && first_number == 0) return;
  throw InputError(
      "a Grid keeps coordinates alone; give attributes to Points(grid) when you search it");
}

}  // namespace nearcell
