// The SIMD kernels, as one table of plain functions per instruction set.
//
// Kernels have no tail loops. Every array they touch must have room for kPadding elements past its
// end, and a kernel may overwrite that room.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace nearcell::kernels {

/// The widest vector of any target, in 32-bit lanes.
inline constexpr std::size_t kPadding = 16;

using Vec3 = std::array<double, 3>;
using Mat3 = std::array<Vec3, 3>;

template <class T>
struct Bounds {
  std::array<T, 3> low;
  std::array<T, 3> high;
};

/// Points in double precision, one array an axis.
template <class T>
struct Columns {
  std::array<T*, 3> axis;
  std::size_t size;
};

/// What it takes to move a point into the home cell of a lattice.
struct Wrapping {
  Mat3 dual;       ///< Row k gives the fractional coordinate along reduced vector k.
  Mat3 to_caller;  ///< Row k is reduced vector k in the caller's basis.
  Mat3 vectors;    ///< The caller's lattice vectors.
};

/// A uniform grid. On each axis, a point lies in cell
///   (floor(floor((p - origin) * scale) * coarsening) - first) + bias
/// or in the nearest cell that the grid has. `first` may be so large that it would swallow the
/// bias.
struct UniformGrid {
  Vec3 origin;
  Vec3 scale;
  Vec3 coarsening;
  Vec3 first;
  double bias;
  std::array<int, 3> bits;  ///< The axis has 2^bits cells.
};

/// Tagged points in single precision, within the cube [-1, 1]^3. Kernels that write a cloud fill
/// its padding with far-away points, and those that read one rely on that.
struct Cloud {
  std::array<float*, 3> axis;
  std::uint32_t* tag;
  std::size_t size;
  /// If not null, each point's own squared reach, which `narrow` uses in place of the region's.
  float* squared_reach = nullptr;

  [[nodiscard]] Cloud slice(std::size_t first, std::size_t count) const {
    assert(first + count <= size);
    return {{axis[0] + first, axis[1] + first, axis[2] + first},
            tag + first,
            count,
            squared_reach != nullptr ? squared_reach + first : nullptr};
  }
};

/// Where the padding of a cloud lies: far outside any reach, yet finite when squared.
inline constexpr float kFarAway = 1e15F;
/// The tag of padding. Real tags are smaller, so that tags can be compared as signed numbers.
inline constexpr std::uint32_t kNoTag = 0x7fffffff;

[[nodiscard]] inline bool is_padded(const Cloud& cloud) {
  return cloud.axis[0][cloud.size] >= kFarAway / 2 &&
         cloud.tag[cloud.size + kPadding - 1] == kNoTag;
}

/// Whether the padding repeats one of the points.
[[nodiscard]] inline bool is_padded(const Columns<double>& points) {
  const double* x = points.axis[0];
  const double last = x[points.size + kPadding - 1];
  return std::isnan(last) || std::find(x, x + points.size, last) != x + points.size;
}

inline void pad(const Cloud& cloud) {
  for (float* values : cloud.axis) std::fill_n(values + cloud.size, kPadding, kFarAway);
  std::fill_n(cloud.tag + cloud.size, kPadding, kNoTag);
  if (cloud.squared_reach != nullptr) std::fill_n(cloud.squared_reach + cloud.size, kPadding, 0);
}

/// Point i gets the tag (numbers[i] << shift) | low_bits, or without numbers, i + low_bits.
struct Tagging {
  const std::uint32_t* numbers;
  unsigned shift;
  std::uint32_t low_bits;
};

/// The points within `reach` of a box.
struct Region {
  Bounds<float> box;
  float reach;
};

/// The squared cutoff of each pair of a block, where they differ. The test subtracts it.
struct CutoffTerms {
  enum class Form {
    kNone,
    kOfQuery,  ///< of_query^2
    kSum,      ///< (of_query + of_candidate)^2, with of_candidate^2 already taken off the norms
    kMax,      ///< The greater of of_query^2 and of_candidate, which is a square already
    kByType,   ///< Already taken off the norms that each query has for itself
  };

  Form form = Form::kNone;
  const float* of_query = nullptr;
  const float* of_candidate = nullptr;
  const float* const* norms_of_query = nullptr;
  /// For the last three forms: what stretches each candidate's own band to that of the test.
  const float* weights = nullptr;
};

/// Half the width of a candidate's band: linear * reach + quadratic * reach^2 + constant.
struct BandByReach {
  float constant;
  float linear;
  float quadratic;
};

