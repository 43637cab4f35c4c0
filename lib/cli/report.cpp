#include "cli/report.hpp"

#include <cinttypes>
#include <nlohmann/json.hpp>

#include "io/file_error.hpp"

namespace nearcell::cli {

namespace {

std::string plain(const Report& value) {
  if (value.is_null()) return "none";
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "";
  if (value.is_string()) return value.get<std::string>();
  if (!value.is_array()) return value.dump();
  std::vector<std::string> items;
  for (const Report& item : value) items.push_back(plain(item));
  return joined(items, value.front().is_array() ? ", " : " ");
}

std::string padded(const std::string& text, std::size_t width, bool on_left) {
  const std::string blanks(width - std::min(width, text.size()), ' ');
  return on_left ? blanks + text : text + blanks;
}

std::string table_text(const std::string& title, const Report& rows) {
  constexpr std::size_t kColumnWidth = 13;
  std::string text = title + '\n';
  for (const auto& column : rows.front().items()) text += padded(column.key(), kColumnWidth, true);
  for (const Report& row : rows) {
    text += '\n';
    for (const Report& value : row) text += padded(plain(value), kColumnWidth, true);
  }
  return text;
}

std::string text_of(const Report& report, bool as_json) {
  constexpr std::size_t kKeyWidth = 21;
  if (as_json) return report.dump(-1, ' ', false, Report::error_handler_t::replace) + '\n';
  std::string text;
  for (const auto& [key, value] : report.items()) {
    const bool is_table = value.is_array() && value.front().is_object();
    text += is_table ? table_text(key, value) : padded(key, kKeyWidth, false) + plain(value);
    text += '\n';
  }
  return text;
}

std::string finish_search_report(Report& report, const Job& job, std::uint64_t digest,
                                 std::string_view simd) {
  report["digest"] = digest_text(digest);
  report["simd"] = simd;
  return text_of(report, job.request.as_json);
}

}  // namespace

void print(const Report& report, bool as_json) { print_text(text_of(report, as_json)); }

void print_text(const std::string& text) {
  if (!try_print_text(text, stdout)) throw io::FileError("standard output", io::system_cause());
}

bool try_print_text(const std::string& text, std::FILE* stream) {
  return std::fputs(text.c_str(), stream) != EOF && std::fflush(stream) == 0;
}

Report describe(const Job& job) {
  const SearchRequest& request = job.request;
  Report report;
  report["frame"] = job.number;
  report["points"] = job.ranks ? job.ranks->points : job.points.size();
  if (job.options.queries)
    report["queries"] = job.ranks ? job.ranks->queries : job.options.queries->size();
  if (job.ranks) report["ranks"] = job.ranks->count;
  report["dimension"] = job.points.dimension();
  report["cell"] = describe(job.options.cell);
  report["periodic"] = job.periodic_axes.empty() ? "none" : job.periodic_axes;
  if (request.k > 0) report["k"] = request.k;
  if (request.radius) report["radius"] = *request.radius;
  for (const PairCutoff& pair : request.pair_cutoffs)
    report["cutoffs"].push_back(
        {{"types", pair.first + "-" + pair.second}, {"cutoff", pair.length}});
  return report;
}

std::string search_report(const Job& job, const Summary& summary, std::string_view simd) {
  Report report = describe(job);
  report["entries"] = summary.entries;
  report["pairs"] = summary.pairs;
  report["distance_sum"] = summary.distance_sum;
  return finish_search_report(report, job, summary.digest, simd);
}

std::string search_report(const Job& job, const NearestSummary& summary, std::string_view simd) {
  Report report = describe(job);
  report["entries"] = summary.entries;
  report["kth_distance_sum"] =
      summary.kth_distance_sum ? Report(*summary.kth_distance_sum) : Report();
  return finish_search_report(report, job, summary.digest, simd);
}

Report describe(const std::optional<Cell>& cell) {
  Report rows;
  for (std::size_t k = 0; cell && k < cell->dimension(); ++k) {
    const auto& vector = cell->vectors()[k];
    rows.push_back(std::vector(vector.begin(), vector.begin() + cell->dimension()));
  }
  return rows;
}

std::string digest_text(std::uint64_t digest) {
  std::array<char, 17> text{};
  std::snprintf(text.data(), text.size(), "%016" PRIx64, digest);
  return text.data();
}

}  // namespace nearcell::cli
