// What the searching commands were asked, once their options are parsed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/input/frame_selection.hpp"
#include "io/frames.hpp"
#include "io/output/list_writer.hpp"
#include "nearcell/search.hpp"

namespace nearcell::cli {

struct PairCutoff {
  std::string first;
  std::string second;
  double length;
};

struct SearchRequest {
  io::ReadOptions points;
  io::ReadOptions queries;  ///< Its path is empty if the points are their own queries.
  FrameSelection frames;

  /// With pair cutoffs, for the pairs that they do not name.
  std::optional<double> radius;
  std::vector<PairCutoff> pair_cutoffs;
  Cutoff cutoff = 0;  ///< Both of those together. Its types are those of ReadOptions.

  std::int64_t k = 0;  ///< 0 for a radius search.

  std::string periodic;   ///< Letters, "none", or empty for the file's.
  SearchOptions options;  ///< The cell, if given, and what a list holds.
  Settings settings;
  bool as_json = false;

  [[nodiscard]] io::ListFields fields() const {
    return {static_cast<std::size_t>(k), options.shifts, options.distances || k > 0,
            options.vectors, points.ids};
  }
  [[nodiscard]] bool has_queries() const { return !queries.path.empty(); }
};

}  // namespace nearcell::cli
