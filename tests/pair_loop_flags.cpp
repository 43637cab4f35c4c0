// The pair loop compiles with the host's flags. Without contraction, none may change a bit of these
// trajectories, so this program is built in several ways and must always reach the same digest.
#include <bit>
#include <cmath>
#include <iostream>
#include <random>
#include <vector>

#include "base/hash.hpp"
#include "nearcell/pair_loop.hpp"

namespace {

using namespace nearcell;

template <class Real>
std::uint64_t digest_of_run(const Cutoff& cutoff) {
  constexpr std::size_t kSize = 300;
  std::mt19937 engine(1);
  const auto fraction = [&] { return static_cast<double>(engine()) * 0x1p-32; };
  std::vector<Vector<double>> positions, velocities(kSize);
  std::vector<std::int32_t> types;
  std::vector<double> radii;
  for (std::size_t i = 0; i < kSize; ++i) {
    positions.push_back({7 * fraction(), 7 * fraction(), 7 * fraction()});
    types.push_back(static_cast<std::int32_t>(i % 2));
    radii.push_back(0.5 + 0.3 * fraction());
  }

  PairLoop<Real> loop(cutoff, 0.3, {.cell = Cell{7, 0, 0, 1.1, 7, 0, 0, -2.3, 7}});
  std::uint64_t digest = 0;
  for (int step = 0; step < 20; ++step) {
    loop.update(Points(positions).with_types(types).with_radii(radii));
    double energy = 0;
    loop.run(
        [](Pair<Real> pair, Real stiffness, Ends<Real> radius, Vector<Real>& kick, Real& e) {
          e = stiffness / (radius.i * radius.j + std::sqrt(pair.r2));
          kick = -e * e * pair.d;
        },
        by_type_pair(std::array{0.3, 0.2, 0.2, 0.1}), input(radii), add_to(velocities),
        sum(energy));
    loop.for_each(kSize, [&](std::size_t i) { positions[i] += 0.1 * velocities[i]; });
    digest = scramble(digest + std::bit_cast<std::uint64_t>(energy));
  }
  return digest;
}

}  // namespace

int main() {
  constexpr std::uint64_t kExpected = 0xb86bddc7bb37e7a8;
  std::uint64_t digest = 0;
  for (const Cutoff& cutoff :
       {Cutoff(1.5), Cutoff::by_type(std::array{1.5, 1.2, 1.2, 1.0}), Cutoff::sum_of_radii()})
    digest = scramble(digest + digest_of_run<float>(cutoff)) + digest_of_run<double>(cutoff);
  std::cout << std::hex << "the digest is 0x" << digest << ", and should be 0x" << kExpected
            << '\n';
  return digest == kExpected ? 0 : 1;
}
