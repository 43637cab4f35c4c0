// Pairs to leave out of a radius search, such as bonded atoms.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

namespace nearcell {

class PartnerTable;

/// Each pair names two points: by id if the points have ids, and otherwise by index. It drops their
/// nearest image only, from both rows. Make one for a topology and keep it; copies share its table.
class Exclusions {
 public:
  using Pair = std::array<std::int64_t, 2>;

  Exclusions() = default;
  /// Order and repeats make no difference. `should_stop` is as in Settings.
  explicit Exclusions(std::span<const Pair> pairs, const std::function<bool()>& should_stop = {});

  [[nodiscard]] bool empty() const { return table_ == nullptr; }

 private:
  friend class PairFilter;
  std::shared_ptr<const PartnerTable> table_;
};

}  // namespace nearcell
