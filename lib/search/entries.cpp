#include "search/entries.hpp"

namespace nearcell {

EntryMeter::EntryMeter(const Ruler& ruler, std::span<const std::uint32_t> indices,
                       const std::uint32_t* images, Arena& scratch)
    : ruler_(ruler) {
  const Periods* periods = ruler.point_periods;
  for (const std::uint32_t index : indices) {
    ruler.points.prefetch(index);
    if (periods != nullptr) kernels::prefetch(periods + index);
  }
  auto* candidates = scratch.take<Candidate>(indices.size());
  const Periods* image_periods = ruler.image_periods;
  std::int32_t any = 0;
  ruler.points.with_points([&](const auto at) {
    for (std::size_t k = 0; k < indices.size(); ++k) {
      Shift shift{};
      if (periods != nullptr)
        shift = detail::decode_shift(image_periods[images[k]], {}, periods[indices[k]]);
      candidates[k] = {at(indices[k]), shift};
      any |= shift[0] | shift[1] | shift[2];
    }
  });
  candidates_ = candidates;
  any_shift_ = any != 0;
  for (double*& values : positions_) values = scratch.take<double>(indices.size());
  for (std::int32_t*& values : shifts_) values = scratch.take<std::int32_t>(indices.size());
}

void EntryMeter::measure(std::uint32_t row, std::span<const std::uint32_t> columns,
                         const Measures& out) const {
  const Periods own = ruler_.query_periods != nullptr ? ruler_.query_periods[row] : Periods{};
  const bool shifted = any_shift_ || !is_zero(own);
  const Candidate* candidates = candidates_;
  const auto positions = positions_;
  const auto shifts = shifted ? shifts_ : decltype(shifts_){};
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const Candidate& candidate = candidates[columns[k]];
    for (std::size_t c = 0; c < 3; ++c) positions[c][k] = candidate.position[c];
    for (std::size_t c = 0; c < 3 && shifted; ++c) {
      shifts[c][k] =
          static_cast<std::int32_t>(static_cast<std::uint32_t>(candidate.shift[c]) + own[c]);
    }
  }
  ruler_.kernels->measure({ruler_.queries[row], {positions, columns.size()}, shifts},
                          ruler_.lattice, out);
}

}  // namespace nearcell
