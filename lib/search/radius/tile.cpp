#include "search/radius/tile.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/limits.hpp"

#include "base/process_memory.hpp"
#include "index/traversal.hpp"

#include "search/tag_sort.hpp"

namespace nearcell {

namespace {

// About what a tile and its narrowing take.
constexpr std::size_t kBytesPerCandidate = 64;
/// With so many images of each point, it may be quicker to sort before making those.
constexpr std::size_t kManyImages = 10;
constexpr std::size_t kCandidatesInCache = 100'000;
constexpr std::uint32_t kNoImage = ~0U;

void copy_in_order(const Cloud found, const SortedTag* keys, std::uint32_t SortedTag::*tag,
                   Cloud& out, StopCheck& stop) {
  out.size = found.size;
  const Cloud sorted = out;  // Local copies cannot alias the stores.
  const bool is_past_cache = found.size > kCandidatesInCache;
  stop.for_each(found.size, [=](std::size_t k) {
    for (std::size_t c = 0; c < 3 && is_past_cache; ++c)
      kernels::prefetch(found.axis[c] + keys[std::min(k + 32, found.size - 1)].arrival);
    const SortedTag key = keys[k];
    for (std::size_t c = 0; c < 3; ++c) sorted.axis[c][k] = found.axis[c][key.arrival];
    sorted.tag[k] = keys[k].*tag;
  });
  kernels::pad(sorted);
}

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

void Tile::gather(const Index& index, const Node& from, const Vec3& image_offset, double cutoff,
                  const kernels::Tagging& tagging, Cloud& out) const {
  context_.kernels.gather(index.columns(from), tagging, frame_.offset(image_offset), frame_.scale(),
                          {whole_.box, frame_.reach_for(cutoff)}, out);
}

void Tile::gather_candidates(const Node& node, bool lists_sites, Worker& worker) {
  Arena& scratch = worker.scratch;
  const Index& points = context_.points;
  const auto key_bits = static_cast<unsigned>(std::bit_width(points.size()));
  const auto image_bits = static_cast<unsigned>(std::bit_width(near_.images - 1));
  const bool is_packed = near_.images <= kMaxPackedImages && key_bits + image_bits < 32;
  if (is_packed) {
    (order_.is_any() ? image_shift_ : key_shift_) = order_.is_any() ? key_bits : image_bits;
    key_mask_ = (1U << key_bits) - 1;
    image_mask_ = (1U << image_bits) - 1;
  }

  const std::span few = is_packed && !order_.is_any() ? points_with_many_images(node, scratch)
                                                      : std::span<const std::uint32_t>();
  const bool is_by_point = !few.empty();
  const std::size_t most = is_by_point ? near_.images * few.size() : near_.points;
  whole_.candidates = take_cloud(scratch, most, near_.cutoffs.least < near_.cutoffs.greatest);
  auto* images = is_packed ? nullptr : scratch.take<std::uint32_t>(most);
  auto* table = scratch.take<Candidate>(is_packed ? 0 : most);
  auto* site_tags = lists_sites && is_packed ? scratch.take<std::uint32_t>(most) : nullptr;
  site_tags_ = site_tags;
  if (is_packed) {
    const std::span codes(near_.codes.data(), near_.images);
    home_ = static_cast<std::uint32_t>(std::ranges::lower_bound(codes, context_.images.home()) -
                                       codes.begin());
  }

  const Arena::Scope scope(scratch);
  const bool is_in_order = is_by_point || (is_packed && order_.is_any());
  Cloud found = is_in_order ? whole_.candidates : take_cloud(scratch, most);
  if (site_tags != nullptr) found.tag = site_tags;
  is_by_point ? gather_by_point(few, found, worker) : gather_by_image(node, images, found, worker);
  // Around a small oblique cell, the box of the queries is mostly other images.
  if (is_packed && found.size > 4 * node.size()) {
    if (const auto normals = context_.input.lattice.oblique_normals())
      context_.kernels.narrow_along(*normals, whole_.queries,
                                    frame_.around(whole_.box).reach + 32 * kFloatError, found);
  }
  if (is_in_order) {
    whole_.candidates.size = found.size;
    if (site_tags != nullptr)
      std::iota(whole_.candidates.tag, whole_.candidates.tag + found.size, 0);
    return kernels::pad(whole_.candidates);
  }

  if (order_.is_by_rank()) {
    std::transform(found.tag, found.tag + found.size, found.tag,
                   [order = order_, shift = key_shift_, mask = image_mask_](std::uint32_t tag) {
                     return order.key_of(tag >> shift) << shift | (tag & mask);
                   });
  }
  // The traversal finds images in the order of their shifts, so a stable sort by key is enough.
  const SortedTag* keys =
      sort_tags({found.tag, found.size}, key_shift_, points.size(), scratch, worker.stop);
  copy_in_order(found, keys, site_tags != nullptr ? &SortedTag::arrival : &SortedTag::tag,
                whole_.candidates, worker.stop);
  if (is_packed) return;
  worker.stop.for_each(found.size, [&](std::size_t k) {
    table[k] = {keys[k].tag, images[keys[k].arrival]};
    whole_.candidates.tag[k] = static_cast<std::uint32_t>(k);
  });
  table_ = {table, found.size};
}

/// If tags are not packed, it writes the image of each candidate.
void Tile::gather_by_image(const Node& node, std::uint32_t* image_of_each, Cloud& found,
                           Worker& worker) const {
  const Index& points = context_.points;
  std::uint32_t listed = 0;
  traverse_near(
      points, context_.images, node.box, context_.reaches(near_.bounds.by_class),
      [&](const Node& from, std::uint32_t image, std::size_t group) {
        if (image_of_each == nullptr && near_.codes[listed] != image) ++listed;
        worker.stop.after(from.size());
        const std::size_t before = found.size;
        const std::uint32_t image_field = listed << image_shift_;
        gather(points, from, context_.images.images()[image].offset, near_.bounds.by_class[group],
               order_.is_any()
                   ? kernels::Tagging{nullptr, 0, image_field + from.begin}
                   : kernels::Tagging{points.order() + from.begin, key_shift_, image_field},
               found);
        if (image_of_each != nullptr)
          std::fill(image_of_each + before, image_of_each + found.size, image);
      });
}

/// The sorted positions of all points near, if they are best gathered one by one. Otherwise none.
std::span<const std::uint32_t> Tile::points_with_many_images(const Node& node,
                                                             Arena& scratch) const {
  const Index& points = context_.points;
  if (near_.images < kManyImages || points.classes().size() > 1) return {};
  Box all_seen = seen_from(context_.images.images()[near_.codes[0]], node.box);
  for (const std::uint32_t code : std::span(near_.codes).first(near_.images))
    all_seen = enclosing(all_seen, seen_from(context_.images.images()[code], node.box));

  // A call of the kernel for each point pays if it has two vectors of images, or if it saves as
  // many calls.
  std::size_t most = 3 * near_.points / near_.images;
  if (near_.images <= 2 * kernels::kPadding) most = std::min(most, 3 * near_.images);
  auto* positions = scratch.take<std::uint32_t>(most);
  std::size_t count = 0;
  const double reach = context_.bounds.widen(near_.cutoffs.greatest);
  traverse_near(points.root(), all_seen, reach * reach, [&](const Node& near) {
    if (count + near.size() <= most)
      std::iota(positions + count, positions + count + near.size(), near.begin);
    count += near.size();
  });
  return {positions, count <= most ? count : 0};
}

/// The kernel gets the images in the place of points, so the candidates arrive in the order of a
/// row.
void Tile::gather_by_point(std::span<const std::uint32_t> positions, Cloud& found,
                           Worker& worker) const {
  Arena& scratch = worker.scratch;
  const Index& points = context_.points;
  kernels::Columns<const double> offsets = {{}, near_.images};
  for (std::size_t c = 0; c < 3; ++c) {
    auto* along = scratch.take<double>(near_.images);
    for (std::size_t k = 0; k < near_.images; ++k)
      along[k] = context_.images.images()[near_.codes[k]].offset[c];
    std::fill_n(along + near_.images, kernels::kPadding, 0);
    offsets.axis[c] = along;
  }
  const std::span keys(scratch.take<std::uint32_t>(positions.size()), positions.size());
  for (std::size_t k = 0; k < keys.size(); ++k)
    keys[k] = order_.key_of(points.order()[positions[k]]);
  const kernels::Region region = frame_.around(whole_.box);
  for (const std::uint32_t k :
       std::span(order_of(keys, true, points.size(), context_.kernels, scratch), keys.size())) {
    context_.kernels.gather(offsets, {nullptr, 0, keys[k] << key_shift_},
                            frame_.offset(points.wrapped(positions[k])), frame_.scale(), region,
                            found);
  }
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
