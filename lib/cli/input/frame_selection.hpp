// Which frames of a file to search.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace nearcell::cli {

class FrameSelection {
 public:
  /// Every frame.
  FrameSelection() = default;

  /// Numbers, slices START:STOP:STEP and "last", between commas. Throws InputError.
  explicit FrameSelection(std::string_view text);

  /// Other than as the last.
  [[nodiscard]] bool contains(std::size_t frame) const;
  [[nodiscard]] bool contains_last() const { return last_; }

  /// Whether the file must be read as far as this frame.
  [[nodiscard]] bool reaches(std::size_t frame) const;

  /// The highest frame that was named by itself, and so must exist.
  [[nodiscard]] std::optional<std::size_t> highest_named() const { return highest_named_; }

 private:
  struct Slice {
    std::size_t start = 0;
    std::size_t stop = SIZE_MAX;
    std::size_t step = 1;
  };

  std::vector<Slice> slices_ = {{0, SIZE_MAX, 1}};
  bool last_ = false;
  std::optional<std::size_t> highest_named_;
};

}  // namespace nearcell::cli
