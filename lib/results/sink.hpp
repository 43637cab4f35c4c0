// Where a search sends its rows. Storing, counting and summing differ only in their sink, which
// sees nothing of the search but what is in this file.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "geometry/pair_evaluator.hpp"
#include "nearcell/options.hpp"
#include "nearcell/result_parts.hpp"
#include "parallel/team.hpp"
#include "results/row_order.hpp"

namespace nearcell {

/// Within a search, rows and points count from 0, whatever the caller calls them.
struct ListShape {
  std::size_t rows;
  std::size_t dimension;
  std::size_t first_row = 0;       ///< The caller's number for row 0.
  std::uint32_t first_number = 0;  ///< And for point 0.
  bool is_periodic = false;
};

/// What a sink asks of a search, and what its result will take.
struct Requirements {
  bool indices = true;
  bool images = false;
  bool order = true;  ///< Whether the order within a row matters.
  double bytes_per_row = 0;
  double bytes_per_entry = 0;
  /// If not 0: each so many rows of a call should be close together, and few calls should have a
  /// number of rows that it does not divide. A power of two, up to 16.
  std::size_t rows_per_group = 0;
  bool sites = false;      ///< For a sink that measures entries, now or later.
  bool evaluator = false;  ///< For one that does so now. It needs the sites.
};

struct SinkContext {
  ListShape shape;
  PairGeometry geometry;
  bool has_separate_queries = true;
  RowOrder order{};
};

/// The candidates of a whole tile. They last until its last rows have been taken.
struct TileSites : SiteList {
  const PairEvaluator* evaluator = nullptr;
  TileSites* kept = nullptr;  ///< For the one sink that may keep a copy.
};

/// A few finished rows, as bits over the candidates that they share. A row's entries are the
/// candidates of its set bits, in order. The arrays are padded for kernels, and last only for the
/// call.
struct Hits {
  static constexpr std::size_t kMaxRows = 64;

  kernels::BitMatrix bits;
  std::size_t total;

  // For each row.
  const std::uint32_t* rows;
  const std::uint32_t* counts;

  // For each column, if the sink requires them.
  const std::uint32_t* indices;
  const std::uint32_t* images;
  const std::uint32_t* sites =
      nullptr;  ///< Positions in `tile`, which may be null if there are no columns.

  TileSites* tile = nullptr;
};

/// For radius and box searches. As it stands it keeps nothing, which serves to count entries.
class Sink {
 public:
  virtual ~Sink() = default;

  [[nodiscard]] virtual Requirements requirements(const ListShape&) const {
    return {.indices = false, .order = false};
  }

  /// Called once the search is known to be within its limits. The context lasts until finish().
  virtual void begin(const SinkContext&, Team&) {}

  /// Called from many workers at once, in any order. Each row arrives exactly once.
  virtual void take(const Hits&, Worker&) {}

  /// Called with the number of entries, unless the search failed.
  virtual void finish(std::uint64_t /*entries*/, Team&) {}
};

/// The entries of a nearest row, in arrays that hold others too. It lasts only for the call.
struct NearestRow {
  std::uint32_t row;
  std::span<const std::uint32_t> slots{};  ///< Where its entries are in the arrays, nearest first.
  std::uint32_t* indices = nullptr;        ///< A sink may overwrite those of the row.
  const double* squared_distances = nullptr;
  const double* distances = nullptr;
  const Vec3* vectors = nullptr;          ///< If the options ask for them.
  std::array<std::int32_t*, 3> shifts{};  ///< Null if all are zero.

  [[nodiscard]] Shift shift(std::uint32_t slot) const {
    if (shifts[0] == nullptr) return {};
    return {shifts[0][slot], shifts[1][slot], shifts[2][slot]};
  }

  /// By index, then by shift.
  [[nodiscard]] bool comes_before(std::uint32_t a, std::uint32_t b) const {
    return indices[a] != indices[b] ? indices[a] < indices[b] : shift(a) < shift(b);
  }
};

/// As Sink, for a nearest search, and a row at a time.
class NearestSink {
 public:
  virtual ~NearestSink() = default;

  [[nodiscard]] virtual Requirements requirements(const ListShape&) const { return {}; }
  virtual void begin(const ListShape&, Team&) {}
  /// A hint that this row is being searched.
  virtual void expect(std::uint32_t /*row*/) const {}
  virtual void take(const NearestRow& row, Worker& worker) = 0;
  virtual void finish() {}
};

struct detail::ResultAccess {
  template <class View>
  static View& view(Result<View>& result) {
    return result.view_;
  }

  template <class Storage, class View>
  static Storage& storage(Result<View>& result) {
    return *static_cast<Storage*>(result.storage_.get());
  }

  /// Empties a result, which stays empty until its sink sets its view. Returns its memory.
  template <class Storage, class View>
  static Storage& open(Result<View>& result) {
    result.view_ = {};
    if (!result.storage_) result.storage_ = std::make_shared<Storage>();
    return storage<Storage>(result);
  }
};
using detail::ResultAccess;

}  // namespace nearcell
