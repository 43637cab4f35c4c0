#include "cli/search_request.hpp"

#include "base/limits.hpp"
#include "cli/numbers.hpp"
#include "io/file_error.hpp"
#include "io/text.hpp"
#include "nearcell/errors.hpp"

namespace nearcell::cli {

namespace {

constexpr std::string_view kAxes = "xyz";

CLI::IsMember one_of(const std::vector<std::string_view>& names) {
  return CLI::IsMember(std::vector<std::string>(names.begin(), names.end()));
}

}  // namespace

void SearchRequest::add_options(CLI::App& command, Kind kind) {
  const auto set_radius = [this](const std::string& text) {
    radius_ = parse_length("--radius", text, "the radius");
  };
  const auto set_cell = [this](const std::string& text) {
    std::vector<std::string_view> fields;
    io::split(text, ", ", fields);
    std::vector<double> numbers;
    numbers.reserve(fields.size());
    for (const std::string_view field : fields) numbers.push_back(parse_number("--cell", field));
    as_usage("--cell", [&] { options_.cell = Cell(numbers); });
  };
  const auto check_axes = [](const std::string& text) {
    const bool valid =
        text == "none" || (!text.empty() && text.find_first_not_of(kAxes) == std::string::npos);
    return valid ? ""
                 : message(io::excerpt(text), " is neither some of the letters xyz nor 'none'");
  };

  command.add_option("FILE", file_, "The points: .xyz, .extxyz or .npy")->required();
  if (kind != Kind::kNearest) {
    radius_option_ = command
                         .add_option_function<std::string>("-r,--radius", set_radius,
                                                           "The cutoff, in the file's unit")
                         ->type_name("R")
                         ->required(kind == Kind::kRadius);
  }
  if (kind != Kind::kRadius) {
    k_option_ = command.add_option("-k", k_, "The number of nearest neighbours")
                    ->transform(whole_number(1))
                    ->required(kind == Kind::kNearest);
  }
  if (kind == Kind::kEither) k_option_->excludes(radius_option_);
  command
      .add_option_function<std::string>(
          "--cell", set_cell, "Edge lengths, or the matrix row by row, in place of the file's cell")
      ->type_name("A,B,C");
  command.add_option("--periodic", periodic_, "The periodic axes, such as xy, or none")
      ->type_name("AXES")
      ->check(check_axes);
  command
      .add_option("--threads", settings_.threads, "The most threads to use; by default, one a CPU")
      ->transform(whole_number(1, kMostThreads));
  command.add_option("--executor", executor_, "The threading runtime")
      ->check(one_of(executor_names()));
  command.add_option("--simd", settings_.simd, "The instruction set")->check(one_of(simd_names()));
  command.add_flag("--json", as_json_, "Print one JSON object a frame");
}

void SearchRequest::add_list_options(CLI::App& command) {
  if (radius_option_ != nullptr) {
    command.add_flag("--half", options_.half, "Keep each pair once")->needs(radius_option_);
    command.add_flag("--inclusive", options_.inclusive, "Also keep pairs exactly at the radius")
        ->needs(radius_option_);
  }
  if (k_option_ != nullptr) {
    const auto set = [this](const std::string& text) {
      max_distance_ = parse_length("--max-distance", text, "the distance");
    };
    command
        .add_option_function<std::string>("--max-distance", set,
                                          "Keep only neighbours closer than this")
        ->type_name("R")
        ->needs(k_option_);
  }
  command.add_flag("--include-self", options_.include_self, "List each point as its own neighbour");
  command.add_flag("--shifts", options_.shifts, "Give each entry's periodic shift");
  command.add_flag("--distances", options_.distances,
                   "Give each entry's distance; with -k, always");
  command.add_flag("--vectors", options_.vectors, "Give each entry's vector");
  command
      .add_option("--memory-limit", settings_.memory_limit,
                  "The largest list to store, such as 8GB; by default, what the process may use")
      ->transform(CLI::AsSizeValue(true).description(""))
      ->transform([](const std::string& text) {
        if (text.starts_with('-')) throw CLI::ValidationError("must not be negative");
        return text;
      })
      ->type_name("SIZE");
  command
      .add_option("--entry-limit", settings_.entry_limit,
                  "The most entries to find; by default 2^40")
      ->transform(whole_number(0));
}

Settings SearchRequest::settings() const {
  Settings settings = settings_;
  settings.executor = executor_;
  return settings;
}

Job SearchRequest::job_for(const io::Frame& frame, std::size_t number) const {
  const std::size_t dimension = frame.points.dimension();
  WithinOptions options = options_;
  std::array<bool, 3> periodic = frame.periodic;
  if (!options.cell) {
    options.cell = frame.cell;
  } else if (periodic == std::array<bool, 3>{}) {
    periodic = {true, true, dimension == 3};
  }
  std::string axes;
  for (std::size_t k = 0; k < 3; ++k) {
    if (!periodic_.empty()) periodic[k] = periodic_.find(kAxes[k]) != std::string::npos;
    if (periodic[k]) axes += kAxes[k];
  }
  if (!axes.empty() && !options.cell) {
    throw InputError(
        message("the axes ", axes, " are periodic, but there is no cell; give one with --cell"));
  }
  if (dimension == 2 && periodic[2]) throw InputError("z is periodic, but the points are 2-D");
  options.periodic = dimension == 2 ? Periodic(periodic[0], periodic[1])
                                    : Periodic(periodic[0], periodic[1], periodic[2]);
  Report report = {{"frame", number},
                   {"points", frame.points.size()},
                   {"cell", describe(options.cell)},
                   {"periodic", axes.empty() ? "none" : axes}};
  report.update(k_ > 0 ? Report{{"k", k_}} : Report{{"radius", radius_}});
  return {frame.points, radius_, k_, max_distance_, options, report};
}

void SearchRequest::for_each_frame(const std::function<bool(Job&)>& search) const {
  if (k_ == 0 && radius_option_->empty()) throw CLI::RequiredError("--radius or -k");
  const auto reader = io::open_frames(file_);
  std::size_t number = 0;
  const auto locate = [&](const std::exception& error) {
    return io::FileError(number > 0 ? message(file_, ", frame ", number) : file_, error.what());
  };
  for (; const auto frame = reader->next(); ++number) {
    try {
      Job job = job_for(*frame, number);
      if (!search(job)) return;
    } catch (const InputError& error) {
      throw locate(error);
    } catch (const LimitError& error) {
      throw locate(error);
    }
  }
  if (number == 0) throw io::FileError(file_, "the file is empty");
}

}  // namespace nearcell::cli
