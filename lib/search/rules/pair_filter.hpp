// The rules that drop pairs for who they are and not for how far apart: exclusions, and pairs that
// belong to another rank. Both clear bits of a block's hits.
#pragma once

#include <cstdint>
#include <limits>

#include <span>
#include <vector>

#include "results/sink.hpp"
#include "search/radius/tile.hpp"
#include "search/rules/id_table.hpp"
#include "search/rules/partner_table.hpp"

namespace nearcell {

/// A point and one of its own ghosts, where motion or wrapping may make a search keep the ghost on
/// the other side instead.
struct MirrorPair {
  std::uint32_t row;
  std::uint32_t index;
  std::uint32_t image;
  bool is_kept;

  /// Whether a search of `points` would now decide otherwise.
  [[nodiscard]] bool has_turned(const Points& points, const PairGeometry& geometry,
                                Arena& scratch) const;
};

class PairFilter {
 public:
  /// Throws InputError if the points lack the ids that this needs, or an exclusion names no point.
  static void check(const Points& points, const SearchOptions& options);

  /// Both must last as long as the search.
  void reset(const RadiusContext& context, const PairGeometry& geometry, Team& team);

  [[nodiscard]] bool is_active() const { return partners_ != nullptr || assigns_ghost_pairs_; }

  /// Whether a half list needs the candidates that come before a row's own point too.
  [[nodiscard]] bool compares_images() const { return partners_ != nullptr; }

  /// A hint that these rows are about to be filtered.
  void expect(std::span<const std::uint32_t> rows) const;

  /// `hits` must have its indices. `candidates` are its columns.
  void apply(const Hits& hits, const Tile& tile, const Cloud& candidates, Worker& worker);

  /// After a search: the least by which an excluded image is nearer than another that was kept.
  [[nodiscard]] double exclusion_margin() const;
  /// After a search: those within the cutoff, in no order. Only a very thin cell has any.
  void list_mirror_pairs(std::vector<MirrorPair>& pairs) const;
  [[nodiscard]] bool has_mirror_pairs() const {
    bool any = false;
    mirror_pairs_.for_each([&](const auto& some) { any |= assigns_ghost_pairs_ && !some.empty(); });
    return any;
  }

 private:
  struct Margin {
    double least = std::numeric_limits<double>::infinity();
  };
  struct Rival;
  struct Marked;

  void assign_ghost_pairs(const Marked& block);
  void assign_mirror_pairs(const Marked& block, std::size_t r, std::size_t first_ghost);
  void exclude(const Marked& block);
  template <class Use>
  void for_each_point_called(std::int64_t key, const Use& use) const;
  void drop_nearest(const Marked& block, std::size_t r, std::int64_t key);
  [[nodiscard]] std::span<Rival> measure(const Marked& block, std::size_t r,
                                         std::span<const std::uint32_t> columns) const;

  const RadiusContext* context_ = nullptr;
  const PairGeometry* geometry_ = nullptr;
  const PartnerTable* partners_ = nullptr;
  bool assigns_ghost_pairs_ = false;

  IdTable ids_;
  PerWorker<Margin> margins_;
  PerWorker<std::vector<MirrorPair>> mirror_pairs_;
};

}  // namespace nearcell
