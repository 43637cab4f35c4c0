#include "cli/options.hpp"

#include <cmath>

#include "base/limits.hpp"
#include "cli/address_limit.hpp"
#include "io/file_error.hpp"
#include "io/text/text.hpp"
#include "nearcell/errors.hpp"

namespace nearcell::cli {

namespace {

constexpr const char* kInputGroup = "Reading";
constexpr const char* kQueryGroup = "Queries";
constexpr const char* kRunGroup = "Running";

CLI::IsMember one_of(const std::vector<std::string_view>& names) {
  return CLI::IsMember(std::vector<std::string>(names.begin(), names.end()));
}

// CLI11 rounds numbers twice, through long double, which can move a radius off an exact tie.
double parse_number(std::string_view text) {
  const std::optional<double> value = io::parse_real(text);
  if (!value) throw InputError(message(io::excerpt(text), " is not a number"));
  return *value;
}

double checked_length(std::string_view text, const char* name) {
  const double length = parse_number(text);
  check_length(length, name);
  return length;
}

/// An option whose value `set` takes. An InputError from that is wrong usage.
CLI::Option* add_parsed(CLI::App& command, const std::string& name, const char* type,
                        const std::string& help,
                        const std::function<void(const std::string&)>& set) {
  return command.add_option(name)->description(help)->type_name(type)->each(
      [set](const std::string& text) {
        try {
          set(text);
        } catch (const InputError& error) {
          throw CLI::ValidationError(error.what());
        }
      });
}

/// As in O-H=1.2. A type may end in a minus sign, as Cl- does.
PairCutoff parse_pair_cutoff(std::string_view text) {
  const std::size_t equals = std::min(text.rfind('='), text.size());
  std::size_t dash = text.find('-', 1);
  while (dash < equals && text.substr(dash, 2) == "--") ++dash;
  if (equals == text.size() || dash >= equals || dash + 1 == equals)
    throw InputError(message(io::excerpt(text), " is not two types and a length, such as O-H=1.2"));
  return {std::string(text.substr(0, dash)), std::string(text.substr(dash + 1, equals - dash - 1)),
          checked_length(text.substr(equals + 1), "the cutoff")};
}

void add_read_options(CLI::App& command, io::ReadOptions& read, const char* group) {
  const auto describe = [&](CLI::Option* option, const char* name, const std::string& help) {
    const bool for_queries = read.flag_prefix != "--";
    option->description(for_queries ? message("As --", name) : help)->group(group);
    if (for_queries) option->needs("--queries");
  };
  const auto add = [&](const char* name, const char* type, const std::string& help,
                       const std::function<void(const std::string&)>& set) {
    describe(add_parsed(command, read.flag_prefix + name, type, "", set), name, help);
  };
  add("format", "NAME", "In place of the extension: " + joined(io::format_names()),
      [&read](const std::string& text) {
        read.format = io::lower_case(text);
        if (!io::is_format(read.format))
          throw InputError(message(io::excerpt(text), " is none of ", joined(io::format_names())));
      });
  add("columns", "X,Y[,Z]", "The columns of the coordinates, by name or by number from 1",
      [&read](const std::string& text) {
        for (const std::string_view name : io::split(text, ","))
          read.columns.emplace_back(io::trimmed(name));
        if (read.columns.size() < 2 || read.columns.size() > 3 ||
            std::ranges::count(read.columns, "0") > 0)
          throw InputError("give two or three columns, by name or by number from 1");
      });
  add("id-column", "COLUMN", "The column of ids, if not named id",
      [&read](const std::string& text) { read.id_column = text; });
  add("type-column", "COLUMN",
      "The column of types, if not named type, element or species; for PDB, element or name",
      [&read](const std::string& text) { read.type_column = text; });
  add("frame-column", "COLUMN", "The column that divides a table into frames, or none",
      [&read](const std::string& text) { read.frame_column = text; });
  describe(command.add_flag(read.flag_prefix + "transpose", read.transpose), "transpose",
           "A table or an array has a point in each column");
  add("decimal-mark", "MARK", "point or comma, where a table leaves it open",
      [&read](const std::string& text) {
        if (!io::is_one_of(text, "point comma . ,")) throw InputError("give point or comma");
        read.decimal_mark = text == "point" || text == "." ? '.' : ',';
      });
  add("atom-style", "STYLE", "That of a LAMMPS data file which does not say",
      [&read](const std::string& text) { read.atom_style = text; });
}

void add_space_options(CLI::App& command, SearchRequest& request) {
  add_parsed(command, "--cell", "A,B,C",
             "Edge lengths, or the matrix row by row, in place of the file's cell",
             [&request](const std::string& text) {
               std::vector<double> numbers;
               for (const std::string_view field : io::split(text, ", "))
                 numbers.push_back(parse_number(field));
               request.options.cell = Cell(numbers);
             });
  add_parsed(
      command, "--periodic", "AXES", "The periodic axes, such as xy, or none",
      [&request](const std::string& text) {
        if (text != "none" && (text.empty() || text.find_first_not_of("xyz") != std::string::npos))
          throw InputError(
              message(io::excerpt(text), " is neither some of the letters xyz nor 'none'"));
        request.periodic = text;
      });
}

void add_run_options(CLI::App& command, SearchRequest& request) {
  Settings& settings = request.settings;
  command
      .add_option("--threads", settings.threads, "The most threads to use; by default, one a CPU")
      ->transform(whole_number(1, kMaxThreads))
      ->group(kRunGroup);
  command
      .add_option("--executor", std::get<std::string>(settings.executor), "The threading runtime")
      ->check(one_of(executor_names()))
      ->group(kRunGroup);
  command.add_option("--simd", settings.simd, "The instruction set")
      ->check(one_of(simd_names()))
      ->group(kRunGroup);
}

void add_limit_options(CLI::App& command, Settings& settings) {
  command
      .add_option("--memory-limit", settings.memory_limit,
                  "The most of a list to hold in memory, such as 8GB")
      ->transform(CLI::AsSizeValue(true).description(""))
      ->transform([](const std::string& text) {
        if (text.starts_with('-')) throw CLI::ValidationError("must not be negative");
        return text;
      })
      ->type_name("SIZE")
      ->group(kRunGroup);
  command
      .add_option("--entry-limit", settings.entry_limit,
                  "The most entries of a frame; by default 2^40")
      ->transform(whole_number(0))
      ->group(kRunGroup);
}

/// Numbers the types in the order of their first mention. All others share the last number.
void make_cutoff_table(SearchRequest& request) {
  std::vector<std::string>& types = request.points.types;
  const auto number_of = [&](const std::string& type) -> std::size_t {
    if (std::ranges::count(types, type) == 0) types.push_back(type);
    return std::ranges::find(types, type) - types.begin();
  };
  std::map<std::pair<std::size_t, std::size_t>, double> lengths;
  for (const PairCutoff& pair : request.pair_cutoffs) {
    const std::size_t a = number_of(pair.first);
    const std::size_t b = number_of(pair.second);
    if (lengths.emplace(std::minmax(a, b), pair.length).first->second != pair.length)
      throw CLI::ValidationError("--cutoff",
                                 message(pair.first, "-", pair.second, " has two lengths"));
  }
  const std::size_t size = types.size() + 1;
  std::vector<double> table(size * size, request.radius.value_or(0));
  for (const auto& [pair, length] : lengths)
    table[pair.first * size + pair.second] = table[pair.second * size + pair.first] = length;
  request.cutoff = Cutoff::by_type(table);
}

}  // namespace

CLI::Validator whole_number(std::uint64_t least, std::uint64_t most) {
  const auto respell = [=](std::string& text) -> std::string {
    const double value = io::parse_real(text).value_or(-1);
    if (value != std::floor(value) || value < static_cast<double>(least) ||
        value > static_cast<double>(most)) {
      return message(io::excerpt(text), " is not a whole number from ", least, " to ", most);
    }
    text = to_text(static_cast<std::uint64_t>(value));
    return {};
  };
  return {respell, ""};
}

void add_search_options(CLI::App& command, SearchRequest& request, SearchKind kind) {
  command
      .add_option("FILE", request.points.path,
                  "The points, in any format of --format, gzipped or not; - is standard input")
      ->required();
  if (kind != SearchKind::kNearest) {
    add_parsed(command, "-r,--radius", "R", "The cutoff, in the file's unit",
               [&request](const std::string& text) {
                 request.radius = checked_length(text, "the radius");
               });
  }
  if (kind != SearchKind::kRadius) {
    CLI::Option* k = command.add_option("-k", request.k, "The number of nearest neighbours")
                         ->transform(whole_number(1))
                         ->required(kind == SearchKind::kNearest);
    if (kind == SearchKind::kEither) k->excludes("--radius");
  }
  add_space_options(command, request);
  command.add_flag("--json", request.as_json, "Print one JSON object a frame");
  add_parsed(command, "--frames", "FRAMES",
             "Numbers from 0, ranges START:STOP:STEP without STOP itself, or last",
             [&request](const std::string& text) { request.frames = FrameSelection(text); })
      ->group(kInputGroup);
  add_read_options(command, request.points, kInputGroup);
  add_run_options(command, request);
}

void add_list_options(CLI::App& command, SearchRequest& request, SearchKind kind) {
  SearchOptions& options = request.options;
  CLI::Option* queries =
      command
          .add_option("--queries", request.queries.path,
                      "Give a row to each point of this file in place of FILE's")
          ->type_name("FILE")
          ->check([](const std::string& path) { return path.empty() ? "the name is empty" : ""; })
          ->group(kQueryGroup);
  command
      .add_flag("--skip-invalid", request.points.skip_invalid,
                "Give no neighbours to points and queries that are not finite, and go on")
      ->group(kInputGroup);
  request.points.advice_on_invalid = request.queries.advice_on_invalid =
      "; --skip-invalid passes over such points";
  request.queries.flag_prefix = "--query-";
  add_read_options(command, request.queries, kQueryGroup);
  if (kind != SearchKind::kNearest) {
    add_parsed(command, "--cutoff", "A-B=R,...",
               "Cutoffs for pairs of types; other pairs get --radius, or 0",
               [&request](const std::string& text) {
                 for (const std::string_view pair : io::split(text, ", "))
                   request.pair_cutoffs.push_back(parse_pair_cutoff(pair));
               })
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    command.add_flag("--half", options.half, "Keep each pair once")->excludes(queries);
    command.add_flag("--inclusive", options.inclusive, "Also keep pairs exactly at the cutoff");
  }
  if (kind != SearchKind::kRadius) {
    add_parsed(command, "--max-distance", "R", "Keep only neighbours closer than this",
               [&request](const std::string& text) {
                 request.options.max_distance = checked_length(text, "the distance");
               })
        ->needs("-k");
  }
  if (kind == SearchKind::kEither)
    command.get_option("-k")->excludes("--cutoff", "--half", "--inclusive");
  command.add_flag("--include-self", options.include_self, "List each point as its own neighbour");
  command.add_flag("--shifts", options.shifts, "Give each entry's periodic shift");
  command.add_flag("--distances", options.distances, "Give each entry's distance; with -k, always");
  command.add_flag("--vectors", options.vectors, "Give each entry's vector");
  add_limit_options(command, request.settings);
}

void add_widths_option(CLI::App& command, std::vector<double>& widths) {
  add_parsed(command, "--widths", "W,...",
             "The cell widths to try; by default, some around the chosen one",
             [&widths](const std::string& text) {
               for (const std::string_view field : io::split(text, ", ")) {
                 widths.push_back(checked_length(field, "a width"));
                 if (widths.back() == 0) throw InputError("a width is 0");
               }
             });
}

void complete(SearchRequest& request, SearchKind kind) {
  if (request.k == 0 && !request.radius && request.pair_cutoffs.empty())
    throw CLI::RequiredError(kind == SearchKind::kRadius ? "--radius or --cutoff"
                                                         : "--radius or -k");
  if (request.points.path == "-" && request.queries.path == "-")
    throw CLI::ValidationError("--queries", "standard input can hold only one of the two files");
  for (const io::ReadOptions* read : {&request.points, &request.queries}) {
    if (read->path == "-" && read->format.empty()) {
      throw CLI::ValidationError(message("standard input needs ", read->flag_prefix,
                                         "format, one of ", joined(io::format_names())));
    }
    request.points.ids |= !read->id_column.empty();
  }
  request.cutoff = request.radius.value_or(0);
  if (!request.pair_cutoffs.empty()) make_cutoff_table(request);
  request.queries.types = request.points.types;
  request.options.skip_invalid = request.queries.skip_invalid = request.points.skip_invalid;
  request.queries.ids = request.points.ids;
  fit_address_limit(request.settings);
}

}  // namespace nearcell::cli
