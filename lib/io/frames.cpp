#include "io/frames.hpp"

#include <algorithm>
#include <filesystem>

#include "io/file_error.hpp"
#include "io/readers.hpp"
#include "io/text/text.hpp"
#include "io/unsupported_formats.hpp"

namespace nearcell::io {

namespace {

struct Format {
  std::string_view name;
  std::string_view extensions;
  std::unique_ptr<FrameReader> (*read)(Source);
  std::string_view layout_options{};  ///< Those that choose what is read from where.
};

constexpr std::array<Format, 9> kFormats = {
    {{"xyz", "xyz extxyz exyz allxyz", read_xyz, "columns id-column type-column"},
     {"tinker", "arc txyz", read_tinker},
     {"gro", "gro", read_gro},
     {"pdb", "pdb ent", read_pdb, "type-column"},
     {"lammps-dump", "dump lammpstrj lammpsdump", read_lammps_dump},
     {"lammps-data", "data lmp", read_lammps_data, "columns id-column type-column"},
     {"ply", "ply", read_ply},
     {"table", "csv tsv txt dat asc pts", read_table,
      "columns id-column type-column frame-column transpose"},
     {"npy", "npy", read_npy, "columns transpose"}}};

/// --format takes an extension too, such as csv.
std::string_view format_called(std::string_view word) {
  for (const Format& format : kFormats) {
    if (word == format.name || is_one_of(word, format.extensions)) return format.name;
  }
  return is_assembly_extension(word) ? "pdb" : "";
}

/// In lower case, without its folder or a last .gz.
std::filesystem::path plain_name(const std::string& path) {
  const std::filesystem::path name = lower_case(std::filesystem::path(path).filename().string());
  return name.extension() == ".gz" ? name.stem() : name;
}

Source open_source(const ReadOptions& options) {
  const std::string extension = plain_name(options.path).extension().string().erase(0, 1);
  return {InputFile(options.path), std::make_shared<ReadOptions>(options),
          options.format.empty() ? extension : options.format};
}

/// The start of a text file, near enough to tell formats apart.
std::string opening_of(InputFile& input) {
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
  const auto numbers = std::ranges::count_if(words, is_real);
  return words.empty() || (parse_count(words[0]) && numbers == 1) || opening.contains("lattice=");
}

/// Many formats go by .txt, .dat or no extension, so a signature comes before the name.
std::string_view choose_format(Source& source) {
  refuse_by_signature(source.input, source.extension);
  const std::string opening = opening_of(source.input);
  const std::string_view format = format_called(source.extension);
  if (source.options->format.empty()) {
    if (opening.starts_with("item: ")) return "lammps-dump";
    if (opening.starts_with("ply\n") || opening.starts_with("ply\r")) return "ply";
    if (source.input.peek(6) == "\x93NUMPY") return "npy";
    if (format.empty() || format == "table") {
      if (opening.contains("xlo xhi")) return "lammps-data";
      if (opening.contains("lattice=\"")) return "xyz";
    }
  }
  if ((format.empty() || format == "xyz") && is_tinker(opening)) return "tinker";
  if (format == "xyz" && !is_chemical_xyz(opening)) return "table";
  if (!format.empty()) return format;

  const std::string name = plain_name(source.options->path).string();
  refuse_by_extension(source.extension.empty() ? name : source.extension, source.input);
  if (name.starts_with("data.")) return "lammps-data";  // As LAMMPS's examples have it.
  const std::string known = "one of " + joined(format_names());
  // UTF-16 has single zeros too.
  if (source.input.peek(4096).contains(std::string_view("\0\0", 2)))
    source.input.fail("this binary format is not supported; convert it to " + known);
  source.input.fail(
      message("unknown format; give ", source.options->flag_prefix, "format if it is ", known));
}

/// An option that a reader passed over would seem to have been obeyed.
void check_layout_options(const Format& format, const Source& source) {
  const ReadOptions& options = *source.options;
  for (const auto& [name, is_given] : {std::pair{"columns", !options.columns.empty()},
                                       {"id-column", !options.id_column.empty()},
                                       {"type-column", !options.type_column.empty()},
                                       {"frame-column", !options.frame_column.empty()},
                                       {"transpose", options.transpose}}) {
    if (!is_given || is_one_of(name, format.layout_options)) continue;
    source.input.fail(
        message("this is read as ", format.name, ", which takes no ", options.flag_prefix, name));
  }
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
  Source source = open_source(options);
  return choose_format(source) == "npy" && source.input.remaining().has_value();
}

std::unique_ptr<FrameReader> open_frames(const ReadOptions& options) {
  Source source = open_source(options);
  if (source.input.peek(1).empty()) source.input.fail("the file is empty");
  const Format& format = *std::ranges::find(kFormats, choose_format(source), &Format::name);
  check_layout_options(format, source);
  return format.read(std::move(source));
}

}  // namespace nearcell::io