/// A block of queries against its candidates, once `center` has moved those to `origin`.
struct DistanceTest {
  Cloud queries;
  Cloud candidates;
  const float* norms;  ///< The candidates' squared lengths.
  std::array<float, 3> origin;
  float inner;  ///< A computed squared distance under this is surely a hit.
  float band;   ///< One more than this above `inner` is surely a miss.
  CutoffTerms limits{};
};

/// One bit for each row and column. Bits past the last column are zero.
struct BitMatrix {
  std::uint64_t* words;
  std::size_t rows;
  std::size_t columns;

  [[nodiscard]] std::size_t words_per_row() const { return (columns + 63) / 64; }
  [[nodiscard]] std::uint64_t* row(std::size_t r) const {
    assert(r < rows);
    return words + r * words_per_row();
  }

  [[nodiscard]] bool test(std::size_t r, std::size_t column) const {
    return (row(r)[column / 64] & bit(column)) != 0;
  }

  void clear(std::size_t r, std::size_t column) const { row(r)[column / 64] &= ~bit(column); }

  void clear_before(std::size_t r, std::size_t column) const {
    std::fill_n(row(r), column / 64, 0);
    row(r)[column / 64] &= 0 - bit(column);
  }

  static std::uint64_t bit(std::size_t column) { return std::uint64_t{1} << (column % 64); }
};

/// The entries of one row, or of kQueryLanes rows that are interleaved, in the caller's own
/// coordinates.
struct RowEntries {
  Columns<double> from;  ///< One for each row.
  Columns<double> to;
  std::array<std::int32_t*, 3> shifts;  ///< Null if all are zero.
};

/// Candidates that many rows draw their entries from, in the caller's own coordinates. Each is one
/// short vector, so picking it out takes a load, and not one for each axis.
struct Sites {
  struct alignas(32) Position {
    Vec3 axes;
    std::uint64_t number;  ///< What Measures::indices gets.
  };
  struct alignas(16) Image {
    std::array<std::int32_t, 3> shift;  ///< As seen from a point in the home cell.
    std::uint32_t number;
  };

  const Position* positions;  ///< Null where only shifts are measured.
  const Image* images;        ///< Null if all shifts are zero. Then there must be positions.
  /// If not null, each shift times the lattice. It serves rows without periods, unless shifts are
  /// written.
  const Position* moved;
};

/// The entries of one row, among some sites.
struct RowOfSites {
  Vec3 from;
  std::array<std::int32_t, 3> periods;  ///< Added to each site's shift, modulo 2^32.
  std::span<const std::uint32_t> sites;
  std::size_t first;  ///< Where its entries start in the outputs.
  std::size_t ahead;  ///< A hint: this many entries on, modulo 2^64, is what is written soon.
};

/// Where to write what is known of entries. Null ones are skipped.
struct Measures {
  std::int32_t* indices = nullptr;  ///< Only from sites.
  std::int32_t* shifts = nullptr;
  double* squared_distances = nullptr;
  void* distances = nullptr;
  void* vectors = nullptr;
  std::size_t width = 3;  ///< Of a shift and of a vector: 2 or 3.
  bool float32 = false;   ///< Whether distances and vectors are floats, and not doubles.
};

/// The most queries that a nearest search serves at once, and how many candidates it merges at a
/// time.
inline constexpr std::size_t kQueryLanes = 16;
inline constexpr std::size_t kMergeStep = 16;

/// The nearest candidates so far, for each query of a block. A key is the bits of a squared
/// distance, with a candidate's slot in its cloud in place of the lowest.
struct TopK {
  Cloud queries;         ///< The padding repeats one of them.
  std::int32_t* keys;    ///< `capacity` rows of kQueryLanes. Each column ascends.
  std::size_t capacity;  ///< A multiple of kMergeStep.
  std::size_t wanted;
  std::int32_t slot_mask;
  /// For each query, the least so far of: its last wanted distance, times `stretch`, plus `margin`.
  float* reach;
  float stretch;
  float margin;
};

/// For each point: how far it has moved, apart from a jump of three whole numbers of periods.
struct Motion {
  double* squared_distances;
  std::int32_t* jumps;
};

/// The largest magnitudes met. The first two bound the rounding error of a Motion.
struct MotionBounds {
  double coordinate;
  double periods;
  double squared_distance = 0;
};

inline constexpr std::size_t kRowsAhead = 20;

