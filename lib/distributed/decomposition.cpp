#include "distributed/decomposition.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/hash.hpp"
#include "results/nearest_sinks.hpp"

namespace nearcell::mpi {

namespace {

/// A cut goes between leaves, so they are small.
constexpr std::size_t kLeaf = 8;
/// A row costs about as much as this many entries before it has any.
constexpr double kWorkPerRow = 50;
/// The density at a sample is judged by the distance to its so-manieth neighbour among them.
constexpr std::size_t kProbe = 6;

/// A piece's work is then off by about 2%, or 6% on very many ranks.
std::uint64_t sample_size(std::uint64_t ranks) {
  return std::max(256 * ranks, std::min<std::uint64_t>(4096 * ranks, 1 << 17));
}

/// Of each of `own`, which are among `all`, a sample of `total` points.
std::vector<double> estimate_work(Engine& engine, const Points& own, const Points& all,
                                  const Lattice& lattice, double radius, std::uint64_t total) {
  std::vector<double> work(own.size(), kWorkPerRow);
  if (radius == 0) return work;
  const std::size_t dimension = all.dimension();
  NearestList near;
  const Space space = lattice.space(dimension);
  const SearchOptions options = {space.cell, space.periodic, own};
  NearestListSink sink(near, kProbe + 1, options);
  engine.nearest(all, kProbe + 1, options, sink);
  const double each_stands_for = static_cast<double>(total) / static_cast<double>(all.size());
  for (std::size_t k = 0; k < work.size(); ++k) {
    const double samples = (kProbe - 1) * std::pow(radius / near.distances(k).back(), dimension);
    work[k] += std::min(samples * each_stands_for, static_cast<double>(total));
  }
  return work;
}

}  // namespace

/// Of wrapped points.
std::vector<Vec3> Decomposition::draw_sample(Rank& rank, const Points& points,
                                             std::uint64_t total) {
  const double fraction = static_cast<double>(sample_size(rank.group.size())) /
                          static_cast<double>(std::max<std::uint64_t>(total, 1));
  const std::size_t count =
      std::min(points.size(),
               static_cast<std::size_t>(std::ceil(fraction * static_cast<double>(points.size()))));
  wrapped_.reset(points, kPointsName, lattice_, rank.kernels(), rank.team(0));
  std::vector<Vec3> sample;
  LoadedPoints loaded;
  for (std::size_t k = 0; k < count; ++k) {
    const auto i = static_cast<std::uint32_t>(stratified_sample(k, count, points.size()));
    // An invalid point is reported when all are assigned.
    if (!wrapped_.load({&i, 1}, loaded)) continue;
    const auto [x, y, z] = loaded.columns().axis;
    if (squared_length(lattice_.fractions(wrapped_.originals()[i])) < kMaxPeriods * kMaxPeriods)
      sample.push_back({*x, *y, *z});
  }
  return sample;
}

void Decomposition::cut(Rank& rank, const Points& points, const DistributeOptions& options) {
  const Group& group = rank.group;
  dimension_ = 0;
  wrapped_.skip_invalid = options.skip_invalid;
  const std::uint64_t total = group.sum(points.size());
  std::vector<Vec3> own;
  group.agree([&] {
    check_length(options.radius, "the radius");
    lattice_ = Lattice({options.cell, options.periodic}, points.dimension());
    own = draw_sample(rank, points, total);
  });
  const std::vector<Vec3> all = group.gather_all(own);
  const auto view = [&](const std::vector<Vec3>& sample) {
    return Points::strided(reinterpret_cast<const double*>(sample.data()), sample.size(),
                           points.dimension(), sizeof(Vec3));
  };
  std::vector<double> work;
  group.agree([&] {
    work = estimate_work(rank.engine(), view(own), view(all), lattice_, options.radius, total);
  });
  work = group.gather_all(work);
  group.agree([&] {
    sample_.build(view(all), kPointsName, {}, {kLeaf}, rank.kernels(), rank.team(all.size()));
    const double per_rank =
        std::reduce(work.begin(), work.end()) / static_cast<double>(group.size());
    piece_at_.assign(all.size() + 1, 0);
    double before = 0;
    for (std::size_t k = 0; k < all.size(); before += work[sample_.order()[k++]])
      piece_at_[k] = std::min(static_cast<std::size_t>(before / per_rank), group.size() - 1);
  });
  dimension_ = points.dimension();
}

std::uint32_t Decomposition::piece_of(const Vec3& wrapped, std::int64_t id) const {
  const Node* node = &sample_.root();
  while (node->children != nullptr && !node->duplicates &&
         piece_at_[node->begin] != piece_at_[node->end - 1]) {
    const Vec3& below = node->children[0].box.high;
    const Vec3& above = node->children[1].box.low;
    const std::size_t axis = largest_axis(sides(Box{below, above}));
    node = &node->children[2 * wrapped[axis] > below[axis] + above[axis] ? 1 : 0];
  }
  // Only their ids can spread coincident points over several ranks.
  return piece_at_[node->begin + (node->duplicates ? scramble(id) % node->size() : 0)];
}

void Decomposition::assign(Rank& rank, const Points& points, const SetName& name,
                           CommunicationPlan& plan) {
  rank.group.agree([&] {
    Team& team = rank.team(points.size());
    wrapped_.reset(points, name, lattice_, rank.kernels(), team);
    std::uint32_t* pieces = pieces_.reserve(points.size());
    const std::int64_t* ids = attributes_of(points).ids->data();
    wrapped_.check_all(team, [&](std::size_t first, LoadedPoints& loaded) {
      const auto [axis, size] = loaded.columns();
      for (std::size_t k = 0; k < size; ++k)
        pieces[first + k] = piece_of({axis[0][k], axis[1][k], axis[2][k]}, ids[first + k]);
    });
  });
  plan.build(points.size(), points.size(), [pieces = pieces_.data()](std::size_t i) {
    return CommunicationPlan::Send{pieces[i], static_cast<std::uint32_t>(i)};
  });
}

}  // namespace nearcell::mpi
