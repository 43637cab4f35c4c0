#include "adapters/mpi/request.hpp"

#include "base/hash.hpp"
#include "base/message.hpp"
#include "grid/attributes.hpp"
#include "nearcell/errors.hpp"

namespace nearcell::mpi {

void check_same_request(const Group& group, const std::optional<Cell>& cell,
                        const std::optional<Periodic>& periodic,
                        std::initializer_list<double> numbers) {
  std::uint64_t hash = 0;
  const auto add = [&](double x) {
    hash = scramble(hash + kGoldenStep + std::bit_cast<std::uint64_t>(x + 0.0));
  };
  for (const double number : numbers) add(number);
  for (std::size_t k = 0; cell && k < cell->dimension(); ++k) {
    add(!periodic || (*periodic)[k] ? 1 : 0);
    for (const double component : cell->vectors()[k]) add(component);
  }
  if (!group.all_have(hash))
    throw InputError("the ranks do not all give the same cell, cutoff or k, and options");
}

Points checked_points(const Group& group, const Points& points, const char* plural) {
  const Attributes& own = attributes_of(points);
  group.agree([&] {
    check_shape(points, plural);
    if (points.size() > 0 && !own.ids) throw InputError(message("the ", plural, " need ids"));
    if (own.owned) throw InputError("pass a rank's own points alone; the halo is found for it");
    if (index_of(points) != nullptr) throw InputError("pass plain points, and not a Grid");
  });

  // Two bits for each trait: some rank has it, and some rank lacks it.
  const auto vote = [&](bool has, int trait) {
    return std::uint64_t{has ? 1U : 2U} << (2 * trait);
  };
  const std::uint64_t ballot = vote(points.dimension() == 2, 0) | vote(own.types.has_value(), 1) |
                               vote(own.radii.has_value(), 2);
  const std::uint64_t votes =
      group.bitwise_or(points.size() > 0 ? ballot : (ballot & 0b010101) << 8);
  const std::uint64_t cast = votes % 256 != 0 ? votes % 256 : votes >> 8;
  const auto some_have = [&](int trait) { return (cast & vote(true, trait)) != 0; };
  for (int trait = 0; trait < 3; ++trait) {
    if (!some_have(trait) || (cast & vote(false, trait)) == 0) continue;
    throw InputError(message("the ", plural, " ",
                             std::array{"are 2-D", "have types", "have radii"}[trait],
                             " on some ranks, but not on all"));
  }
  if (points.size() > 0) return points;
  Points none = Points::interleaved<double>(nullptr, 0, some_have(0) ? 2 : 3).with_ids({});
  if (some_have(1)) none = none.with_types({});
  return some_have(2) ? none.with_radii({}) : none;
}

}  // namespace nearcell::mpi
