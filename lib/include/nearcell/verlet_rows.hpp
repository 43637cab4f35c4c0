// A list with a skin, for a host that keeps its own force loop.
#pragma once

#include <cassert>
#include <cstdint>
#include <memory>
#include <ranges>
#include <span>

#include "nearcell/cutoff.hpp"
#include "nearcell/options.hpp"
#include "nearcell/settings.hpp"
#include "nearcell/vector.hpp"

namespace nearcell {

struct RowOptions {
  /// Pads each row to a multiple of this many entries, with the padding site. At most 1024.
  std::size_t pad_to = 1;
  /// Whether each rebuild gives previous() and reversed().
  bool history = false;
};

/// Rows whose entries are *sites*: the points, then their periodic copies, and last one padding
/// site that is beyond every cutoff. So the separation of an entry s in row i is
/// positions()[s] - positions()[i], with no shift to decode.
///
/// Like a VerletList, it holds every entry within the cutoff, and others that the loop must skip.
/// Its arrays last until the next rebuild. Use one from one thread at a time.
///
/// After an error it has no rows and no sites, and the next update rebuilds it.
class VerletRows {
 public:
  /// The options' cell applies to the steps that give none. They cannot have queries, rows, shifts,
  /// distances, vectors, float32 or skip_invalid.
  VerletRows(const Cutoff& cutoff, double skin, const SearchOptions& options = {},
             const RowOptions& row_options = {}, const Settings& settings = {});
  VerletRows(VerletRows&& other) noexcept;
  VerletRows& operator=(VerletRows&& other) noexcept;
  ~VerletRows();

  /// Rebuilds if need be, and refreshes the positions. Returns whether it rebuilt.
  bool update(const Points& points, const Space& space = {});

  // The two halves of update(), for ranks that must decide together.

  /// If not, the positions are up to date. If so, they are of no use until rebuild().
  [[nodiscard]] bool needs_rebuild(const Points& points, const Space& space = {});
  void rebuild(const Points& points, const Space& space = {});

  /// The first build counts too.
  [[nodiscard]] std::uint64_t rebuilds() const;

  /// The number of rows: one for each owned point.
  [[nodiscard]] std::size_t size() const { return view_.offsets.size() - 1; }
  /// Row i is the entries from offsets()[i] up to offsets()[i + 1].
  [[nodiscard]] std::span<const std::int64_t> offsets() const { return view_.offsets; }
  /// The site of each entry. Sites are numbered from the same number as the points.
  [[nodiscard]] std::span<const std::int32_t> indices() const { return view_.indices; }
  [[nodiscard]] std::span<const std::int32_t> operator[](std::size_t i) const {
    assert(i < size());
    return {indices().begin() + offsets()[i], indices().begin() + offsets()[i + 1]};
  }

  [[nodiscard]] std::size_t sites() const { return view_.positions.size(); }
  /// Of each site. A point is wrapped into the cell at a rebuild, and then moves without jumps. The
  /// third component is zero in 2-D.
  [[nodiscard]] std::span<const Vector<double>> positions() const { return view_.positions; }
  /// The point that each site stands for. The padding site names the first point.
  [[nodiscard]] std::span<const std::int32_t> site_points() const { return view_.site_points; }

  // A field has `width` elements for each site.

  /// Gives each site after the points the value of its point.
  template <std::ranges::contiguous_range R>
    requires std::is_trivially_copyable_v<std::ranges::range_value_t<R>>
  void extend(R&& field, std::size_t width = 1) {
    check_field(std::ranges::size(field), width);
    extend_bytes(std::ranges::data(field), width * sizeof(std::ranges::range_value_t<R>));
  }

  /// Adds the value of each copy to that of its point, in the order of the sites. An element is a
  /// double, a float, or an array or Vector of those.
  template <std::ranges::contiguous_range R>
  void fold(R&& field, std::size_t width = 1) {
    check_field(std::ranges::size(field), width);
    using Element = std::ranges::range_value_t<R>;
    if constexpr (Coordinate<Element>) {
      fold_reals(std::ranges::data(field), width);
    } else {
      static_assert(std::is_trivially_destructible_v<Element> && !std::ranges::view<Element>,
                    "an element must hold its numbers itself");
      fold_reals(reinterpret_cast<detail::CoordinateOf<Element>*>(std::ranges::data(field)),
                 width * detail::kDimensionOf<Element>);
    }
  }

  // For each entry, as of the last rebuild. Both are empty without the option `history`.

  /// The entry that the same pair had before that rebuild, or -1. Points are matched by id, or by
  /// index if they have none, and the images of a pair by their separation.
  [[nodiscard]] std::span<const std::int64_t> previous() const { return view_.previous; }
  /// Whether that entry was in the row of the pair's other end.
  [[nodiscard]] std::span<const bool> reversed() const { return view_.reversed; }

 private:
  class State;

  static constexpr std::int64_t kNoRows = 0;

  /// Held here so that a host's inner loop makes no calls.
  struct View {
    std::span<const std::int64_t> offsets{&kNoRows, 1};
    std::span<const std::int32_t> indices{};
    std::span<const Vector<double>> positions{};
    std::span<const std::int32_t> site_points{};
    std::span<const std::int64_t> previous{};
    std::span<const bool> reversed{};
  };

  template <class Call>
  auto step(const Points& points, const Space& space, const Call& call);

  void check_field(std::size_t size, std::size_t width) const;
  void extend_bytes(void* field, std::size_t bytes_per_site);
  void fold_reals(double* field, std::size_t width);
  void fold_reals(float* field, std::size_t width);

  std::unique_ptr<State> state_;
  View view_;
};

}  // namespace nearcell