/// Starts to load the cache line `bytes` past `base`, which need not be a valid address.
inline void prefetch(const void* base, std::uintptr_t bytes = 0) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave its array.
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(base) + bytes));
  // Without this, GCC deletes a loop or a function that only prefetches.
  asm volatile("");
}

struct Kernels {
  std::string_view name;

  // Building the index. The padding of `points` must repeat one of them. These round alike on
  // every target, so the Morton order does not depend on the CPU.

  /// Whether every coordinate is a number of magnitude at most `limit`.
  bool (*in_range)(const Columns<double>& points, double limit);
  /// Moves points into the home cell and writes how many of the caller's vectors were taken off
  /// each. Returns the most periods taken off along each reduced vector.
  Vec3 (*wrap)(const Wrapping& wrapping, const Columns<double>& points,
               const Columns<double>& periods);
  Bounds<double> (*bounds)(const Columns<double>& points);
  /// Numbers each point's grid cell, with x in the lowest bits and z in the highest.
  void (*number_cells)(const UniformGrid& grid, const Columns<double>& points, std::int32_t* cells);

  // Narrowing a tile. All of these keep the order of the points.

  /// Appends to `out` those of (point + offset) * scale that lie in `region`.
  void (*gather)(const Columns<const double>& points, const Tagging& tagging, const Vec3& offset,
                 double scale, const Region& region, Cloud& out);
  /// Copies the points that lie in `region` to `out`, which may be `in` or start before it.
  void (*narrow)(const Cloud& in, const Region& region, Cloud& out);
  /// Drops the points that are farther than `reach` from all of `queries` along any of three
  /// directions, none of which may be longer than 1.
  void (*narrow_along)(const Mat3& directions, const Cloud& queries, float reach, Cloud& points);
  /// Gives each of up to 2^14 points a key that rises with its coordinate, which lies from `low` to
  /// `high`. Returns a plane that has exactly `count` keys at or below it, also among ties.
  float (*select_plane)(const float* coordinates, std::size_t size, float low, float high,
                        std::size_t count, float* keys);
  /// Moves the points whose key is above `plane` from `lower` to `upper`, and bounds both parts.
  /// The keys may be one of the axes.
  void (*partition)(Cloud& lower, const float* keys, float plane, Cloud& upper,
                    Bounds<float>& lower_box, Bounds<float>& upper_box);
  std::uint32_t (*least_tag)(const Cloud& cloud);
  /// For each of `tags`, its position among the ascending tags of `cloud`. `scratch` needs one
  /// element for each kPadding points.
  void (*locate)(const Cloud& cloud, std::span<const std::uint32_t> tags, std::uint32_t* scratch,
                 std::uint32_t* positions);

  // Radius search on a block of at most 64 queries.

  /// Subtracts `origin` from the points and writes their squared lengths.
  void (*center)(const Cloud& cloud, const std::array<float, 3>& origin, float* norms);
  /// Sets the bits of the sure hits, and returns a bit for each query that may have a candidate
  /// inside the band. Given `first`, the words of row q before column first[q] are left undefined.
  std::uint64_t (*mark_hits)(const DistanceTest& test, const std::uint32_t* first,
                             const BitMatrix& hits);
  /// Lists the candidates inside the band of one query, and returns their number.
  std::size_t (*list_borderline)(const DistanceTest& test, std::size_t query,
                                 std::uint32_t* columns);
  /// Counts the bits of each row, and returns the total.
  std::size_t (*count_hits)(const BitMatrix& hits, std::uint32_t* counts);
  /// Writes values[column] for each set bit, row after row.
  void (*expand_hits)(const BitMatrix& hits, const std::uint32_t* counts,
                      const std::uint32_t* values, std::uint32_t* out);

  /// As expand_hits, with each row in a span of exactly its size, which needs no padding. `slots`
  /// goes on for kRowsAhead more rows, as a hint of what will be written next. `scratch` needs
  /// kPadding elements, and two for each column.
  void (*scatter_hits)(const BitMatrix& hits, const std::uint32_t* values,
                       const std::span<std::uint32_t>* slots, std::uint32_t* scratch);

  /// Writes the positions of the values that are not `usual`, and returns their number.
  std::size_t (*list_unusual)(std::span<const std::uint32_t> values, std::uint32_t usual,
                              std::uint32_t* positions);

  /// For up to 16 rows: writes values[column] and the column's bits for each column that has any,
  /// and returns their number.
  std::size_t (*list_columns)(const BitMatrix& hits, const std::uint32_t* values,
                              std::uint32_t* listed, std::uint32_t* masks);

