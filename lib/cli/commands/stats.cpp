// Shows why single queries on a file are fast or slow.
#include <algorithm>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "base/hash.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "cli/commands/commands.hpp"
#include "cli/report.hpp"
#include "geometry/point_reader.hpp"
#include "io/text/text.hpp"
#include "nearcell/errors.hpp"
#include "nearcell/grid.hpp"

namespace nearcell::cli {

namespace {

constexpr std::size_t kMaxQueries = 20'000;

/// To four digits.
double shown(double value) { return io::parse_real(rounded(value, 4)).value_or(value); }

/// The work of each query of a sample.
struct Work {
  Work(const Grid& grid, const Job& job) {
    const PointReader points(job.points);
    const std::size_t queries = std::min(points.size(), kMaxQueries);
    GridQuery query(grid);
    for (std::size_t k = 0; k < queries; ++k) {
      const Vec3 p = points[stratified_sample(k, queries, points.size())];
      const Position point = grid.dimension() == 2 ? Position(p[0], p[1]) : Position(p);
      WorkCounters work;
      query.count_into(&work);
      // Each query also finds itself.
      job.request.radius ? query.within(point, *job.request.radius)
                         : query.nearest(point, job.request.k + 1);
      neighbors.push_back(std::max<std::uint64_t>(work.hits, 1) - 1);
      cells.push_back(work.cells);
      tests.push_back(work.tests);
    }
  }

  std::vector<std::uint64_t> neighbors;
  std::vector<std::uint64_t> cells;
  std::vector<std::uint64_t> tests;
};

double mean(const std::vector<std::uint64_t>& values) {
  return shown(static_cast<double>(std::reduce(values.begin(), values.end())) /
               static_cast<double>(values.size()));
}

Report percentiles(const char* name, std::vector<std::uint64_t> values) {
  std::ranges::sort(values);
  return {{"count", name},
          {"mean", mean(values)},
          {"median", values[values.size() / 2]},
          {"p99", values[values.size() * 99 / 100]},
          {"max", values.back()}};
}

Report load_of_cells(Grid& grid) {
  const std::span cells = grid.list_cells();
  std::vector<std::size_t> by_power_of_two;
  std::size_t fullest = 0;
  for (const GridCell& cell : cells) {
    const auto size = static_cast<std::size_t>(cell.end - cell.begin);
    fullest = std::max(fullest, size);
    by_power_of_two.resize(std::bit_width(fullest));
    ++by_power_of_two[std::bit_width(size) - 1];
  }
  Report histogram;
  for (std::size_t k = 0; k < by_power_of_two.size(); ++k) {
    histogram.push_back(
        {{"from", 1UL << k}, {"to", (2UL << k) - 1}, {"cells", by_power_of_two[k]}});
  }
  const GridDiagnostics diagnostics = grid.diagnostics();
  return {{"cell_width", grid.cell_width()},
          {"table", diagnostics.is_dense ? "dense" : "hashed"},
          {"occupied_cells", cells.size()},
          {"empty_share", 1 - static_cast<double>(cells.size()) / diagnostics.cells_in_bounds},
          {"fullest_cell", fullest},
          {"points_per_cell", histogram}};
}

Report statistics(const Job& job, const std::vector<double>& widths) {
  const SearchRequest& request = job.request;
  Report report = describe(job);
  if (job.points.size() == 0) throw InputError("there are no points to describe");
  GridOptions options{
      .cell = job.options.cell, .periodic = job.options.periodic, .k = request.k + 1};
  options.radius = request.radius;
  Grid grid(job.points, options, request.settings);
  const GridDiagnostics at_chosen = grid.diagnostics();
  const double chosen = grid.cell_width();

  const Work work(grid, job);
  report.update(load_of_cells(grid));
  report.update({{"queries", work.cells.size()},
                 {"per_query", Report::array({percentiles("neighbors", work.neighbors),
                                              percentiles("cells", work.cells),
                                              percentiles("tests", work.tests)})},
                 {"model_dimension", at_chosen.model_dimension},
                 {"model_spacing", at_chosen.model_spacing},
                 {"model_radius", at_chosen.model_radius}});

  std::vector<double> tried = widths;
  for (int half_octaves = -6; widths.empty() && half_octaves <= 4; ++half_octaves) {
    tried.push_back(std::clamp(chosen * std::exp2(half_octaves / 2.0), kMinRadius, kMaxLength));
  }
  if (std::ranges::count(tried, chosen) == 0) tried.push_back(chosen);
  std::ranges::sort(tried);
  for (const double width : tried) {
    options.cell_width = width;
    grid.rebuild(job.points, options);
    const Work at_width(grid, job);
    report["widths"].push_back({{"width", shown(width)},
                                {"cells", mean(at_width.cells)},
                                {"model_cells", shown(grid.diagnostics().model_cells)},
                                {"tests", mean(at_width.tests)},
                                {"model_tests", shown(grid.diagnostics().model_tests)},
                                {"chosen", width == chosen}});
  }
  return report;
}

}  // namespace

void StatsCommand::run() const {
  with_first_frame(request,
                   [&](const Job& job) { print(statistics(job, widths), request.as_json); });
}

}  // namespace nearcell::cli
