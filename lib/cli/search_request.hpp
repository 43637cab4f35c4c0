// The options that the searching commands share.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>

#include "cli/report.hpp"
#include "io/frames.hpp"
#include "nearcell/search.hpp"

namespace nearcell::cli {

/// One frame, ready to search.
struct Job {
  Points points;
  double radius;
  std::int64_t k;  ///< 0 for a radius search.
  std::optional<double> max_distance;
  WithinOptions options;
  Report report;  ///< Describes the input so far.

  /// Runs the kind of search that gives this kind of result.
  template <class Result>
  void search(Searcher& searcher, Result& result) const {
    if constexpr (std::same_as<Result, NearestList> || std::same_as<Result, NearestSummary>) {
      searcher.nearest(points, k,
                       {options.cell, options.periodic, options.queries, options.rows, max_distance,
                        options.include_self, options.shifts, options.vectors},
                       result);
    } else {
      searcher.within(points, radius, options, result);
    }
  }
};

/// It must outlive the parse.
class SearchRequest {
 public:
  enum class Kind { kRadius, kNearest, kEither };

  /// The file, the cell, --radius or -k, and how to run.
  void add_options(CLI::App& command, Kind kind);
  /// Then, what a list holds.
  void add_list_options(CLI::App& command);

  [[nodiscard]] Settings settings() const;
  [[nodiscard]] bool as_json() const { return as_json_; }

  /// Calls `search` for each frame until it returns false. Errors get the file's name and the
  /// frame.
  void for_each_frame(const std::function<bool(Job&)>& search) const;

 private:
  [[nodiscard]] Job job_for(const io::Frame& frame, std::size_t number) const;

  std::string file_;
  CLI::Option* radius_option_ = nullptr;
  CLI::Option* k_option_ = nullptr;
  double radius_ = 0;
  std::int64_t k_ = 0;
  std::optional<double> max_distance_;
  std::string periodic_;
  WithinOptions options_;
  Settings settings_;
  std::string executor_;
  bool as_json_ = false;
};

}  // namespace nearcell::cli
