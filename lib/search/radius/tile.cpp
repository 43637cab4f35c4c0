#include "search/radius/tile.hpp"

#include <algorithm>

#include "base/limits.hpp"

#include "base/process_memory.hpp"
#include "index/traversal.hpp"

namespace nearcell {

namespace {

// About what a tile and its narrowing take.
constexpr std::size_t kBytesPerCandidate = 64;
constexpr std::uint32_t kNoImage = ~0U;

/// Calls use(k, wrapped point) for each of `indices`.
template <class Use>
void for_each_wrapped(const Index& index, std::span<const std::uint32_t> indices, const Use& use) {
  LoadedPoints loaded;
  for (std::size_t first = 0; first < indices.size(); first += LoadedPoints::kCapacity) {
    const std::size_t size = std::min(indices.size() - first, LoadedPoints::kCapacity);
    index.points().load(indices.subspan(first, size), loaded);
    const auto [x, y, z] = loaded.columns().axis;
    for (std::size_t k = 0; k < size; ++k) use(first + k, Vec3{x[k], y[k], z[k]});
  }
}

void set_point(const Cloud& cloud, std::size_t k, const std::array<float, 3>& point) {
  for (std::size_t c = 0; c < 3; ++c) cloud.axis[c][k] = point[c];
}

}  // namespace

Surroundings::Surroundings(const RadiusContext& context, const Node& node, std::size_t query_class,
                           StopCheck& stop)
    : bounds(context.cutoffs.from_rows(query_class,
                                       {context.queries.order() + node.begin, node.size()})) {
  std::uint32_t last = kNoImage;
  traverse_near(context.points, context.images, node.box, context.reaches(bounds.by_class),
                [&](const Node& near, std::uint32_t image, std::size_t group) {
                  stop.after(1);
                  points += near.size();
                  end = std::max<std::size_t>(end, near.end);

                  if (images < codes.size()) codes[images] = image;
                  images += std::exchange(last, image) != image ? 1 : 0;
                  cutoffs = {
                      std::min(cutoffs.least, bounds.by_class[group]),
                      cutoffs.mean + static_cast<double>(near.size()) * bounds.by_class[group],
                      std::max(cutoffs.greatest, bounds.by_class[group])};
                });
  cutoffs.mean /= static_cast<double>(std::max<std::size_t>(points, 1));
}

TileFrame Tile::frame_for(const Box& box) const {
  const double greatest = near_.cutoffs.greatest;
  return {box, near_.cutoffs, context_.bounds.widen(greatest) - greatest};
}

Tile::Tile(const RadiusContext& context, const RowOrder& order, const Node& node,
           const Surroundings& near, bool lists_sites, Worker& worker)
    : context_(context), near_(near), order_(order.below(near.end)), frame_(frame_for(node.box)) {
  require_memory("the candidates near one group of points",
                 static_cast<double>(kBytesPerCandidate * (near.points + node.size())));
  require(Limit::kPoints, "the candidates near one group of points would number",
          static_cast<double>(near.points), kMaxPoints - 1);

  whole_.box = frame_.to_local(node.box);
  whole_.queries = take_cloud(worker.scratch, node.size());
  gather(context.queries, node, {}, 0,
         tags_queries_by_position() ? kernels::Tagging{nullptr, 0, node.begin}
                                    : kernels::Tagging{context.queries.order() + node.begin, 0, 0},
         whole_.queries);
  gather_candidates(node, lists_sites, worker);
  if (lists_sites) {
    const std::span tags(site_tags_ != nullptr ? site_tags_ : whole_.candidates.tag,
                         whole_.candidates.size);
    // Narrowing overwrites the cloud, so the indices must not be its tags. Those of a table are
    // not.
    sites_ = {{indices(tags, worker.scratch), tags.size()}, images(tags, worker.scratch)};
  }
  const Arena::Scope scope(worker.scratch);
  set_reaches(whole_.candidates, frame_, worker.scratch);
}

/// Where classes of different sizes are near, each candidate is narrowed by a reach of its own.
void Tile::set_reaches(const Cloud& candidates, const TileFrame& frame, Arena& scratch) const {
  if (candidates.squared_reach == nullptr) return;
  const std::uint32_t* of_tags =
      indices({with_tags(candidates, scratch).tag, candidates.size}, scratch);
  for (std::size_t k = 0; k < candidates.size; ++k) {
    const float reach = frame.reach_for(context_.cutoffs.to_point(near_.bounds, of_tags[k]));
    candidates.squared_reach[k] = reach * reach;
  }
}

Cloud Tile::with_tags(Cloud candidates, Arena& scratch) const {
  if (site_tags_ == nullptr) return candidates;
  auto* tags = scratch.take<std::uint32_t>(candidates.size);
  const std::uint32_t* of_site = site_tags_;
#pragma GCC unroll 8
  for (std::size_t k = 0; k < candidates.size; ++k) tags[k] = of_site[candidates.tag[k]];
  std::fill_n(tags + candidates.size, kernels::kPadding, kernels::kNoTag);
  candidates.tag = tags;
  return candidates;
}

const std::uint32_t* Tile::rows(const Cloud& queries, Arena& scratch) const {
  if (!tags_queries_by_position()) return queries.tag;
  auto* rows = scratch.take<std::uint32_t>(queries.size);
  for (std::size_t q = 0; q < queries.size; ++q) rows[q] = order_.index_of(queries.tag[q]);
  return rows;
}

const std::uint32_t* Tile::indices(std::span<const std::uint32_t> tags, Arena& scratch) const {
  if (table_.empty() && image_mask_ == 0 && order_.is_by_index()) return tags.data();
  auto* indices = scratch.take<std::uint32_t>(tags.size());
  if (table_.empty()) {
    std::ranges::transform(tags, indices,
                           [shift = key_shift_, mask = key_mask_](std::uint32_t tag) {
                             return (tag >> shift) & mask;
                           });
  } else {
    std::ranges::transform(tags, indices, [&](std::uint32_t tag) { return table_[tag].first; });
  }
  if (order_.is_by_index()) return indices;
  const RowOrder order = order_;
#pragma GCC unroll 8
  for (std::size_t k = 0; k < tags.size(); ++k) indices[k] = order.index_of(indices[k]);
  return indices;
}

const std::uint32_t* Tile::images(std::span<const std::uint32_t> tags, Arena& scratch) const {
  auto* images = scratch.take<std::uint32_t>(tags.size());
  if (!table_.empty()) {
    std::ranges::transform(tags, images, [&](std::uint32_t tag) { return table_[tag].second; });
  } else if (image_mask_ > 0) {
    std::ranges::transform(tags, images,
                           [listed = near_.codes.data(), shift = image_shift_, mask = image_mask_](
                               std::uint32_t tag) { return listed[(tag >> shift) & mask]; });
  } else if (!tags.empty()) {
    std::fill_n(images, tags.size(), near_.codes[0]);
  }
  return images;
}

std::uint32_t Tile::find_in_table(const Candidate& candidate) const {
  return static_cast<std::uint32_t>(std::ranges::lower_bound(table_, candidate) - table_.begin());
}

TileFrame Tile::refit(Block& block, Arena& scratch) const {
  const Arena::Scope scope(scratch);
  const std::span rows(this->rows(block.queries, scratch), block.queries.size);
  Box box{};
  for_each_wrapped(context_.queries, rows, [&](std::size_t k, const Vec3& query) {
    box = k == 0 ? Box{query, query} : enclosing(box, {query, query});
  });
  const TileFrame frame = frame_for(box);
  block.box = frame.to_local(box);
  for_each_wrapped(context_.queries, rows, [&](std::size_t k, const Vec3& query) {
    set_point(block.queries, k, frame.to_local(query));
  });

  const std::span tags(with_tags(block.candidates, scratch).tag, block.candidates.size);
  const std::uint32_t* codes = images(tags, scratch);
  for_each_wrapped(context_.points, {indices(tags, scratch), tags.size()},
                   [&](std::size_t k, const Vec3& point) {
                     set_point(block.candidates, k,
                               frame.to_local(point, context_.images.images()[codes[k]].offset));
                   });
  set_reaches(block.candidates, frame, scratch);
  context_.kernels.narrow(block.candidates, frame.around(block.box), block.candidates);
  return frame;
}

}  // namespace nearcell
