#include "io/frames.hpp"

#include <algorithm>
#include <filesystem>

#include "io/file_error.hpp"
#include "io/readers.hpp"
#include "io/text.hpp"

namespace nearcell::io {

namespace {

struct Format {
  std::string_view name;
  std::string_view extensions;
  std::unique_ptr<FrameReader> (*read)(Source);
};

constexpr std::array<Format, 8> kFormats = {
    {{"xyz", ".xyz .extxyz .exyz", read_xyz},
     {"gro", ".gro", read_gro},
     {"pdb", ".pdb .ent .pdb1", read_pdb},
     {"lammps-dump", ".dump .lammpstrj .lammpsdump", read_lammps_dump},
     {"lammps-data", ".data .lmp", read_lammps_data},
     {"ply", ".ply", read_ply},
     {"table", ".csv .tsv .txt .dat .asc .pts", read_table},
     {"npy", ".npy", read_npy}}};

/// --format takes an extension too, such as csv.
std::string_view format_called(const std::string& word) {
  for (const Format& format : kFormats) {
    if (word == format.name || is_one_of("." + word, format.extensions)) return format.name;
  }
  return {};
}

std::string_view format_by_name(const std::string& path) {
  std::filesystem::path name = lower_case(std::filesystem::path(path).filename().string());
  if (name.extension() == ".gz") name = name.stem();
  if (name.has_extension()) {
    const std::string_view format = format_called(name.extension().string().substr(1));
    if (!format.empty()) return format;
  }
  return name.string().starts_with("data.") ? "lammps-data" : "";  // As LAMMPS's examples have it.
}

/// The start of a text file, near enough to tell formats apart.
std::string opening_of(Input& input) {
  std::string text = lower_case(input.peek(4096));
  // This leaves the ASCII of UTF-16, and drops any byte-order mark.
  std::erase_if(text, [](unsigned char c) { return c == 0 || c > 127; });
  text.erase(0, text.find_first_not_of(" \t\r\n"));
  return text;
}

/// Point clouds are often tables named .xyz. Where in doubt it is XYZ, whose reader is the
/// stricter.
bool is_chemical_xyz(std::string_view opening) {
  const Fields words = split(opening.substr(0, opening.find_first_of("\r\n")));
  const auto numbers =
      std::ranges::count_if(words, [](auto word) { return parse_real(word).has_value(); });
  return words.empty() || (parse_count(words[0]) && numbers == 1) ||
         opening.find("lattice=") != std::string_view::npos;
}

/// Many formats go by .txt, .dat or no extension, so a signature comes before the name.
std::string_view choose_format(const ReadOptions& options, Input& input) {
  const std::string opening = opening_of(input);
  std::string_view format = format_called(options.format);
  if (format.empty()) {
    if (opening.starts_with("item: ")) return "lammps-dump";
    if (opening.starts_with("ply\n") || opening.starts_with("ply\r")) return "ply";
    if (input.peek(6) == "\x93NUMPY") return "npy";
    format = format_by_name(options.path);
    if (format.empty() || format == "table") {
      if (opening.find("xlo xhi") != std::string::npos) return "lammps-data";
      if (opening.find("lattice=\"") != std::string::npos) return "xyz";
    }
  }
  return format == "xyz" && !is_chemical_xyz(opening) ? "table" : format;
}

}  // namespace

std::string extension_of(const std::string& path) {
  return lower_case(std::filesystem::path(path).extension().string());
}

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  names.reserve(kFormats.size());
  for (const Format& format : kFormats) names.emplace_back(format.name);
  return names;
}

bool is_format(const std::string& word) { return !format_called(word).empty(); }

bool can_read_in_parts(const ReadOptions& options) {
  if (std::error_code missing;
      options.path == "-" || !std::filesystem::is_regular_file(options.path, missing))
    return false;
  Input input(options.path);
  return choose_format(options, input) == "npy" && input.remaining().has_value();
}

std::unique_ptr<FrameReader> open_frames(const ReadOptions& options) {
  Source source{Input(options.path), std::make_shared<ReadOptions>(options)};
  if (source.input.peek(1).empty()) source.input.fail("the file is empty");
  const std::string_view name = choose_format(options, source.input);
  const auto* format = std::ranges::find(kFormats, name, &Format::name);
  if (format == kFormats.end()) {
    source.input.fail(message("unknown format; give ", options.flag_prefix, "format, one of ",
                              joined(format_names()), "; unpack any archive but gzip first"));
  }
  if (name != "table" &&
      !(options.columns.empty() && options.id_column.empty() && options.type_column.empty())) {
    source.input.fail(message("columns can be chosen only in a table, but this is read as ", name,
                              "; see ", options.flag_prefix, "format"));
  }
  return format->read(std::move(source));
}

}  // namespace nearcell::io
