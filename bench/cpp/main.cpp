#include <benchmark/benchmark.h>

#include <CLI/CLI.hpp>
#include <iostream>

#include "cases.hpp"
#include "nearcell/settings.hpp"
#include "probes.hpp"

int main(int argc, char** argv) try {
  nearcell::bench::PeakMemory::prepare();
  nearcell::bench::Plan plan;
  CLI::App app("Times nearcell beside nanoflann. Google Benchmark's own options work too.");
  app.allow_extras();
  app.add_option("--seed", plan.seed, "Chooses the point sets")->capture_default_str();
  app.add_option("--scale", plan.scale, "Multiplies the sizes of the large sets")
      ->check(CLI::Range(1e-3, 1e3))
      ->capture_default_str();
  app.add_option("--seconds", plan.seconds, "How long to repeat each timing")
      ->capture_default_str();
  CLI11_PARSE(app, argc, argv);

  benchmark::Initialize(&argc, argv);
  benchmark::AddCustomContext("simd", std::string(nearcell::simd_names().front()));
  benchmark::AddCustomContext("seed", std::to_string(plan.seed));
  benchmark::AddCustomContext("scale", std::to_string(plan.scale));
  nearcell::bench::register_radius_cases(plan);
  nearcell::bench::register_nearest_cases(plan);
  nearcell::bench::register_grid_cases(plan);
  nearcell::bench::register_rule_cases(plan);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return 0;
} catch (const std::exception& error) {
  std::cerr << "nearcell_bench: " << error.what() << '\n';
  return 1;
}
