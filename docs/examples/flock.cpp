// Birds in a periodic sky, each turning towards the heading of its 7 nearest.
#include <cmath>
#include <cstdio>
#include <nearcell/nearcell.hpp>
#include <random>
#include <vector>

using Vector = std::array<double, 3>;

double length(const Vector& v) { return std::hypot(v[0], v[1], v[2]); }

int main() {
  constexpr int kBirds = 1000;
  std::mt19937 random(1);
  const auto draw = [&](double width) {
    const auto one = [&] { return width * (std::ldexp(random(), -32) - 0.5); };
    return Vector{one(), one(), one()};
  };
  std::vector<Vector> positions(kBirds), headings(kBirds), next(kBirds);
  for (Vector& position : positions) position = draw(10);
  for (Vector& heading : headings) heading = draw(1);

  nearcell::Searcher searcher;
  nearcell::NearestList list;
  double order = 0;
  for (int step = 0; step <= 300; ++step) {
    searcher.nearest(positions, 7, {.cell = nearcell::Cell{10, 10, 10}}, list);
    Vector mean{};
    for (int i = 0; i < kBirds; ++i) {
      Vector pull = draw(1);
      for (const int j : list[i]) {
        for (int c = 0; c < 3; ++c) pull[c] += headings[j][c];
      }
      for (int c = 0; c < 3; ++c) {
        next[i][c] = pull[c] / length(pull);
        positions[i][c] += 0.2 * next[i][c];  // There is no need to wrap them.
        mean[c] += next[i][c] / kBirds;
      }
    }
    headings.swap(next);
    order = length(mean);
    if (step % 100 == 0) std::printf("step %3d  order %.2f\n", step, order);
  }
  return order > 0.9 ? 0 : 1;
}
