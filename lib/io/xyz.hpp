// XYZ and extended XYZ.
#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>

#include "io/frames.hpp"
#include "io/output.hpp"

namespace nearcell::io {

std::unique_ptr<FrameReader> read_xyz(const std::filesystem::path& path);

/// One frame of extended XYZ, periodic if it has a cell. Every number reads back exactly.
void write_xyz(OutputFile& file, std::span<const std::array<double, 3>> points,
               const std::optional<Cell>& cell);

}  // namespace nearcell::io
