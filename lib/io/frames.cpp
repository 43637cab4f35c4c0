#include "io/frames.hpp"

#include "io/file_error.hpp"
#include "io/npy.hpp"
#include "io/text.hpp"
#include "io/xyz.hpp"

namespace nearcell::io {

std::string extension_of(const std::filesystem::path& path) {
  return lower_case(path.extension().string());
}

std::ifstream open_input(const std::filesystem::path& path) {
  if (std::filesystem::is_directory(path)) throw FileError(path, "is a directory, not a file");
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw FileError(path, system_cause());
  return stream;
}

std::unique_ptr<FrameReader> open_frames(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".xyz" || extension == ".extxyz") return read_xyz(path);
  if (extension == ".npy") return read_npy(path);
  open_input(path);
  throw FileError(path, "unknown format; the name must end in .xyz, .extxyz or .npy");
}

}  // namespace nearcell::io
