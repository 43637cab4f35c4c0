// How a tile gets its candidates, as floats and in the order of a row.
#include <algorithm>
#include <bit>
#include <numeric>

#include "index/traversal.hpp"
#include "search/radius/tile.hpp"
#include "search/tag_sort.hpp"

namespace nearcell {

namespace {

/// With so many images of each point, it may be quicker to sort before making those.
constexpr std::size_t kManyImages = 10;
constexpr std::size_t kCandidatesInCache = 100'000;

void copy_in_order(const Cloud found, const SortedTag* keys, std::uint32_t SortedTag::* tag,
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

}  // namespace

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

}  // namespace nearcell
