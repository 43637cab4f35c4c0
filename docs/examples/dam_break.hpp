// Weakly compressible SPH: a column of water collapses in a tank whose walls are a second set of
// points. Lengths are in particle spacings, and gravity, each mass and the rest density are 1.
// dam_break.cpp runs it.
#pragma once

#include <algorithm>
#include <cmath>
#include <nearcell/nearcell.hpp>
#include <numbers>
#include <vector>

namespace dam_break {

using nearcell::Ends, nearcell::Pair, nearcell::Vector;

constexpr double kSupport = 2.6;  // Of the Wendland kernel: twice the smoothing length.
constexpr double kContact = 1;    // Walls repel what is nearer than this.
constexpr double kPeak = 21 / (2 * std::numbers::pi * kSupport * kSupport * kSupport);
constexpr double kViscosity = 0.1;
constexpr Vector<double> kGravity = {0, 0, -1};

struct Tank {
  Vector<double> size{};
  double sound_speed = 0;
  std::vector<Vector<double>> walls, x, v, acceleration;
  std::vector<double> density;
  std::vector<double> stress;  ///< The pressure over the square of the density.
};

/// A cube of water at one end of a closed tank.
inline Tank column(int height) {
  constexpr int kLayers = 2;
  Tank tank;
  tank.size = {3.0 * height, 1.0 * height, 2.0 * height};
  tank.sound_speed = 10 * std::sqrt(2 * height);  // Ten times the speed of a free fall.
  for (int c = -kLayers; c < 2 * height + kLayers; ++c) {
    for (int b = -kLayers; b < height + kLayers; ++b) {
      for (int a = -kLayers; a < 3 * height + kLayers; ++a) {
        const Vector<double> site = {a + 0.5, b + 0.5, c + 0.5};
        if (std::min({a, b, c}) < 0 || a >= 3 * height || b >= height || c >= 2 * height) {
          tank.walls.push_back(site);
        } else if (a < height && c < height) {
          tank.x.push_back(site);
        }
      }
    }
  }
  tank.v = tank.acceleration = std::vector<Vector<double>>(tank.x.size());
  tank.density = tank.stress = std::vector<double>(tank.x.size());
  return tank;
}

inline double time_step(const Tank& tank) { return 0.3 / tank.sound_speed; }

/// The equation of state. Water at a free surface has no pressure.
inline double stress_at(double density, double sound_speed) {
  return sound_speed * sound_speed * std::max(density - 1, 0.0) / (density * density);
}

template <class Real>
Real kernel(Real r2) {
  const Real q = std::sqrt(r2) * Real(1 / kSupport), t = 1 - q;
  return Real(kPeak) * (t * t) * (t * t) * (1 + 4 * q);
}

/// The kernel's gradient at point i is this times the vector to its neighbour.
template <class Real>
Real slope(Real r2) {
  const Real t = 1 - std::sqrt(r2) * Real(1 / kSupport);
  return Real(20 * kPeak / (kSupport * kSupport)) * t * t * t;
}

/// Pressure, and an artificial viscosity between particles that approach each other.
template <class Real>
auto fluid_force(Real sound_speed) {
  const Real damping = Real(kViscosity * kSupport) * sound_speed;
  return [damping](Pair<Real> pair, Ends<Vector<Real>> v, Ends<Real> density, Ends<Real> stress,
                   Vector<Real>& acceleration) {
    const Real approach = std::max(dot(v.i - v.j, pair.d), Real(0));
    const Real viscous = damping * approach / ((density.i + density.j) * (pair.r2 + Real(0.02)));
    acceleration = -(stress.i + stress.j + viscous) * slope(pair.r2) * pair.d;
  };
}

/// Spray has no pressure, so only this keeps it in the tank.
template <class Real>
auto contact_force(Real sound_speed) {
  return [stiffness = sound_speed * sound_speed](Pair<Real> pair, Vector<Real>& acceleration) {
    const Real overlap = Real(kContact * kContact) - pair.r2;
    acceleration = -stiffness * overlap * overlap * pair.d;
  };
}

template <class Real>
class Forces {
 public:
  explicit Forces(const Tank& tank, double skin = 0.3, const nearcell::Settings& settings = {})
      : fluid_(kSupport, skin, {.include_self = true}, settings),
        walls_(kSupport, skin, {}, settings),
        wall_stress_(tank.walls.size()) {}

  /// Sets the densities, the stresses and the accelerations without gravity.
  void compute(Tank& tank) {
    using nearcell::input, nearcell::output, nearcell::add_to;
    fluid_.update(tank.x);
    walls_.update(tank.x, tank.walls);

    const auto weigh = [](Pair<Real> pair, Real& density) { density = kernel(pair.r2); };
    fluid_.run(weigh, output(tank.density));
    walls_.run(weigh, add_to(tank.density));
    fluid_.for_each(tank.x.size(), [&](std::size_t i) {
      tank.stress[i] = stress_at(tank.density[i], tank.sound_speed);
    });

    fluid_.run(fluid_force<Real>(tank.sound_speed), input(tank.v), input(tank.density),
               input(tank.stress), output(tank.acceleration));
    const auto push_back = [](Pair<Real> pair, Ends<Real> stress, Vector<Real>& acceleration) {
      acceleration = -(stress.i + stress.j) * slope(pair.r2) * pair.d;
    };
    walls_.run(push_back, input(tank.stress, wall_stress_), add_to(tank.acceleration));
    walls_.run(kContact, contact_force<Real>(tank.sound_speed), add_to(tank.acceleration));
  }

 private:
  nearcell::PairLoop<Real> fluid_, walls_;
  std::vector<double> wall_stress_;  // These walls have no pressure of their own.
};

inline void advance(Tank& tank, auto& forces) {
  forces.compute(tank);
  const double step = time_step(tank);
  for (std::size_t i = 0; i < tank.x.size(); ++i) {
    tank.v[i] += step * (tank.acceleration[i] + kGravity);
    tank.x[i] += step * tank.v[i];
  }
}

}  // namespace dam_break
