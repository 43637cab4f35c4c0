// The periodic images that a search has to look at.
#pragma once

#include <cstdint>
#include <span>

#include "base/buffer.hpp"
#include "base/stop_check.hpp"
#include "geometry/lattice.hpp"

namespace nearcell {

/// A copy of the home cell.
struct Image {
  Vec3 periods;  ///< Whole numbers, in the caller's basis.
  Vec3 offset;
};

/// The image that lies so many periods along the reduced vectors.
inline Image image_at(const Lattice& lattice, const Vec3& reduced) {
  const Vec3 periods = combine_rows(reduced, lattice.wrapping().to_caller);
  return {periods, combine_rows(periods, lattice.vectors())};
}

/// Where `box` would be if `image` were the home cell.
inline Box seen_from(const Image& image, Box box) {
  for (std::size_t c = 0; c < 3; ++c) {
    box.low[c] -= image.offset[c];
    box.high[c] -= image.offset[c];
  }
  return box;
}

/// The reduced periods, up to `most`, of the images that can lie within `reach` of `box`.
kernels::Bounds<std::int64_t> images_near(const Lattice& lattice, const Box& box, double reach,
                                          const Vec3& most);

/// How many reduced periods apart two points of the home cell can be and still lie within `reach`.
Vec3 image_range(const Lattice& lattice, double reach);

/// The number of images within `range`, which may be far too many to list.
double image_count(const Vec3& range);

/// Images in the order of their shifts. An entry's image code is a position in this table.
class ImageTable {
 public:
  /// Lists every image within `range`.
  void list_all(const Lattice& lattice, const Vec3& range, StopCheck stop);

  /// Lists a few hundred of them at most, evenly spread. Returns how many each stands for.
  double list_sample(const Lattice& lattice, const Vec3& range);

  [[nodiscard]] std::span<const Image> images() const { return {images_.data(), size_}; }

  /// The periods of each image, in the form that shifts are computed from.
  [[nodiscard]] std::span<const Periods> periods() const { return {periods_.data(), size_}; }

  /// The code of the home cell itself. The table is symmetric about it.
  [[nodiscard]] std::uint32_t home() const { return static_cast<std::uint32_t>(size_ / 2); }

 private:
  void list(const Lattice& lattice, const std::array<std::int64_t, 3>& steps, const Vec3& stride,
            StopCheck& stop);

  Buffer<Image> images_;
  Buffer<Periods> periods_;
  std::size_t size_ = 0;
};

}  // namespace nearcell
