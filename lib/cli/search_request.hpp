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
  WithinOptions options;
  Report report;  ///< Describes the input so far.
};

class SearchRequest {
 public:
  /// This object must outlive the parse.
  void add_options(CLI::App& command);

  [[nodiscard]] Settings settings() const;
  [[nodiscard]] bool as_json() const { return as_json_; }

  /// Calls `search` for each frame until it returns false. Errors get the file's name and the
  /// frame.
  void for_each_frame(const std::function<bool(Job&)>& search) const;

 private:
  [[nodiscard]] Job job_for(const io::Frame& frame, std::size_t number) const;

  std::string file_;
  double radius_ = 0;
  std::string periodic_;
  WithinOptions options_;
  Settings settings_;
  std::string executor_;
  bool as_json_ = false;
};

}  // namespace nearcell::cli
