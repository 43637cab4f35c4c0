#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace nearcell {

/// Adds finite doubles that are not negative, without rounding, so the order of the terms and of
/// partial sums cannot change the total. It is one fixed-point number over double's whole range.
class ExactSum {
 public:
  void add(double term) {
    const auto bits = std::bit_cast<std::uint64_t>(term);
    const std::uint64_t exponent = bits >> kFractionBits;
    const std::uint64_t leading = exponent == 0 ? 0 : std::uint64_t{1} << kFractionBits;
    const std::uint64_t mantissa = (bits & ((std::uint64_t{1} << kFractionBits) - 1)) | leading;
    const std::uint64_t position = exponent == 0 ? 0 : exponent - 1;
    carry_in(position / 64, mantissa << (position % 64));
    carry_in(position / 64 + 1, (mantissa >> 1) >> (63 - position % 64));
  }

  void add(const ExactSum& other) {
    for (std::size_t limb = 0; limb < limbs_.size(); ++limb) carry_in(limb, other.limbs_[limb]);
  }

  /// The total, to within two units in the last place.
  [[nodiscard]] double value() const {
    double total = 0;
    for (std::size_t limb = 0; limb < limbs_.size(); ++limb) {
      total += std::ldexp(static_cast<double>(limbs_[limb]), static_cast<int>(64 * limb) - 1074);
    }
    return total;
  }

 private:
  static constexpr int kFractionBits = 52;

  void carry_in(std::size_t limb, std::uint64_t amount) {
    for (; amount != 0; ++limb) {
      limbs_[limb] += amount;
      amount = limbs_[limb] < amount ? 1 : 0;
    }
  }

  // 2,098 bits hold any double, and the rest the carries of 2^64 terms.
  std::array<std::uint64_t, 34> limbs_{};
};

}  // namespace nearcell
