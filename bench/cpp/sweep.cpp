// Times one case of the sweep on one thread, through C++, C and nanoflann, and prints the seconds
// as JSON. The suite writes the points as raw doubles, three each.
#include <CLI/CLI.hpp>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

#include "nanoflann_peer.hpp"
#include "nearcell.h"
#include "nearcell/nearcell.hpp"
#include "probes.hpp"

namespace nearcell::bench {

namespace {

#ifdef __clang__
constexpr const char* kCompiler = __VERSION__;
#else
constexpr const char* kCompiler = "GCC " __VERSION__;
#endif

/// A set in the layout and precision that a user would hold it in.
class HeldSet {
 public:
  HeldSet(const std::string& path, std::size_t dimension, bool as_floats)
      : triples(std::filesystem::file_size(path) / sizeof(Triples::value_type)) {
    std::ifstream(path, std::ios::binary)
        .read(reinterpret_cast<char*>(triples.data()),
              static_cast<std::streamsize>(std::span(triples).size_bytes()));
    for (const auto& point : triples) {
      if (as_floats) floats_.insert(floats_.end(), point.begin(), point.begin() + dimension);
      if (!as_floats) doubles_.insert(doubles_.end(), point.begin(), point.begin() + dimension);
    }
    c_points.size = triples.size();
    c_points.dimension = dimension;
    c_points.floats = floats_.data();
    c_points.doubles = doubles_.data();
    points = as_floats ? Points::interleaved(floats_.data(), triples.size(), dimension)
                       : Points::interleaved(doubles_.data(), triples.size(), dimension);
  }

  Triples triples;
  Points points;
  nearcell_points c_points{};

 private:
  std::vector<float> floats_;
  std::vector<double> doubles_;
};

struct Case {
  std::optional<HeldSet> points;
  std::optional<HeldSet> queries;
  std::vector<double> cell;
  double radius = 0;
  int k = 0;
  bool half = false;
  bool shifts = false;
  bool distances = false;
  bool vectors = false;
  double seconds = 0;

  /// Of any of the four kinds, with what they have in common.
  template <class Options>
  [[nodiscard]] Options options() const {
    Options all{};
    all.shifts = shifts;
    all.vectors = vectors;
    if constexpr (requires { all.half; }) {
      all.half = half;
      all.distances = distances;
    }
    if constexpr (requires { all.cell; }) {
      if (!cell.empty()) all.cell = Cell(cell);
      if (queries) all.queries = queries->points;
    } else {
      all.space.cell = cell.data();
      all.space.cell_size = cell.size();
      if (queries) all.queries = &queries->c_points;
    }
    return all;
  }

