// Prints a fingerprint of every output, which must not depend on how this program was built.
#include <bit>
#include <iostream>
#include <nearcell/nearcell.hpp>
#include <random>
#include <vector>

int main() try {
  std::mt19937_64 engine(1);
  std::vector<std::array<double, 3>> points(5000);
  for (auto& point : points) {
    for (double& x : point) x = static_cast<double>(engine() >> 11) * 0x1p-47;
  }
  const nearcell::WithinOptions options{
      .cell = nearcell::Cell{17.1, 0.3, 0.7, 5.3, 16.9, 0.1, -2.3, 4.1, 18.3},
      .shifts = true,
      .distances = true,
      .vectors = true};
  for (const std::string_view simd : nearcell::simd_names()) {
    const auto list =
        nearcell::within<nearcell::CsrList>(points, 2.5, options, {.simd = std::string(simd)});
    std::uint64_t fingerprint = nearcell::digest(list);
    for (const auto values : {list.distances(), list.vectors()}) {
      for (const double value : values)
        fingerprint = 3 * fingerprint + std::bit_cast<std::uint64_t>(value);
    }
    std::cout << list.entries() << ' ' << fingerprint << '\n';
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
