// Reads the frames of a particle file, whatever its format.
#pragma once

#include <array>
#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>

#include "nearcell/cell.hpp"
#include "nearcell/points.hpp"

namespace nearcell::io {

struct Frame {
  Points points;  ///< In file order. Valid until the next frame is read.
  std::optional<Cell> cell{};
  std::array<bool, 3> periodic{};
};

class FrameReader {
 public:
  virtual ~FrameReader() = default;

  /// Nothing at the end of the file. Throws FileError if the file is broken.
  virtual std::optional<Frame> next() = 0;
};

/// Chooses the format by the file's extension.
std::unique_ptr<FrameReader> open_frames(const std::filesystem::path& path);

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

/// Throws FileError if the file cannot be read.
std::ifstream open_input(const std::filesystem::path& path);

}  // namespace nearcell::io
