#include "adapters/mpi/curve.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/hash.hpp"
#include "sinks/nearest_sinks.hpp"

namespace nearcell::mpi {

namespace {

constexpr double kCells = 1 << 21;
/// A row costs about as much as this many entries before it has any.
constexpr double kWorkPerRow = 50;
/// The density at a sample is judged by the distance to its so-manieth neighbour among them.
constexpr std::size_t kProbe = 6;

/// A piece's work is then off by about 2%, or 6% on very many ranks.
std::uint64_t sample_size(std::uint64_t ranks) {
  return std::max(256 * ranks, std::min<std::uint64_t>(4096 * ranks, 1 << 17));
}

/// Puts two zeros between the lowest 21 bits.
std::uint64_t spread_bits(std::uint64_t x) {
  x = (x | x << 32) & 0x1f00000000ffff;
  x = (x | x << 16) & 0x1f0000ff0000ff;
  x = (x | x << 8) & 0x100f00f00f00f00f;
  x = (x | x << 4) & 0x10c30c30c30c30c3;
  return (x | x << 2) & 0x1249249249249249;
}

/// Of each of `own`, which are among `all`, a sample of `total` points.
std::vector<double> estimate_work(Engine& engine, const Points& own, const Points& all,
                                  const Lattice& lattice, double radius, std::uint64_t total) {
  std::vector<double> work(own.size(), kWorkPerRow);
  if (radius == 0) return work;
  const std::size_t dimension = all.dimension();
  NearestList near;
  engine.nearest({all, own, std::nullopt, lattice.cell(dimension), lattice.periodic(dimension)},
                 {.k = kProbe + 1}, NearestListSink(near, kProbe + 1, {.distances = true}));
  const double each_stands_for = static_cast<double>(total) / static_cast<double>(all.size());
  for (std::size_t k = 0; k < work.size(); ++k) {
    const double samples = (kProbe - 1) * std::pow(radius / near.distances(k).back(), dimension);
    work[k] += std::min(samples * each_stands_for, static_cast<double>(total));
  }
  return work;
}

}  // namespace

std::vector<Curve::Sample> Curve::draw_sample(Rank& rank, const Points& points,
                                              std::uint64_t total) {
  const double share = static_cast<double>(sample_size(rank.group.size())) /
                       static_cast<double>(std::max<std::uint64_t>(total, 1));
  const std::size_t count =
      std::min(points.size(),
               static_cast<std::size_t>(std::ceil(share * static_cast<double>(points.size()))));
  wrapped_.reset(points, "point", lattice_, rank.kernels(), rank.team(0));
  std::vector<Sample> sample;
  PointBlock block;
  for (std::size_t k = 0; k < count; ++k) {
    const auto i = static_cast<std::uint32_t>(stratified_sample(k, count, points.size()));
    // An invalid point is reported when all are assigned.
    if (!wrapped_.load({&i, 1}, block)) continue;
    const auto [x, y, z] = block.columns().axis;
    const Vec3 fractions = lattice_.fractions(wrapped_.originals()[i]);
    if (squared_length(fractions) < kMostPeriods * kMostPeriods)
      sample.push_back({{*x, *y, *z}, (*attributes_of(points).ids)[i]});
  }
  return sample;
}

/// The grid leaves out the farthest of the sample, so that outliers do not make its cells coarse.
void Curve::fit_grid(const std::vector<Sample>& sample) {
  double side = 0;
  std::vector<double> values(sample.size());
  for (std::size_t c = 0; c < 3 && !sample.empty(); ++c) {
    std::ranges::transform(sample, values.begin(), [c](const Sample& s) { return s.wrapped[c]; });
    const auto quantile = [&](std::size_t k) {
      std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(k));
      return values[k];
    };
    origin_[c] = quantile(sample.size() / 512);
    side = std::max(side, quantile(sample.size() - 1 - sample.size() / 512) - origin_[c]);
  }
  scale_ = kCells / std::max(side, 1e-200);
}

Curve::Place Curve::place_of(const Sample& point) const {
  const auto bits = [&](std::size_t c) {
    const double cell = std::clamp((point.wrapped[c] - origin_[c]) * scale_, 0.0, kCells - 1);
    return spread_bits(static_cast<std::uint32_t>(cell)) << (2 - c);
  };
  return {bits(0) | bits(1) | bits(2), point.id};
}

void Curve::cut(Rank& rank, const Points& points, const Lattice& lattice, double radius) {
  const Group& group = rank.group;
  dimension_ = 0;
  lattice_ = lattice;
  const std::uint64_t total = group.sum(points.size());
  std::vector<Sample> own;
  group.agree([&] { own = draw_sample(rank, points, total); });
  const std::vector<Sample> all = group.gather_all(own);

  std::vector<std::pair<Place, double>> work;
  group.agree([&] {
    fit_grid(all);
    const auto view = [&](const std::vector<Sample>& sample) {
      return Points::strided(reinterpret_cast<const double*>(sample.data()), sample.size(),
                             points.dimension(), sizeof(Sample));
    };
    const auto amounts = estimate_work(rank.engine(), view(own), view(all), lattice, radius, total);
    for (std::size_t k = 0; k < own.size(); ++k) work.emplace_back(place_of(own[k]), amounts[k]);
  });
  work = group.gather_all(work);
  std::ranges::sort(work);

  const StandardFloatMode mode;
  double sum = 0;
  for (auto& [place, amount] : work) amount = std::exchange(sum, sum + amount);
  cuts_.clear();
  for (const auto& [place, before] : work) {
    const auto piece = static_cast<std::size_t>(before / sum * static_cast<double>(group.size()));
    cuts_.resize(std::min(piece, group.size() - 1), place);
  }
  dimension_ = points.dimension();
}

void Curve::assign(Rank& rank, const Points& points, const char* noun, Route& route) {
  rank.group.agree([&] {
    Team& team = rank.team(points.size());
    wrapped_.reset(points, noun, lattice_, rank.kernels(), team);
    std::uint32_t* pieces = pieces_.reserve(points.size());
    const std::int64_t* ids = attributes_of(points).ids->data();
    team.for_ranges(points.size(), [&](std::size_t begin, std::size_t end, const Worker& worker) {
      PointBlock block;
      for (std::size_t first = begin; first < end; first += PointBlock::kCapacity) {
        wrapped_.admit(first, std::min(end - first, PointBlock::kCapacity), block, worker);
        const auto [axis, size] = block.columns();
        for (std::size_t k = 0; k < size; ++k) {
          const Place place = place_of({{axis[0][k], axis[1][k], axis[2][k]}, ids[first + k]});
          pieces[first + k] =
              static_cast<std::uint32_t>(std::ranges::upper_bound(cuts_, place) - cuts_.begin());
        }
      }
    });
  });
  route.lay(points.size(), points.size(), [pieces = pieces_.data()](std::size_t i) {
    return Route::Trip{pieces[i], static_cast<std::uint32_t>(i)};
  });
}

}  // namespace nearcell::mpi
