// The pipeline of a radius search: cut the queries into tiles, gather and narrow each, run the
// kernels on the blocks that are left, and hand their rows to a sink.
#pragma once

#include <cstdint>

#include "base/buffer.hpp"
#include "parallel/team.hpp"
#include "search/allowance.hpp"
#include "search/radius_block.hpp"
#include "search/scene.hpp"
#include "search/sink.hpp"

namespace nearcell {

class RadiusSearch {
 public:
  /// Runs `sink` from begin to finish on a built scene, or throws LimitError before it begins.
  /// Returns the number of entries.
  std::uint64_t run(Scene& scene, const RadiusRules& rules, const Limits& limits, Sink& sink,
                    Team& team);

  /// Roughly how many entries that would find.
  double estimate(const Scene& scene, const RadiusRules& rules, Team& team);

 private:
  void admit(Scene& scene, const RadiusRules& rules, const Allowance& allowance, Team& team);
  std::uint64_t search(const Scene& scene, const RadiusRules& rules, const Allowance& allowance,
                       Sink& sink, Team& team);

  std::span<const Index::Class> list_tiles(const Scene& scene, const Team& team);

  Buffer<Index::Class> tiles_;  // Each a node, and the class that it is of.
  ImageTable sampled_images_;
};

}  // namespace nearcell
