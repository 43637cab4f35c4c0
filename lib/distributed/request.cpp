#include "distributed/request.hpp"

#include "base/hash.hpp"
#include "base/message.hpp"
#include "geometry/attributes.hpp"
#include "nearcell/errors.hpp"

namespace nearcell::mpi {

void check_same_request(const Group& group, const SearchOptions& options, double cutoff_or_k) {
  const auto& o = options;
  std::uint64_t hash = 0;
  const auto add = [&](double x) {
    hash = scramble(hash + kGoldenStep + std::bit_cast<std::uint64_t>(x + 0.0));
  };
  add(cutoff_or_k);
  add(o.max_distance.value_or(-1));
  for (const bool flag : {o.queries.has_value(), o.half || o.half_by_id, o.inclusive,
                          o.include_self, o.shifts, o.skip_invalid})
    add(flag ? 1 : 0);
  for (std::size_t k = 0; o.cell && k < o.cell->dimension(); ++k) {
    add(!o.periodic || (*o.periodic)[k] ? 1 : 0);
    for (const double component : o.cell->vectors()[k]) add(component);
  }
  if (!group.all_have(hash))
    throw InputError("the ranks do not all give the same cell, cutoff or k, and options");
}

Points checked_points(const Group& group, const Points& points, const SetName& name) {
  const Attributes& own = attributes_of(points);
  group.agree([&] {
    check_shape(points, name);
    if (points.size() > 0 && !own.ids)
      throw InputError(message("the ", name.many, " need ids"), {name.set});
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
    throw InputError(
        message("the ", name.many, " ", std::array{"are 2-D", "have types", "have radii"}[trait],
                " on some ranks, but not on all"),
        {name.set});
  }
  if (points.size() > 0) return points;
  Points none = Points::interleaved<double>(nullptr, 0, some_have(0) ? 2 : 3).with_ids({});
  if (some_have(1)) none = none.with_types({});
  return some_have(2) ? none.with_radii({}) : none;
}

Points checked_input(const Group& group, const Points& points, double cutoff_or_k,
                     SearchOptions& options) {
  check_same_request(group, options, cutoff_or_k);
  const Points own = checked_points(group, points, kPointsName);
  if (options.queries) options.queries = checked_points(group, *options.queries, kQueriesName);
  group.agree([&] {
    if (options.rows) throw InputError("a search over ranks gives all rows, and takes no range");
    static_cast<void>(SearchInput(own, options));
  });
  return own;
}

}  // namespace nearcell::mpi
