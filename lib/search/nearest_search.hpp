// The pipeline of a nearest search: cut the queries into blocks, search each, and hand its rows to
// a sink.
#pragma once

#include "base/buffer.hpp"
#include "search/allowance.hpp"
#include "search/nearest_sink.hpp"
#include "search/scene.hpp"

namespace nearcell {

class NearestSearch {
 public:
  /// Runs `sink` from begin to finish on a built scene, or throws LimitError before it begins.
  void run(const Scene& scene, const NearestRules& rules, const Limits& limits, NearestSink& sink,
           Team& team);

 private:
  Buffer<const Node*> tasks_;
};

}  // namespace nearcell
