// Values with one point in each vector lane, in the vector types of GCC and Clang.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ranges>
#include <type_traits>
#include <utility>

#include "nearcell/vector.hpp"

namespace nearcell::detail {

#ifdef __AVX512F__
inline constexpr std::size_t kVectorBytes = 64;
#else
inline constexpr std::size_t kVectorBytes = 32;
#endif

template <class T, std::size_t kLanes>
struct Simd {
  using Type [[gnu::vector_size(kLanes * sizeof(T))]] = T;
};

/// An integer as wide as Real, so that both have the same number of lanes.
template <class Real>
using IntOf = std::conditional_t<sizeof(Real) == 4, std::int32_t, std::int64_t>;

/// How an element of a host's array appears in a loop of precision Real: a number, or several.
template <class Element, class Real>
struct Field {
  static_assert(std::is_trivially_destructible_v<Element> && !std::is_pointer_v<Element> &&
                    !std::ranges::view<Element>,
                "an element must hold its numbers itself, as std::array does");

  using Host = std::remove_cvref_t<decltype(std::declval<Element&>()[0])>;
  static constexpr std::size_t kHostSize = sizeof(Element) / sizeof(Host);
  static constexpr std::size_t kSize = kHostSize == 2 ? 3 : kHostSize;
  using Number = Field<Host, Real>::Number;
  using Value = Vector<Number, kSize>;

  static auto& at(auto& value, std::size_t c) { return value[c]; }
};

template <class Element, class Real>
  requires std::is_arithmetic_v<Element>
struct Field<Element, Real> {
  using Host = Element;
  static constexpr std::size_t kHostSize = 1;
  static constexpr std::size_t kSize = 1;
  using Number = std::conditional_t<std::is_floating_point_v<Element>, Real, IntOf<Real>>;
  using Value = Number;

  static auto& at(auto& value, std::size_t) { return value; }
};

template <class Range>
using ElementOf = std::remove_cvref_t<decltype(std::declval<Range&>()[0])>;

/// Calls body(c) for each c under kCount. A loop might be left for the vectoriser to trip over.
template <std::size_t kCount, class Body>
[[gnu::always_inline]] inline void unrolled(const Body& body) {
  [&]<std::size_t... kEach>(std::index_sequence<kEach...>) {
    (body(kEach), ...);
  }(std::make_index_sequence<kCount>());
}

/// A field's value in each lane.
template <class F, std::size_t kLanes>
struct Lanes {
  using Number = F::Number;
  using Value = F::Value;

  static Value from_host(const auto& element) {
    Value value{};
    unrolled<F::kHostSize>(
        [&](std::size_t c) { F::at(value, c) = static_cast<Number>(F::at(element, c)); });
    return value;
  }

  [[nodiscard]] Value get(std::size_t lane) const {
    Value value;
    unrolled<F::kSize>([&](std::size_t c) { F::at(value, c) = numbers[c][lane]; });
    return value;
  }

  void set(std::size_t lane, const Value& value) {
    unrolled<F::kSize>([&](std::size_t c) { numbers[c][lane] = F::at(value, c); });
  }

  // Tables keep these in scratch, which is aligned to no more than 64 bytes.
  alignas(std::min<std::size_t>(kLanes * sizeof(Number), 64)) Number numbers[F::kSize][kLanes];
};

}  // namespace nearcell::detail
