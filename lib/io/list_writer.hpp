// Writes neighbour lists, one frame after another.
#pragma once

#include <filesystem>
#include <memory>

#include "nearcell/lists.hpp"
#include "nearcell/search.hpp"

namespace nearcell::io {

class ListWriter {
 public:
  virtual ~ListWriter() = default;

  virtual void append(const CsrList& frame) = 0;

  /// Makes the output appear. Without this call, nothing does.
  virtual void commit() = 0;
};

/// A CSV file if the name ends in .csv, and otherwise a folder of .npy arrays. It holds the outputs
/// that `options` asks for.
std::unique_ptr<ListWriter> open_list_writer(const std::filesystem::path& path, bool replace,
                                             const WithinOptions& options, std::size_t dimension);

}  // namespace nearcell::io
