// Grid and GridQuery: they check the request, and own the memory.
#include "nearcell/grid.hpp"

#include <cstring>

#include "api/grid_state.hpp"
#include "base/float_mode.hpp"
#include "base/message.hpp"
#include "nearcell/errors.hpp"

namespace nearcell {

void Grid::State::build(const Points& given, const GridOptions& options) {
  const StandardFloatMode mode;
  check_shape(given, kPointsName);
  check_plain(given);
  const Lattice lattice({options.cell, options.periodic}, given.dimension());
  const NearestRules usual = NearestRules::checked(options.k, {});
  check_length(options.radius.value_or(0), "the radius");
  check_length(options.cell_width.value_or(1), "the cell width");
  if (options.cell_width == 0) throw InputError("the cell width must not be 0");

  team.assemble(given.size());
  sampler.reset(given, kPointsName, lattice, kernels, team);
  Vec3* copy = coordinates.reserve(given.size());
  team.for_ranges(given.size(), [&](std::size_t begin, std::size_t end) {
    sampler.originals().with_points([&](const auto at) {
      for (std::size_t i = begin; i < end; ++i) copy[i] = at(i);
    });
  });
  points = Points::strided(reinterpret_cast<const double*>(copy), given.size(), given.dimension(),
                           sizeof(Vec3));

  model = CostModel::of(sampler);
  usual_radius = options.radius.value_or(model.kth_distance(static_cast<double>(usual.k)));
  const CellGrid cells(options.cell_width.value_or(model.best_width(usual_radius)));
  index.build(points, kPointsName, lattice, {Index::kSmallLeaf, cells}, kernels, team);
  table.build(index, cells, team);
  // Emptying the grid must not allocate, since it follows an allocation that failed.
  if (given.size() > 0) team.equalize_scratch();
}

Grid::Grid(const Settings& settings) : Grid(Points(), {}, settings) {}

Grid::Grid(const Points& points, const GridOptions& options, const Settings& settings)
    : state_(std::make_unique<State>(settings)) {
  state_->build(points, options);
}

Grid::Grid(Grid&& other) noexcept = default;
Grid& Grid::operator=(Grid&& other) noexcept = default;
Grid::~Grid() = default;

void Grid::rebuild(const Points& points, const GridOptions& options) {
  try {
    state_->build(points, options);
  } catch (...) {
    state_->build(Points::interleaved<double>(nullptr, 0, dimension()), {});
    throw;
  }
}

std::size_t Grid::size() const { return state_->points.size(); }
std::size_t Grid::dimension() const { return state_->points.dimension(); }
double Grid::cell_width() const { return state_->table.grid().width(); }

GridDiagnostics Grid::diagnostics() const {
  const StandardFloatMode mode;
  const CostModel& model = state_->model;
  const double radius = state_->usual_radius;
  const Box& box = state_->index.root().box;
  const CellGrid& cells = state_->table.grid();
  const auto [x, y, z] = sides(Box{cells.cell_of(box.low), cells.cell_of(box.high)});
  return {state_->table.is_dense(),
          (x + 1) * (y + 1) * (z + 1),
          model.dimension,
          model.spacing,
          radius,
          model.cells(radius, cell_width()),
          model.tests(radius, cell_width())};
}

Grid::operator Points() const { return with_index(state_->points, state_->index); }

std::span<const std::int32_t> Grid::order() const {
  return {reinterpret_cast<const std::int32_t*>(state_->index.order()), size()};
}

std::array<double, 3> Grid::wrapped(std::size_t position) const {
  return state_->index.wrapped(position);
}

std::span<const GridCell> Grid::list_cells() {
  const StandardFloatMode mode;
  return state_->table.list_cells(state_->team.assemble(size()));
}

void Grid::reorder_bytes(void* values, std::size_t count, std::size_t bytes_each) {
  if (count == 0 && size() == 0) return;
  if (size() == 0 || count == 0 || count % size() != 0) {
    throw InputError(message("an array to reorder has ", count,
                             " elements, which is not the same number for each of ", size(),
                             " points"));
  }
  const std::size_t width = count / size() * bytes_each;
  auto* sorted = static_cast<std::byte*>(values);
  Team& team = state_->team.assemble(size());
  const std::byte* before =
      team.copy(std::span<const std::byte>(sorted, size() * width), state_->unsorted).data();
  const std::uint32_t* order = state_->index.order();
  team.for_ranges(size(), [=](std::size_t begin, std::size_t end) {
    constexpr std::size_t kAhead = 16;
    for (std::size_t k = begin; k < end; ++k) {
      kernels::prefetch(before + order[std::min(k + kAhead, end - 1)] * width);
      std::memcpy(sorted + k * width, before + order[k] * width, width);
    }
  });
}

const Grid::State& state_of(const Grid& grid) { return *grid.state_; }

struct GridQuery::State {
  /// Frees the last result, and runs search(the searcher, the coordinates of `point`).
  template <class Search>
  auto run(const Position& point, const Search& search) {
    const StandardFloatMode mode;
    scratch.clear();
    scratch.reserve(scratch.wanted());
    PointSearch searcher(state_of(grid).view(), scratch, counters);
    return search(searcher, coordinates(point));
  }

  [[nodiscard]] const Vec3& coordinates(const Position& point) const {
    if (point.dimension() != grid.dimension()) {
      throw InputError(message("the query is ", point.dimension(), "-D, but the points are ",
                               grid.dimension(), "-D"));
    }
    return point.coordinates();
  }

  const Grid& grid;
  Arena scratch = Arena();
  WorkCounters* counters = nullptr;
};

GridQuery::GridQuery(const Grid& grid) : state_(std::make_unique<State>(State{grid})) {
  state_->scratch.reserve(std::size_t{64} << 10);
}

GridQuery::GridQuery(GridQuery&& other) noexcept = default;
GridQuery& GridQuery::operator=(GridQuery&& other) noexcept = default;
GridQuery::~GridQuery() = default;

std::span<const Neighbor> GridQuery::within(const Position& point, double radius, bool inclusive) {
  return state_->run(point, [&](PointSearch& search, const Vec3& query) {
    return search.within(query, radius, inclusive);
  });
}

std::span<const Neighbor> GridQuery::nearest(const Position& point, std::int64_t k,
                                             std::optional<double> max_distance) {
  return state_->run(point, [&](PointSearch& search, const Vec3& query) {
    return search.nearest(query, NearestRules::checked(k, max_distance));
  });
}

std::span<const std::int32_t> GridQuery::in_box(const Position& low, const Position& high) {
  const auto found = state_->run(low, [&](PointSearch& search, const Vec3& corner) {
    return search.in_box({corner, state_->coordinates(high)}, 0);
  });
  return {reinterpret_cast<const std::int32_t*>(found.data()), found.size()};
}

void GridQuery::count_into(WorkCounters* counters) { state_->counters = counters; }

}  // namespace nearcell
