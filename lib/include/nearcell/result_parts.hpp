// What the result classes are made of.
#pragma once

#include <array>
#include <cassert>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

namespace nearcell::detail {

/// Only the library fills a result.
struct ResultAccess;

/// A view of memory that the result owns, and reuses when it is filled again. A result can be
/// moved, and is then empty.
template <class View>
class Result {
 public:
  Result() = default;
  Result(Result&& other) noexcept { *this = std::move(other); }
  Result& operator=(Result&& other) noexcept {
    view_ = std::exchange(other.view_, {});
    storage_ = std::move(other.storage_);
    return *this;
  }

  friend const View& view_of(const Result& result) { return result.view_; }

 protected:
  View view_;

 private:
  friend struct ResultAccess;

  std::shared_ptr<void> storage_;  // Of a type that only the library knows.
};

/// Consecutive rows of a list in flat arrays, one for each field of an entry.
struct FlatView {
  enum Field : std::uint8_t { kIndices, kShifts, kDistances, kVectors, kFields };
  static constexpr std::int64_t kNoRows = 0;

  std::size_t rows = 0;
  std::size_t first_row = 0;
  std::size_t dimension = 3;
  std::size_t k = 0;  ///< The length of every row, or 0 if `offsets` gives them.
  const std::int64_t* offsets = &kNoRows;
  bool float32 = false;
  std::array<std::size_t, kFields> entry_bytes{};  ///< 0 for a field that the list lacks.
  std::array<std::byte*, kFields> arrays{};

  [[nodiscard]] std::size_t start(std::size_t row) const {
    assert(row <= rows);
    return k > 0 ? row * k : static_cast<std::size_t>(offsets[row]);
  }
  [[nodiscard]] std::size_t entries() const { return start(rows); }

  template <class T>
  [[nodiscard]] T* at(Field field, std::size_t entry) const {
    return reinterpret_cast<T*>(arrays[field] + entry * entry_bytes[field]);
  }

  /// Empty if the list lacks the field, or has it in the other precision.
  template <class T>
  [[nodiscard]] std::span<const T> all(Field field) const {
    const bool is_other = std::floating_point<T> && std::same_as<T, float> != float32;
    assert(!is_other || entry_bytes[field] == 0);
    return {at<T>(field, 0), is_other ? 0 : entries() * entry_bytes[field] / sizeof(T)};
  }
};

/// What CsrList and NearestList share.
class FlatList : public Result<FlatView> {
 public:
  [[nodiscard]] std::size_t size() const { return view_.rows; }
  [[nodiscard]] std::size_t dimension() const { return view_.dimension; }
  /// Where a search gave only some rows, the one that is row 0 here.
  [[nodiscard]] std::size_t first_row() const { return view_.first_row; }

  /// The neighbours of point i.
  [[nodiscard]] std::span<const std::int32_t> operator[](std::size_t i) const {
    const std::size_t first = view_.start(i);
    return {reinterpret_cast<const std::int32_t*>(view_.arrays[FlatView::kIndices]) + first,
            view_.start(i + 1) - first};
  }

  [[nodiscard]] std::span<const std::int32_t> indices() const {
    return view_.all<std::int32_t>(FlatView::kIndices);
  }

  // Empty unless asked for. Shifts and vectors have dimension() numbers an entry. With the option
  // float32, Real must be float.
  [[nodiscard]] std::span<const std::int32_t> shifts() const {
    return view_.all<std::int32_t>(FlatView::kShifts);
  }
  template <std::floating_point Real = double>
  [[nodiscard]] std::span<const Real> distances() const {
    return view_.all<Real>(FlatView::kDistances);
  }
  template <std::floating_point Real = double>
  [[nodiscard]] std::span<const Real> vectors() const {
    return view_.all<Real>(FlatView::kVectors);
  }
};

}  // namespace nearcell::detail
