#include "geometry/attributes.hpp"

#include "base/limits.hpp"
#include "base/message.hpp"
#include "geometry/point_reader.hpp"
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

void reject_point(const SetName& name, std::size_t number, std::string_view fault,
                  std::optional<double> coordinate) {
  throw InputError(message(name.one, " ", number, " ", fault), {name.set, number, {}, coordinate});
}

void check_shape(const Points& points, const SetName& name) {
  const auto reject = [&](const auto&... parts) {
    throw InputError(message(parts...), {name.set});
  };
  const std::size_t size = points.size();
  if (points.dimension() != 2 && points.dimension() != 3)
    reject("the ", name.many, " have shape ", size, " x ", points.dimension(),
           ", but each must have 2 or 3 coordinates");
  if (size > kMaxPoints)
    reject("there are ", size, " ", name.many, ", but the limit is ", kMaxPoints);
  if (size > 0 && PointReader(points).has_null_axis())
    reject("the coordinates of the ", name.many, " are a null pointer");

  const Attributes& attributes = attributes_of(points);
  const auto check_one_each = [&](const auto& values, const char* attribute) {
    if (values && values->size() != size)
      reject("there are ", size, " ", name.many, ", but ", values->size(), " ", attribute);
  };
  check_one_each(attributes.types, "types");
  check_one_each(attributes.radii, "radii");
  check_one_each(attributes.ids, "ids");
  check_one_each(attributes.images, "images");
  if (attributes.owned > size)
    reject("there are ", size, " ", name.many, ", but ", *attributes.owned, " are owned");
  if (const std::int32_t first = attributes.first_number;
      first < 0 || static_cast<std::size_t>(first) > kMaxPoints - size)
    reject("the ", name.many, " are numbered from ", first, ", but that must be from 0 to ",
           kMaxPoints - size);
}

void check_plain(const Points& points) {
  const auto& [types, radii, ids, images, owned, first_number] = attributes_of(points);
  if (!types && !radii && !ids && !images && !owned && first_number == 0) return;
  throw InputError(
      "a Grid keeps coordinates alone; give attributes to Points(grid) when you search it");
}

}  // namespace nearcell
