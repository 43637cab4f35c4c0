#include "io/unsupported_formats.hpp"

#include <algorithm>
#include <array>

#include "base/message.hpp"
#include "io/frames.hpp"
#include "io/text/text.hpp"

namespace nearcell::io {

namespace {

using namespace std::string_view_literals;

struct UnsupportedFormat {
  std::string_view name;
  std::string_view extensions;
  std::string_view signature{};
  std::size_t signature_offset = 0;
};

constexpr auto kArchives = std::to_array<UnsupportedFormat>({
    {"zip", "zip npz", "PK\3\4"},
    {"tar", "tar tgz", "ustar", 257},
    {"bzip2", "bz2", "BZh"},
    {"xz", "xz", "\xFD\x37zXZ"},
    {"Zstandard", "zst", "\x28\xB5\x2F\xFD"},
    {"7z", "7z", "7z\xBC\xAF"},
});

constexpr auto kOtherFormats = std::to_array<UnsupportedFormat>({
    {"XTC", "xtc", "\0\0\x07\xCB"sv},
    {"TRR", "trr", "\0\0\x07\xC9"sv},
    {"DCD", "dcd", "CORD", 4},
    {"NetCDF", "nc ncdf", "CDF"},
    {"HDF5", "h5 hdf5 h5md", "\x89HDF"},
    {"GSD", "gsd", "\xDF\x65\xDF\x65"},
    {"an ASE trajectory", "traj", "- of Ulm"},
    {"a binary LAMMPS dump", "lammpsbin", "DUMP", 8},
    {"LAS", "las laz", "LASF"},
    {"E57", "e57", "ASTM-E57"},
    {"Parquet", "parquet", "PAR1"},
    {"a spreadsheet", "xls xlsx ods", "\xD0\xCF\x11\xE0"},
    {"CIF or mmCIF", "cif mmcif bcif"},
    {"SDF", "sdf mol"},
    {"MOL2", "mol2"},
    {"VASP's format", "vasp poscar contcar xdatcar"},
    {"Amber's format", "inpcrd mdcrd rst7"},
    {"a Gaussian file", "cube gjf fchk"},
    {"XSF", "xsf axsf"},
    {"JSON", "json geojson"},
    {"PCD", "pcd"},
    {"a mesh", "obj stl off"},
    {"VTK", "vtk vtp vtu"},
});

[[noreturn]] void refuse_format(std::string_view name, const InputFile& input) {
  input.fail(message("this is ", name, ", which is not supported; convert it to one of ",
                     joined(format_names())));
}

template <class Matches>
void refuse_if(const Matches& matches, const InputFile& input) {
  for (const UnsupportedFormat& format : kOtherFormats) {
    if (matches(format)) refuse_format(format.name, input);
  }
  for (const UnsupportedFormat& archive : kArchives) {
    if (matches(archive))
      input.fail(
          message("this is an archive (", archive.name, "), which is not supported; unpack it"));
  }
}

}  // namespace

void refuse_by_signature(InputFile& input, std::string_view extension) {
  const std::string_view start = input.peek(4096);
  // The lines of mmCIF start with ATOM, as those of PDB do.
  if (start.starts_with("data_") && start.contains("\n_")) refuse_format("CIF or mmCIF", input);
  // A table's first word may be any of the signatures.
  if (std::ranges::none_of(start, [](unsigned char c) { return c < '\t'; })) return;
  // A spreadsheet is a zip archive too.
  if (start.starts_with("PK")) refuse_by_extension(extension, input);
  refuse_if(
      [&](const UnsupportedFormat& format) {
        return !format.signature.empty() &&
               start.substr(std::min(format.signature_offset, start.size()))
                   .starts_with(format.signature);
      },
      input);
}

void refuse_by_extension(std::string_view extension, const InputFile& input) {
  refuse_if(
      [&](const UnsupportedFormat& format) { return is_one_of(extension, format.extensions); },
      input);
}

}  // namespace nearcell::io
