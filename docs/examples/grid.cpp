// Queries a Grid that is built once: one point at a time, and as a batch.
#include <iostream>
#include <nearcell/nearcell.hpp>
#include <vector>

int main() {
  std::vector<std::array<double, 2>> wall(100);
  for (std::size_t i = 0; i < wall.size(); ++i) wall[i] = {static_cast<double>(i), 0};
  const nearcell::Grid grid(wall, {.radius = 1.5});

  nearcell::GridQuery query(grid);
  for (const nearcell::Neighbor& near : query.within({10.2, 1}, 1.5))
    std::cout << near.index << ' ';
  std::cout << "| " << query.nearest({500, 500}, 1)[0].index;
  std::cout << " | " << query.in_box({20, -1}, {30, 1}).size();

  const std::vector<std::array<double, 2>> drops = {{3.4, 2}, {70.6, 9}};
  const auto list = nearcell::nearest(grid, 2, {.queries = drops});
  std::cout << " | " << list[1][0] << ' ' << list[1][1] << '\n';
}
