// Flexible three-site water with a reaction field: charges, parameters by type pair and exclusions.
// Units are nm, ps, kJ/mol and atomic masses. water.cpp runs it.
#pragma once

#include <cmath>
#include <nearcell/nearcell.hpp>
#include <random>
#include <vector>

namespace water {

using nearcell::Ends, nearcell::Pair, nearcell::Vector;

constexpr double kCutoff = 0.9;
constexpr double kStep = 0.0005;
constexpr double kBondLength = 0.1012, kBondStiffness = 443153;
constexpr double kAngle = 1.9764, kAngleStiffness = 317.56;
constexpr double kCoulomb = 138.935458;
// With a conductor beyond the cutoff, unit charges have the energy 1/r + kField r^2 - kFieldShift.
constexpr double kField = 0.5 / (kCutoff * kCutoff * kCutoff), kFieldShift = 1.5 / kCutoff;

// Type 0 is oxygen, and type 1 is hydrogen.
constexpr std::array kMass = {15.9994, 1.008};
constexpr std::array kCharge = {-0.82, 0.41};
constexpr std::array<std::array<double, 2>, 4> kC6AndC12 = {{{2.6171e-3, 2.6331e-6}, {}, {}, {}}};

/// Each oxygen is followed by its two hydrogens. Nothing is wrapped, so molecules stay whole.
struct Box {
  double side = 0;
  std::vector<Vector<double>> x, v, forces;
  std::vector<std::int32_t> types;
  std::vector<double> charges;
};

/// Molecules at rest on a cubic lattice, at the density of the liquid and turned at random.
inline Box lattice(int per_side, unsigned seed = 1) {
  constexpr double kSpacing = 0.3104;
  std::mt19937 random(seed);
  const auto draw = [&] { return std::ldexp(random(), -32) - 0.5; };
  const auto unit = [](const Vector<double>& a) { return a / std::sqrt(dot(a, a)); };
  Box box;
  box.side = per_side * kSpacing;
  for (int k = 0; k < per_side * per_side * per_side; ++k) {
    const std::array site = {k % per_side, k / per_side % per_side, k / per_side / per_side};
    const Vector<double> oxygen = {kSpacing * site[0], kSpacing * site[1], kSpacing * site[2]};
    const Vector<double> along = unit({draw(), draw(), draw()});
    const Vector<double> across = unit(cross(along, {draw(), draw(), draw()}));
    const Vector<double> turned = std::cos(kAngle) * along + std::sin(kAngle) * across;
    box.x.insert(box.x.end(),
                 {oxygen, oxygen + kBondLength * along, oxygen + kBondLength * turned});
    box.types.insert(box.types.end(), {0, 1, 1});
  }
  for (const std::int32_t type : box.types) box.charges.push_back(kCharge[type]);
  box.v.resize(box.x.size());
  box.forces.resize(box.x.size());
  return box;
}

inline nearcell::SearchOptions search_options(const Box& box) {
  std::vector<nearcell::Exclusions::Pair> bonded;
  for (std::int64_t o = 0; o < std::ssize(box.x); o += 3)
    bonded.insert(bonded.end(), {{o, o + 1}, {o, o + 2}, {o + 1, o + 2}});
  const nearcell::Cell cell{box.side, box.side, box.side};
  return {.cell = cell, .exclusions = nearcell::Exclusions(bonded)};
}

/// What acts between atoms of different molecules.
template <class Real>
class PairForces {
 public:
  explicit PairForces(const Box& box, double skin = 0.1, const nearcell::Settings& settings = {})
      : loop_(kCutoff, skin, search_options(box), settings) {}

  static constexpr auto kForce = [](Pair<Real> pair, Ends<Real> charge, Vector<Real> c6_and_c12,
                                    Vector<Real>& force) {
    const Real s = 1 / std::sqrt(pair.r2), s2 = s * s, s6 = s2 * s2 * s2;
    const Real coulomb = Real(kCoulomb) * charge.i * charge.j * (Real(2 * kField) - s * s2);
    force = (coulomb + (6 * c6_and_c12[0] - 12 * c6_and_c12[1] * s6) * s6 * s2) * pair.d;
  };

  void compute(Box& box) {
    loop_.update(nearcell::Points(box.x).with_types(box.types));
    loop_.run(kForce, nearcell::input(box.charges), nearcell::by_type_pair(kC6AndC12),
              nearcell::output(box.forces));
  }

  /// At the positions of the last compute(). Each pair's energy is zero at the cutoff.
  double energy(const Box& box) {
    const auto of_pair = [](Pair<Real> pair, Ends<Real> charge, Vector<Real> c6_and_c12, Real& u) {
      constexpr Real kCut2 = 1 / (kCutoff * kCutoff), kCut6 = kCut2 * kCut2 * kCut2;
      const Real s = 1 / std::sqrt(pair.r2), s2 = s * s, s6 = s2 * s2 * s2;
      u = Real(kCoulomb) * charge.i * charge.j * (s + Real(kField) * pair.r2 - Real(kFieldShift)) +
          (c6_and_c12[1] * (s6 + kCut6) - c6_and_c12[0]) * (s6 - kCut6);
    };
    double from_both_ends = 0;
    loop_.run(of_pair, nearcell::input(box.charges), nearcell::by_type_pair(kC6AndC12),
              nearcell::sum(from_both_ends));
    return from_both_ends / 2;
  }

 private:
  nearcell::PairLoop<Real> loop_;
};

/// Adds the forces within each molecule, and returns their energy.
inline double add_bonded_forces(Box& box) {
  double energy = 0;
  for (std::size_t o = 0; o < box.x.size(); o += 3) {
    const Vector<double> a = box.x[o + 1] - box.x[o], b = box.x[o + 2] - box.x[o];
    const double ra = std::sqrt(dot(a, a)), rb = std::sqrt(dot(b, b));
    const Vector<double> ua = a / ra, ub = b / rb;
    const double cosine = dot(ua, ub), bend = std::acos(cosine) - kAngle;
    const double torque = kAngleStiffness * bend / std::sqrt(1 - cosine * cosine);
    const double da = ra - kBondLength, db = rb - kBondLength;
    // Excluded pairs still feel the reaction field. For a neutral molecule, that is its dipole's.
    const Vector<double> dipole = kCharge[1] * (a + b);
    const Vector<double> reaction = 2 * kCoulomb * kField * kCharge[1] * dipole;
    const Vector<double> fa =
        torque / ra * (ub - cosine * ua) - kBondStiffness * da * ua + reaction;
    const Vector<double> fb =
        torque / rb * (ua - cosine * ub) - kBondStiffness * db * ub + reaction;
    box.forces[o] -= fa + fb;
    box.forces[o + 1] += fa;
    box.forces[o + 2] += fb;
    energy += (kBondStiffness * (da * da + db * db) + kAngleStiffness * bend * bend) / 2 -
              kCoulomb * kField * dot(dipole, dipole);
  }
  return energy;
}

/// One step of leapfrog. Returns the energy at its start, apart from that of the pair forces.
inline double advance(Box& box, auto& pair_forces) {
  pair_forces.compute(box);
  double energy = add_bonded_forces(box);
  for (std::size_t i = 0; i < box.x.size(); ++i) {
    const double mass = kMass[box.types[i]];
    const Vector<double> kick = kStep / mass * box.forces[i], midway = box.v[i] + 0.5 * kick;
    energy += mass * dot(midway, midway) / 2;
    box.v[i] += kick;
    box.x[i] += kStep * box.v[i];
  }
  return energy;
}

}  // namespace water
