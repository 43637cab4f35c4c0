// Runs the tank of dam_break.hpp with forces in float. It fails unless the water reaches the far
// wall, and none of it leaks.
#include "dam_break.hpp"

#include <cstdio>

int main() {
  dam_break::Tank tank = dam_break::column(8);
  dam_break::Forces<float> forces(tank);

  double front = 0;
  for (int step = 0; step <= 1500; ++step) {
    dam_break::advance(tank, forces);
    for (const nearcell::Vector<double>& x : tank.x) {
      front = std::max(front, x[0]);
      for (std::size_t c = 0; c < 3; ++c) {
        if (x[c] < -0.5 || x[c] > tank.size[c] + 0.5) return 1;
      }
    }
    if (step % 150 == 0)
      std::printf("time %5.2f  front %5.2f\n", step * dam_break::time_step(tank), front);
  }
  return front > tank.size[0] - 1 ? 0 : 1;
}
