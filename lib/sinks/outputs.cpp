#include "sinks/outputs.hpp"

#include "search/entries.hpp"

namespace nearcell {

namespace {

template <std::size_t kWidth>
void write(const RowGeometry& geometry, const std::uint32_t* indices, const std::uint32_t* images,
           std::size_t count, const RowOutputs out) {
  geometry.measure(indices, images, count,
                   [out](std::size_t k, const Shift& shift, const Vec3& vector) {
                     if (out.shifts != nullptr) {
                       for (std::size_t c = 0; c < kWidth; ++c)
                         out.shifts[k * kWidth + c] = shift[c];
                     }
                     if (out.vectors != nullptr) {
                       for (std::size_t c = 0; c < kWidth; ++c)
                         out.vectors[k * kWidth + c] = vector[c];
                     }
                     if (out.squared_distances != nullptr)
                       out.squared_distances[k] = kernels::squared_length(vector);
                   });
}

}  // namespace

void write_outputs(const Scene& scene, std::uint32_t row, const std::uint32_t* indices,
                   const std::uint32_t* images, std::size_t count, const RowOutputs& out) {
  if (count == 0) return;
  (out.width == 2 ? write<2> : write<3>)(RowGeometry(scene, row), indices, images, count, out);
}

}  // namespace nearcell
