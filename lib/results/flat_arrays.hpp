// The memory of a list in flat arrays, radius or nearest, in double or float.
#pragma once

#include <numeric>

#include "base/process_memory.hpp"
#include "results/sink.hpp"

namespace nearcell {

using detail::FlatView;

/// Empties a list, which stays empty until publish().
class FlatArrays {
 public:
  FlatArrays() = default;

  /// `k` is 0 for a list with offsets.
  FlatArrays(detail::FlatList& list, const SearchOptions& options, std::size_t k = 0)
      : list_(&list), storage_(&ResultAccess::open<Storage>(list)), options_(&options) {
    view.k = k;
    view.float32 = options.float32;
  }

  [[nodiscard]] std::array<std::size_t, FlatView::kFields> entry_bytes(
      std::size_t dimension) const {
    const std::size_t real = view.float32 ? 4 : 8;
    return {4, options_->shifts ? 4 * dimension : 0, options_->distances || view.k > 0 ? real : 0,
            options_->vectors ? real * dimension : 0};
  }

  [[nodiscard]] double bytes_per_entry(std::size_t dimension) const {
    const auto bytes = entry_bytes(dimension);
    return static_cast<double>(std::reduce(bytes.begin(), bytes.end()));
  }

  /// Returns the offsets to fill in, if the list has any.
  std::int64_t* set_shape(const ListShape& shape) {
    view.rows = shape.rows;
    view.first_row = shape.first_row;
    view.dimension = shape.dimension;
    view.entry_bytes = entry_bytes(shape.dimension);
    if (view.k > 0) return nullptr;
    view.offsets = storage_->offsets.reserve(shape.rows + 1);
    storage_->offsets[0] = 0;
    return storage_->offsets.data();
  }

  /// Once the offsets are known.
  void allocate() {
    double held = 0;
    for (const auto& array : storage_->arrays) held += static_cast<double>(array.capacity_bytes());
    require_memory("the result",
                   static_cast<double>(view.entries()) * bytes_per_entry(view.dimension), held);
    for (std::size_t f = 0; f < FlatView::kFields; ++f)
      view.arrays[f] = storage_->arrays[f].reserve(view.entries() * view.entry_bytes[f]);
  }

  void publish() const { ResultAccess::view(*list_) = view; }

  FlatView view;

 private:
  struct Storage {
    Buffer<std::int64_t> offsets;
    std::array<Buffer<std::byte>, FlatView::kFields> arrays;
  };

  detail::FlatList* list_ = nullptr;
  Storage* storage_ = nullptr;
  const SearchOptions* options_ = nullptr;
};

}  // namespace nearcell
