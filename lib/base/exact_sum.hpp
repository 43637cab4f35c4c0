#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace nearcell {

/// Adds doubles without rounding, so the order of the terms and of partial sums cannot change the
/// total. It is one fixed-point number over double's whole range.
class ExactSum {
 public:
  void add(double term) {
    if (!std::isfinite(term)) {
      not_finite_ += term;
      return;
    }
    const auto bits = std::bit_cast<std::uint64_t>(std::abs(term));
    const std::uint64_t exponent = bits >> kFractionBits;
    const std::uint64_t leading = exponent == 0 ? 0 : std::uint64_t{1} << kFractionBits;
    const std::uint64_t mantissa = (bits & ((std::uint64_t{1} << kFractionBits) - 1)) | leading;
    const std::uint64_t position = exponent == 0 ? 0 : exponent - 1;
    // The two signs are kept apart, since a total near zero would borrow through every limb.
    Limbs& limbs = by_sign_[std::signbit(term) ? 1 : 0];
    carry_in(limbs, position / 64, mantissa << (position % 64));
    carry_in(limbs, position / 64 + 1, (mantissa >> 1) >> (63 - position % 64));
  }

  void add(const ExactSum& other) {
    not_finite_ += other.not_finite_;
    for (std::size_t sign = 0; sign < 2; ++sign) {
      for (std::size_t limb = 0; limb < kLimbs; ++limb)
        carry_in(by_sign_[sign], limb, other.by_sign_[sign][limb]);
    }
  }

  /// The total, to within two units in the last place.
  [[nodiscard]] double value() const {
    if (std::isnan(not_finite_)) return std::numeric_limits<double>::quiet_NaN();
    if (not_finite_ != 0) return not_finite_;
    const bool negative = std::lexicographical_compare(by_sign_[0].rbegin(), by_sign_[0].rend(),
                                                       by_sign_[1].rbegin(), by_sign_[1].rend());
    const Limbs& larger = by_sign_[negative ? 1 : 0];
    const Limbs& smaller = by_sign_[negative ? 0 : 1];
    double total = 0;
    bool borrow = false;
    for (std::size_t limb = 0; limb < kLimbs; ++limb) {
      const std::uint64_t difference = larger[limb] - smaller[limb] - (borrow ? 1 : 0);
      borrow = borrow ? larger[limb] <= smaller[limb] : larger[limb] < smaller[limb];
      if (difference == 0) continue;
      total += std::ldexp(static_cast<double>(difference), static_cast<int>(64 * limb) - 1074);
    }
    return negative ? -total : total;
  }

 private:
  static constexpr int kFractionBits = 52;
  // 2,098 bits hold any double, and the rest the carries of 2^64 terms.
  static constexpr std::size_t kLimbs = 34;
  using Limbs = std::array<std::uint64_t, kLimbs>;

  static void carry_in(Limbs& limbs, std::size_t limb, std::uint64_t amount) {
    bool carry = (limbs[limb] += amount) < amount;
    while (carry) carry = ++limbs[++limb] == 0;
  }

  std::array<Limbs, 2> by_sign_{};
  double not_finite_ = 0;
};

}  // namespace nearcell