  template <class List>
  void search(Searcher& searcher, List& list) const {
    if constexpr (std::same_as<List, NearestList>) {
      searcher.nearest(points->points, k, options<NearestOptions>(), list);
    } else {
      searcher.within(points->points, radius, options<WithinOptions>(), list);
    }
  }
};

template <class Handle, class Search>
double time_c(const Case& job, nearcell_status (*create)(Handle**), void (*destroy)(Handle*),
              const Search& search) {
  nearcell_settings settings{};
  settings.threads = 1;
  nearcell_searcher* searcher = nullptr;
  Handle* list = nullptr;
  const auto check = [](nearcell_status status) {
    if (status != NEARCELL_OK) throw std::runtime_error(nearcell_error_message());
  };
  check(nearcell_searcher_create(&settings, &searcher));
  check(create(&list));
  const double best = best_seconds(job.seconds, [&] { check(search(searcher, list)); });
  destroy(list);
  nearcell_searcher_destroy(searcher);
  return best;
}

double time_c(const Case& job, bool csr) {
  const nearcell_points* points = &job.points->c_points;
  const auto nearest = job.options<nearcell_nearest_options>();
  const auto within = job.options<nearcell_within_options>();
  nearcell_cutoff cutoff{};
  cutoff.radius = job.radius;
  if (job.k > 0) {
    return time_c(
        job, nearcell_nearest_list_create, nearcell_nearest_list_destroy,
        [&](auto* s, auto* list) { return nearcell_nearest(s, points, job.k, &nearest, list); });
  }
  if (csr) {
    return time_c(job, nearcell_csr_list_create, nearcell_csr_list_destroy, [&](auto* s, auto* l) {
      return nearcell_within_csr(s, points, &cutoff, &within, l);
    });
  }
  return time_c(job, nearcell_neighbor_list_create, nearcell_neighbor_list_destroy,
                [&](auto* s, auto* l) { return nearcell_within(s, points, &cutoff, &within, l); });
}

/// The peer searches open space, even where the case has a cell.
void time_peer(const Case& job, nlohmann::json& times) {
  const NanoflannPeer::Job peer_job = {.k = job.k,
                                       .dimension = job.points->points.dimension(),
                                       .half = job.half,
                                       .queries = job.queries ? &job.queries->triples : nullptr};
  std::optional<NanoflannPeer> peer;
  const auto find = [&] { job.k > 0 ? peer->find_nearest() : peer->find_within(job.radius); };
  times["nanoflann, one call"] = best_seconds(job.seconds, [&] {
    peer.emplace(job.points->triples, peer_job);
    find();
  });
  times["nanoflann"] = best_seconds(job.seconds, [&] {
    peer->build();
    find();
  });
  const Points& points = job.points->points;
  const auto queries = job.options<WithinOptions>().queries;
  const bool agrees =
      job.k > 0 ? peer->agrees(nearest(points, job.k, {.queries = queries}))
                : peer->agrees(within(points, job.radius, {.queries = queries, .half = job.half}));
  if (!agrees) throw std::runtime_error("nearcell and nanoflann give different answers");
}

template <class List>
void time_cpp(const Case& job, bool plain, nlohmann::json& times) {
  List list;
  const auto time_with = [&](const char* simd) {
    Searcher searcher({.threads = 1, .simd = simd});
    job.search(searcher, list);
    return best_seconds(job.seconds, [&] { job.search(searcher, list); });
  };
  times["C++"] = time_with("");
  times["digest"] = digest(list);
  if constexpr (std::same_as<List, NearestList>) {
    times["entries"] = list.indices().size();
  } else {
    times["entries"] = list.entries();
  }
  if (plain) return;
  if (simd_names().front() == "avx512") times["AVX2"] = time_with("avx2");
  if (times["digest"] != digest(list)) throw std::runtime_error("AVX2 gives another list");
  list = {};
  times["C++, one call"] = best_seconds(job.seconds, [&] {
    Searcher searcher({.threads = 1});
    List fresh;
    job.search(searcher, fresh);
  });
  times["C"] = time_c(job, std::same_as<List, CsrList>);
}

int run(int argc, char** argv) {
  Case job;
  std::string points;
  std::string queries;
  std::size_t dimension = 3;
  bool as_floats = false;
  bool csr = false;
  bool with_peer = false;
  bool plain = false;
  CLI::App app("Times one case of the benchmark's sweep.");
  const nlohmann::json versions = {{"Compiler", kCompiler},
                                   {"nanoflann", NanoflannPeer::version()}};
  app.set_version_flag("--versions", versions.dump());
  app.add_option("--points", points)->required();
  app.add_option("--queries", queries);
  app.add_option("--dimension", dimension)->check(CLI::Range(2, 3));
  app.add_option("--cell", job.cell)->delimiter(',');
  app.add_option("--radius", job.radius);
  app.add_option("-k", job.k);
  app.add_option("--seconds", job.seconds, "How long to repeat each timing");
  app.add_flag("--float", as_floats);
  app.add_flag("--half", job.half);
  app.add_flag("--csr", csr);
  app.add_flag("--shifts", job.shifts);
  app.add_flag("--distances", job.distances);
  app.add_flag("--vectors", job.vectors);
  app.add_flag("--nanoflann", with_peer);
  app.add_flag("--plain", plain, "Of nearcell, time only C++ on reused objects");
  CLI11_PARSE(app, argc, argv);
  job.points.emplace(points, dimension, as_floats);
  if (!queries.empty()) job.queries.emplace(queries, dimension, as_floats);

  nlohmann::json times;
  (job.k > 0 ? time_cpp<NearestList>
   : csr     ? time_cpp<CsrList>
             : time_cpp<NeighborList>)(job, plain, times);
  if (with_peer) time_peer(job, times);
  std::cout << times << '\n';
  return 0;
}

}  // namespace

}  // namespace nearcell::bench

int main(int argc, char** argv) try {
  return nearcell::bench::run(argc, argv);
} catch (const std::exception& error) {
  std::cerr << "nearcell_sweep: " << error.what() << '\n';
  return 1;
}