  // Rules.

  /// The least and the greatest of some values, or NaN if any is that. They need no padding.
  std::array<double, 2> (*range_of)(std::span<const double> values);
  /// A bit for each type that occurs, with the last for all that are not from 0 to 30. They need no
  /// padding.
  std::uint32_t (*types_among)(std::span<const std::int32_t> types);

  /// For a test with `inner` 0 and `band` 1: adds to each norm half the candidate's band, and
  /// writes its weight. `squared_reach` is for a cloud whose points have none of their own.
  void (*fit_bands)(const Cloud& cloud, float squared_reach, const BandByReach& band, float* norms,
                    float* weights);
  /// out[i] = values[i] - by_type[types[i]]. The padding of `types` must be valid too.
  void (*subtract_by_type)(const float* values, std::span<const std::int32_t> types,
                           std::span<const float> by_type, float* out);
  /// From `first_column` on, clears the hits that belong to the other of two different ids. Returns
  /// whether a row may meet its own id. `column_ids` is read from the kPadding that it starts in.
  bool (*assign_by_id)(const BitMatrix& hits, std::size_t first_column, const std::int64_t* row_ids,
                       const std::int64_t* column_ids);
  /// Compares `now`, whose padding must repeat one of them, with `before` times `strain`.
  MotionBounds (*measure_motion)(const Mat3& strain, const Wrapping& wrapping,
                                 const Columns<const double>& before, const Columns<double>& now,
                                 const Motion& out);

  /// Rounds the points times `scale` to integers of so many bytes, 4 or 8, modulo their size.
  /// Writes four
  /// for each point, the last of which counts from `first`. `out` needs no padding.
  void (*to_fixed_point)(const Columns<double>& points, double scale, std::uint32_t first,
                         std::size_t bytes, void* out);

  // Nearest search.

  /// Merges the candidates from `first` up to `last`, both multiples of kMergeStep, into a
  /// top k that holds those before them. Returns the greatest reach.
  float (*merge_top_k)(const TopK& list, const Cloud& candidates, std::size_t first,
                       std::size_t last);
  /// Whether any query's reach touches the box.
  bool (*any_reaches)(const TopK& list, const Bounds<float>& box);
  /// Appends to `out` the points that lie in `region`, but not within `inner` of its box. `in`
  /// needs no far-away padding, and a negative `inner` leaves nothing out.
  void (*sieve)(const Cloud& in, const Region& region, float inner, Cloud& out);
  /// Lists the positions of the points that lie in `region`, and returns their number.
  std::size_t (*list_near)(const Cloud& cloud, const Region& region, std::uint32_t* slots);
  /// For each of some distinct keys that are not negative, how many are less. Quadratic.
  void (*rank)(std::span<const std::int32_t> keys, std::int32_t* ranks);

  // In double precision.

  /// Lists the points whose squared distance from a box is at most `limit`, numbered from `first`,
  /// and returns how many. Writes every point's squared distance to `squared`, unless that is null.
  std::size_t (*list_points)(const Columns<const double>& points, const Bounds<double>& box,
                             double limit, std::uint32_t first, std::uint32_t* numbers,
                             double* squared);
  /// For each of kQueryLanes interleaved lists of `length`, how many lead it in rising order.
  void (*count_rising)(const double* values, std::size_t length, double* counts);
  /// Sorts the first `kept` of kQueryLanes interleaved lists into their places, by value and then
  /// by tag. It is quick if they are nearly in order.
  void (*sort_lanes)(double* values, std::int64_t* tags, std::size_t length, std::size_t kept);
  /// Some value that at least `count`, up to kPadding, of the values do not exceed. It is seldom
  /// much more than the least such. There must be at least kPadding values.
  double (*bound_least)(std::span<const double> values, std::size_t count);
  /// Applies the distance formula, which gives the same bits on every target. Needs no padding.
  void (*measure)(const RowEntries& row, const Mat3& lattice, const Measures& out);
  /// Writes Sites::moved.
  void (*move_sites)(std::span<const Sites::Image> images, const Mat3& lattice,
                     Sites::Position* moved);
  /// As `measure`, for rows of sites, of which it writes nothing past the end. With `float32` it
  /// returns the greatest squared distance.
  double (*measure_sites)(const Sites& sites, std::span<const RowOfSites> rows, const Mat3& lattice,
                          const Measures& out);
};

/// The tables that this CPU can run, best first.
std::span<const Kernels* const> usable_kernels();

}  // namespace nearcell::kernels
