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

/// The first lines that are not blank, near enough to tell formats apart.
std::string opening_of(Input& input) {
  std::string text(input.peek(4096));
  // This leaves the ASCII of UTF-16, and drops any byte-order mark.
  std::erase_if(text, [](unsigned char c) { return c == 0 || c > 127; });
  return text;
}

/// Many formats go by .txt and .dat, and point clouds are often tables named .xyz.
std::string_view choose_format(const ReadOptions& options, Input& input) {
  const std::string opening = opening_of(input);
  const Fields lines = split(opening, "\r\n");
  const auto first = std::ranges::find_if(lines, [](auto line) { return !is_blank(line); });
  const std::string_view title = first == lines.end() ? "" : trimmed(*first);
  const bool counted = parse_count(title).has_value();

  if (!options.format.empty()) {
    const std::string_view format = format_called(options.format);
    return format == "xyz" && !counted ? "table" : format;
  }
  if (title.starts_with("ITEM:")) return "lammps-dump";
  if (title == "ply") return "ply";
  if (input.peek(6) == "\x93NUMPY") return "npy";
  const std::string_view format = format_by_name(options.path);
  if (format == "xyz" || format == "table") {
    if (opening.find("xlo xhi") != std::string::npos && !counted) return "lammps-data";
    if (counted && lower_case(opening).find("lattice=") != std::string::npos) return "xyz";
  }
  return format == "xyz" && !counted ? "table" : format;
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

std::unique_ptr<FrameReader> open_frames(const ReadOptions& options) {
  Source source{Input(options.path), std::make_shared<ReadOptions>(options)};
  if (source.input.peek(1).empty()) source.input.fail("the file is empty");
  const std::string_view name = choose_format(options, source.input);
  const auto* format = std::ranges::find(kFormats, name, &Format::name);
  if (format == kFormats.end()) {
    source.input.fail(message("unknown format; give ", options.flag_prefix, "format, one of ",
                              joined(format_names())));
  }
  if (name != "table" &&
      !(options.columns.empty() && options.id_column.empty() && options.type_column.empty())) {
    source.input.fail(message("columns can be chosen only in a table, but this is read as ", name,
                              "; see ", options.flag_prefix, "format"));
  }
  return format->read(std::move(source));
}

}  // namespace nearcell::io
