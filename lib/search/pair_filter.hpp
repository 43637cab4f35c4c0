// The rules that drop pairs for who they are and not for how far apart: exclusions, and pairs that
// belong to another rank. Both clear bits of a block's hits.
#pragma once

#include <cstdint>
#include <limits>
#include <mutex>
#include <span>
#include <vector>

#include "search/id_table.hpp"
#include "search/partner_table.hpp"
#include "search/sink.hpp"
#include "search/tile.hpp"

namespace nearcell {

/// Exactly one of a vector and its opposite does.
bool points_forward(const Vec3& v);

/// A point and one of its own ghosts, which only the direction between them tells from the ghost on
/// the other side.
struct MirrorPair {
  std::uint32_t row;
  std::uint32_t index;
  std::uint32_t image;
  bool is_kept;
};

class PairFilter {
 public:
  /// Throws InputError if the points lack the ids that this needs, or an exclusion names no point.
  /// `queries` is null if there are no separate ones.
  static void check(const Exclusions& exclusions, bool by_id, const Points& points,
                    const Points* queries);

  void reset(const Scene& scene, const Exclusions& exclusions, bool by_id, bool inclusive,
             Team& team);

  [[nodiscard]] bool is_active() const { return partners_ != nullptr || shares_ghosts_; }

  /// Whether a half list needs the candidates that come before a row's own point too.
  [[nodiscard]] bool compares_images() const { return partners_ != nullptr; }

  /// A hint that these rows are about to be filtered.
  void expect(std::span<const std::uint32_t> rows) const;

  /// `hits` must have its indices. `candidates` are its columns.
  void apply(const Hits& hits, const Tile& tile, const Cloud& candidates, Worker& worker);

  /// After a search: the least by which an excluded image is nearer than another that was kept.
  [[nodiscard]] double exclusion_margin() const;
  /// After a search: those within the cutoff, in no order. Only a very thin cell has any.
  [[nodiscard]] std::span<const MirrorPair> mirror_pairs() const { return mirror_pairs_; }

 private:
  struct Margin {
    double least = std::numeric_limits<double>::infinity();
  };
  struct Rival;
  struct Block;

  void share_ghosts(const Block& block);
  void share_own_images(const Block& block, std::size_t r, std::size_t first_ghost);
  void exclude(const Block& block);
  template <class Use>
  void for_each_point_called(std::int64_t key, const Use& use) const;
  void drop_nearest(const Block& block, std::size_t r, std::int64_t key);
  [[nodiscard]] std::span<Rival> measure(const Block& block, std::size_t r,
                                         std::span<const std::uint32_t> columns) const;

  const Scene* scene_ = nullptr;
  const PartnerTable* partners_ = nullptr;
  bool shares_ghosts_ = false;
  bool inclusive_ = false;
  IdTable ids_;
  PerWorker<Margin> margins_;
  std::mutex mirror_mutex_;
  std::vector<MirrorPair> mirror_pairs_;
};

}  // namespace nearcell
