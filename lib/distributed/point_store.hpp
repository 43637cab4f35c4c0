// Points with their ids, types and radii, in memory of our own.
#pragma once

#include "distributed/communication_plan.hpp"
#include "geometry/attributes.hpp"
#include "geometry/point_reader.hpp"

namespace nearcell::mpi {

class PointStore {
 public:
  [[nodiscard]] const Points& points() const { return points_; }
  [[nodiscard]] std::span<const std::int64_t> ids() const { return {ids_.data(), points_.size()}; }

  /// Collective. Takes the arrivals of `points` along `plan`.
  void receive(const Points& points, CommunicationPlan& plan) {
    fill(points, plan.arrivals(),
         [&](auto& memory, const auto& column_of) { plan.forward(column_of(points), memory); });
  }

  /// Takes the points with the given numbers, which count through `first` and then `second`.
  template <class Numbers>
  void gather(const Points& first, const Points& second, std::size_t count,
              const Numbers& number_at, Team& team) {
    fill(first, count, [&](auto& memory, const auto& column_of) {
      auto* out = memory.reserve(count);
      team.for_ranges(count, [&](std::size_t begin, std::size_t end) {
        const auto a = column_of(first);
        const auto b = column_of(second);
        const std::size_t size = first.size();
        for (std::size_t k = begin; k < end; ++k) {
          const std::size_t number = number_at(k);
          out[k] = number < size ? a[number] : b[number - size];
        }
      });
    });
  }

 private:
  /// Calls write(memory, column_of) for each array that `model` has.
  template <class Write>
  void fill(const Points& model, std::size_t size, const Write& write) {
    points_ = {};
    write(positions_, [](const Points& p) { return PointReader(p); });
    write(ids_, [](const Points& p) { return attributes_of(p).ids->data(); });
    Points points = Points::strided(reinterpret_cast<const double*>(positions_.data()), size,
                                    model.dimension(), sizeof(Vec3))
                        .with_ids({ids_.data(), size});
    if (attributes_of(model).types) {
      write(types_, [](const Points& p) { return attributes_of(p).types->data(); });
      points = points.with_types({types_.data(), size});
    }
    if (attributes_of(model).radii) {
      write(radii_, [](const Points& p) { return attributes_of(p).radii->data(); });
      points = points.with_radii({radii_.data(), size});
    }
    points_ = points;
  }

  Points points_;
  Buffer<Vec3> positions_;
  Buffer<std::int64_t> ids_;
  Buffer<std::int32_t> types_;
  Buffer<double> radii_;
};

}  // namespace nearcell::mpi
