// The small vectors that a pair function works with.
#pragma once

#include <concepts>
#include <cstddef>

namespace nearcell {

template <class T, std::size_t N = 3>
struct Vector {
  T components[N];

  constexpr T& operator[](std::size_t c) { return components[c]; }
  constexpr const T& operator[](std::size_t c) const { return components[c]; }

  // So that a range of them can be Points.
  constexpr const T* data() const { return components; }

  friend constexpr Vector operator+(Vector a, const Vector& b) { return a += b; }
  friend constexpr Vector operator-(Vector a, const Vector& b) { return a -= b; }
  friend constexpr Vector operator-(const Vector& a) { return a * -1; }
  friend constexpr Vector operator*(Vector a, T factor) { return a *= factor; }
  friend constexpr Vector operator*(T factor, Vector a) { return a *= factor; }
  friend constexpr Vector operator/(const Vector& a, T divisor)
    requires std::floating_point<T>
  {
    return a * (1 / divisor);
  }

  constexpr Vector& operator+=(const Vector& b) {
    for (std::size_t c = 0; c < N; ++c) components[c] += b[c];
    return *this;
  }
  constexpr Vector& operator-=(const Vector& b) {
    for (std::size_t c = 0; c < N; ++c) components[c] -= b[c];
    return *this;
  }
  constexpr Vector& operator*=(T factor) {
    for (std::size_t c = 0; c < N; ++c) components[c] *= factor;
    return *this;
  }
};

template <class T>
constexpr T dot(const Vector<T>& a, const Vector<T>& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

template <class T>
constexpr Vector<T> cross(const Vector<T>& a, const Vector<T>& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

}  // namespace nearcell
