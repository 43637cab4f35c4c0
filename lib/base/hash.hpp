#pragma once

#include <cstdint>

namespace nearcell {

/// An odd constant whose multiples spread evenly over 64 bits: 2^64 over the golden ratio.
inline constexpr std::uint64_t kGoldenStep = 0x9e3779b97f4a7c15;

/// The SplitMix64 finaliser: a bijection in which every bit depends on every other.
constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

/// One item from stratum `k` of `strata` equal ranges of `size` items. An even stride would fall in
/// step with the planes of a lattice.
constexpr std::uint64_t stratified_sample(std::uint64_t k, std::uint64_t strata,
                                          std::uint64_t size) {
  const std::uint64_t jitter = ((scramble(k + kGoldenStep) >> 32) * size) >> 32;
  return (k * size + jitter) / strata;
}

}  // namespace nearcell
