#include <iostream>
#include <nearcell/nearcell.hpp>
#include <vector>

int main() {
  const std::vector<std::array<double, 3>> points = {{0, 0, 0}, {1, 1, 0}, {9, 0, 0}, {5, 5, 5}};
  const auto list = nearcell::within(points, 2.8, {.cell = nearcell::Cell{10, 10, 10}});
  for (const int j : list[0]) std::cout << j << '\n';  // 1, and 2 across the cell's face
}
