#include "search/tile.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/limits.hpp"
#include "base/message.hpp"
#include "base/process_memory.hpp"
#include "grid/walk.hpp"
#include "nearcell/errors.hpp"
#include "search/tag_sort.hpp"

namespace nearcell {

namespace {

// About what a tile and its narrowing take.
constexpr std::size_t kBytesPerCandidate = 64;
// More might fit, but the table should not be a path that only huge inputs take.
constexpr std::size_t kMostPackedImages = 256;
constexpr std::size_t kCandidatesInCache = 100'000;
constexpr std::uint32_t kNoImage = ~0U;

void copy_in_order(const Cloud found, const SortedTag* keys, Cloud& out, StopCheck& stop) {
  out.size = found.size;
  const Cloud sorted = out;  // Local copies cannot alias the stores.
  const bool is_past_cache = found.size > kCandidatesInCache;
  stop.for_each(found.size, [=](std::size_t k) {
    for (std::size_t c = 0; c < 3 && is_past_cache; ++c)
      kernels::prefetch(found.axis[c] + keys[std::min(k + 32, found.size - 1)].arrival);
    const SortedTag key = keys[k];
    for (std::size_t c = 0; c < 3; ++c) sorted.axis[c][k] = found.axis[c][key.arrival];
    sorted.tag[k] = key.tag;
  });
  kernels::pad(sorted);
}

/// Calls use(k, wrapped point) for each of `indices`.
template <class Use>
void for_each_wrapped(const Index& index, std::span<const std::uint32_t> indices, const Use& use) {
  PointBlock block;
  for (std::size_t first = 0; first < indices.size(); first += PointBlock::kCapacity) {
    const std::size_t size = std::min(indices.size() - first, PointBlock::kCapacity);
    index.points().load(indices.subspan(first, size), block);
    const auto [x, y, z] = block.columns().axis;
    for (std::size_t k = 0; k < size; ++k) use(first + k, Vec3{x[k], y[k], z[k]});
  }
}

void set_point(const Cloud& cloud, std::size_t k, const std::array<float, 3>& point) {
  for (std::size_t c = 0; c < 3; ++c) cloud.axis[c][k] = point[c];
}

}  // namespace

Surroundings::Surroundings(const Scene& scene, const Node& node, std::size_t query_class,
                           StopCheck& stop)
    : bounds(scene.cutoffs().from_rows(query_class,
                                       {scene.queries().order() + node.begin, node.size()})) {
  std::uint32_t last = kNoImage;
  walk(scene.points(), scene.images(), node.box, scene.reaches(bounds.by_class),
       [&](const Node& near, std::uint32_t image, std::size_t group) {
         stop.after(1);
         points += near.size();
         needs_keys |= near.end > scene.end_of_plain_order();
         images += std::exchange(last, image) != image ? 1 : 0;
         cutoffs = {std::min(cutoffs.least, bounds.by_class[group]),
                    cutoffs.mean + static_cast<double>(near.size()) * bounds.by_class[group],
                    std::max(cutoffs.greatest, bounds.by_class[group])};
       });
  cutoffs.mean /= static_cast<double>(std::max<std::size_t>(points, 1));
}

Frame Tile::frame_for(const Box& box) const {
  const double greatest = near_.cutoffs.greatest;
  return {box, near_.cutoffs, scene_.horizon().widen(greatest) - greatest};
}

Tile::Tile(const Scene& scene, const Node& node, const Surroundings& near, Worker& worker)
    : scene_(scene), near_(near), frame_(frame_for(node.box)) {
  Arena& scratch = worker.scratch;
  const std::size_t bytes = kBytesPerCandidate * (near.points + node.size());
  require_scratch(static_cast<double>(bytes), "the candidates near one group of points");
  if (near.points >= kMostPoints) {
    throw LimitError(message("about ", near.points, " candidates lie near one group of points, ",
                             "but the limit is ", kMostPoints));
  }

  const Index& points = scene.points();
  whole_.box = frame_.place(node.box);
  const auto gather = [&](const Index& index, const Node& from, const Vec3& image_offset,
                          double cutoff, unsigned shift, std::uint32_t low_bits, Cloud& out) {
    scene.kernels().gather(index.columns(from), {index.order() + from.begin, shift, low_bits},
                           frame_.offset(image_offset), frame_.scale(),
                           {whole_.box, frame_.reach_for(cutoff)}, out);
  };
  whole_.queries = take_cloud(scratch, node.size());
  gather(scene.queries(), node, {}, 0, 0, 0, whole_.queries);

  const auto image_bits = static_cast<unsigned>(std::bit_width(near.images - 1));
  const bool packed =
      near.images <= kMostPackedImages && points.size() << image_bits <= kernels::kNoTag;
  image_bits_ = packed ? image_bits : 0;
  whole_.candidates = take_cloud(scratch, near.points, near.cutoffs.least < near.cutoffs.greatest);
  // The tile's images if tags are packed, and otherwise the image of each candidate.
  auto* images = scratch.take<std::uint32_t>(packed ? near.images : near.points);
  auto* table = scratch.take<Candidate>(packed ? 0 : near.points);

  const Arena::Scope scope(scratch);
  Cloud found = take_cloud(scratch, near.points);
  std::uint32_t listed = 0;
  walk(points, scene.images(), node.box, scene.reaches(near.bounds.by_class),
       [&](const Node& from, std::uint32_t image, std::size_t group) {
         if (packed && (listed == 0 || images[listed - 1] != image)) {
           if (image == scene.images().home()) home_ = listed;
           images[listed++] = image;
         }
         worker.stop.after(from.size());
         const std::size_t before = found.size;
         gather(points, from, scene.images().images()[image].offset, near.bounds.by_class[group],
                image_bits_, packed ? listed - 1 : 0, found);
         if (!packed) std::fill(images + before, images + found.size, image);
       });
  images_ = images;

  if (near.needs_keys) {
    const auto with_key = [keys = scene.keys().of_points, bits = image_bits_](std::uint32_t tag) {
      return keys[tag >> bits] << bits | (tag & ((1U << bits) - 1));
    };
    std::transform(found.tag, found.tag + found.size, found.tag, with_key);
  }
  // The walk finds images in the order of their shifts, so a stable sort by index is enough.
  const SortedTag* keys =
      sort_tags({found.tag, found.size}, image_bits_, points.size(), scratch, worker.stop);
  copy_in_order(found, keys, whole_.candidates, worker.stop);
  if (!packed) {
    for (std::uint32_t k = 0; k < found.size; ++k) {
      table[k] = {keys[k].tag, images[keys[k].arrival]};
      whole_.candidates.tag[k] = k;
    }
    table_ = {table, found.size};
  }
  set_reaches(whole_.candidates, frame_, scratch);
}

/// Where classes of different sizes are near, each candidate is narrowed by a reach of its own.
void Tile::set_reaches(const Cloud& candidates, const Frame& frame, Arena& scratch) const {
  if (candidates.squared_reach == nullptr) return;
  const std::uint32_t* of_tags = indices({candidates.tag, candidates.size}, scratch);
  for (std::size_t k = 0; k < candidates.size; ++k) {
    const float reach = frame.reach_for(scene_.cutoffs().to_point(near_.bounds, of_tags[k]));
    candidates.squared_reach[k] = reach * reach;
  }
}

const std::uint32_t* Tile::indices(std::span<const std::uint32_t> tags, Arena& scratch) const {
  if (table_.empty() && image_bits_ == 0 && !near_.needs_keys) return tags.data();
  auto* indices = scratch.take<std::uint32_t>(tags.size());
  const auto write = [&](const auto& key_in) {
    if (near_.needs_keys) {
      const std::uint32_t* points = scene_.keys().points;
      const std::size_t count = tags.size();
#pragma GCC unroll 8
      for (std::size_t k = 0; k < count; ++k) indices[k] = points[key_in(tags[k])];
    } else {
      std::ranges::transform(tags, indices, key_in);
    }
  };
  if (table_.empty()) {
    write([bits = image_bits_](std::uint32_t tag) { return tag >> bits; });
  } else {
    write([&](std::uint32_t tag) { return table_[tag].first; });
  }
  return indices;
}

const std::uint32_t* Tile::images(std::span<const std::uint32_t> tags, Arena& scratch) const {
  auto* images = scratch.take<std::uint32_t>(tags.size());
  if (!table_.empty()) {
    std::ranges::transform(tags, images, [&](std::uint32_t tag) { return table_[tag].second; });
  } else if (image_bits_ > 0) {
    const std::uint32_t mask = (1U << image_bits_) - 1;
    std::ranges::transform(tags, images, [&](std::uint32_t tag) { return images_[tag & mask]; });
  } else if (!tags.empty()) {
    std::fill_n(images, tags.size(), images_[0]);
  }
  return images;
}

std::uint32_t Tile::find_in_table(const Candidate& candidate) const {
  return static_cast<std::uint32_t>(std::ranges::lower_bound(table_, candidate) - table_.begin());
}

Frame Tile::refit(Block& block, Arena& scratch) const {
  const Arena::Scope scope(scratch);
  const std::span rows(block.queries.tag, block.queries.size);
  Box box{};
  for_each_wrapped(scene_.queries(), rows, [&](std::size_t k, const Vec3& query) {
    box = k == 0 ? Box{query, query} : enclosing(box, {query, query});
  });
  const Frame frame = frame_for(box);
  block.box = frame.place(box);
  for_each_wrapped(scene_.queries(), rows, [&](std::size_t k, const Vec3& query) {
    set_point(block.queries, k, frame.place(query));
  });

  const std::span tags(block.candidates.tag, block.candidates.size);
  const std::uint32_t* codes = images(tags, scratch);
  for_each_wrapped(scene_.points(), {indices(tags, scratch), tags.size()},
                   [&](std::size_t k, const Vec3& point) {
                     set_point(block.candidates, k,
                               frame.place(point, scene_.images().images()[codes[k]].offset));
                   });
  set_reaches(block.candidates, frame, scratch);
  scene_.kernels().narrow(block.candidates, frame.around(block.box), block.candidates);
  return frame;
}

}  // namespace nearcell
