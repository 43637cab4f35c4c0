// A borrowed view of a set of points.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <ranges>
#include <span>
#include <type_traits>

#include "nearcell/shift.hpp"

namespace nearcell {

class Index;

template <class T>
concept Coordinate = std::same_as<T, float> || std::same_as<T, double>;

namespace detail {

template <class P>
using CoordinateOf = std::remove_cvref_t<decltype(*std::data(std::declval<const P&>()))>;

template <class P>
inline constexpr std::size_t kDimensionOf = sizeof(P) / sizeof(CoordinateOf<P>);

/// A point that is nothing but two or three coordinates, such as std::array or Eigen::Vector3d.
template <class P>
concept PlainPoint =
    Coordinate<CoordinateOf<P>> && !std::ranges::view<P> && std::is_trivially_destructible_v<P> &&
    (sizeof(P) == 2 * sizeof(CoordinateOf<P>) || sizeof(P) == 3 * sizeof(CoordinateOf<P>));

template <class M>
concept EigenMatrix = Coordinate<typename M::Scalar> && requires(const M& m) {
  m.data();
  m.rowStride();
  m.colStride();
  M::RowsAtCompileTime;
};

struct PointsAccess;

/// What a set of points carries besides its coordinates.
struct Attributes {
  std::optional<std::span<const std::int32_t>> types{};
  std::optional<std::span<const double>> radii{};
  std::optional<std::span<const std::int64_t>> ids{};
  std::optional<std::span<const Shift>> images{};
  std::optional<std::size_t> owned{};
  std::int32_t first_number = 0;
};

}  // namespace detail

/// The rows from `begin` up to `end`, counted from 0.
struct RowRange {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// Points in 2-D or 3-D, as float or double, in the caller's own memory. They are never modified,
/// and must stay alive and unchanged while a search runs. Strides are in bytes.
class Points {
 public:
  /// No points, in 3-D.
  Points() = default;

  /// A contiguous range of points, such as std::vector<std::array<double, 3>>.
  template <std::ranges::contiguous_range R>
    requires detail::PlainPoint<std::ranges::range_value_t<R>>
  Points(const R& points) {
    using Point = std::ranges::range_value_t<R>;
    using T = detail::CoordinateOf<Point>;
    const T* first = std::ranges::empty(points) ? nullptr : std::data(*std::ranges::data(points));
    *this = interleaved(first, std::ranges::size(points), detail::kDimensionOf<Point>);
  }

  /// An Eigen matrix, map or block with a point in each row. A type with two or three fixed rows
  /// and any number of columns, such as Eigen::Matrix3Xd, has a point in each column.
  template <detail::EigenMatrix M>
  Points(const M& matrix) {
    constexpr auto kBytes = static_cast<std::ptrdiff_t>(sizeof(typename M::Scalar));
    constexpr int kRows = M::RowsAtCompileTime;
    constexpr int kColumns = M::ColsAtCompileTime;
    constexpr bool kInColumns = (kRows == 2 || kRows == 3) && kColumns != 2 && kColumns != 3;
    *this =
        strided(matrix.data(), static_cast<std::size_t>(kInColumns ? matrix.cols() : matrix.rows()),
                static_cast<std::size_t>(kInColumns ? matrix.rows() : matrix.cols()),
                kBytes * (kInColumns ? matrix.colStride() : matrix.rowStride()),
                kBytes * (kInColumns ? matrix.rowStride() : matrix.colStride()));
  }

  /// x0 y0 z0 x1 y1 z1 ...
  template <Coordinate T>
  static Points interleaved(const T* first, std::size_t size, std::size_t dimension = 3) {
    return strided(first, size, dimension, static_cast<std::ptrdiff_t>(dimension * sizeof(T)));
  }

  /// Coordinate c of point i lies i * point_stride + c * axis_stride bytes after `first`.
  template <Coordinate T>
  static Points strided(const T* first, std::size_t size, std::size_t dimension,
                        std::ptrdiff_t point_stride, std::ptrdiff_t axis_stride = sizeof(T)) {
    const auto axis = [&](std::ptrdiff_t c) -> const void* {
      const bool used = first != nullptr && size > 0 && static_cast<std::size_t>(c) < dimension;
      return used ? reinterpret_cast<const std::byte*>(first) + c * axis_stride : nullptr;
    };
    return {{axis(0), axis(1), axis(2)}, size, dimension, point_stride, std::same_as<T, float>};
  }

  /// One array an axis, in 3-D.
  template <Coordinate T>
  static Points from_axes(const T* x, const T* y, const T* z, std::size_t size,
                          std::ptrdiff_t stride = sizeof(T)) {
    return {{x, y, z}, size, 3, stride, std::same_as<T, float>};
  }

  /// One array an axis, in 2-D.
  template <Coordinate T>
  static Points from_axes(const T* x, const T* y, std::size_t size,
                          std::ptrdiff_t stride = sizeof(T)) {
    return {{x, y, nullptr}, size, 2, stride, std::same_as<T, float>};
  }

  // Each of these returns the same points with one more attribute. Arrays are borrowed, and have
  // an element for each point.

  /// From 0, for Cutoff::by_type.
  [[nodiscard]] Points with_types(std::span<const std::int32_t> types) const {
    return with(&detail::Attributes::types, types);
  }
  /// For the cutoffs that combine radii.
  [[nodiscard]] Points with_radii(std::span<const double> radii) const {
    return with(&detail::Attributes::radii, radii);
  }
  /// Global ids, for half lists by id and for exclusions. A ghost has the id of its original.
  [[nodiscard]] Points with_ids(std::span<const std::int64_t> ids) const {
    return with(&detail::Attributes::ids, ids);
  }
  /// The periodic image that each point is of its original, which tells apart those with one id.
  [[nodiscard]] Points with_images(std::span<const Shift> images) const {
    return with(&detail::Attributes::images, images);
  }
  /// Only the first `count` points get rows. The others are ghosts.
  [[nodiscard]] Points with_owned(std::size_t count) const {
    return with(&detail::Attributes::owned, count);
  }
  /// Entries, exclusions and errors call the first point `first` in place of 0, as Fortran does.
  /// Rows and offsets still count from 0.
  [[nodiscard]] Points numbered_from(std::int32_t first) const {
    return with(&detail::Attributes::first_number, first);
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t dimension() const { return dimension_; }

 private:
  friend class PointReader;
  friend struct detail::PointsAccess;

  Points(const std::array<const void*, 3>& axes, std::size_t size, std::size_t dimension,
         std::ptrdiff_t stride, bool single_precision)
      : axes_(axes),
        size_(size),
        dimension_(dimension),
        stride_(stride),
        single_precision_(single_precision) {}

  template <class Member, class Value>
  [[nodiscard]] Points with(Member detail::Attributes::* member, const Value& value) const {
    Points points = *this;
    points.attributes_.*member = value;
    return points;
  }

  std::array<const void*, 3> axes_{};
  std::size_t size_ = 0;
  std::size_t dimension_ = 3;
  std::ptrdiff_t stride_ = 0;
  bool single_precision_ = false;
  detail::Attributes attributes_;
  const Index* index_ = nullptr;  // Where they come from a Grid.
};

}  // namespace nearcell
