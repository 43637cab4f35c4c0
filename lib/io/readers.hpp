// The reader of each format. frames.cpp chooses among them.
#pragma once

#include <memory>

#include "io/frames.hpp"
#include "io/input.hpp"

namespace nearcell::io {

/// An open file, with how to read it.
struct Source {
  InputFile input;
  std::shared_ptr<const ReadOptions> options;
  /// What ReadOptions::format gives, or else the name's extension before any .gz, without its dot.
  std::string extension;

  /// Fails if ids or types are asked for, but the file has none.
  void require_labels(bool has_ids, bool has_types) const {
    if (options->ids && !has_ids) input.fail("--ids needs ids, but the file gives none");
    if (!options->types.empty() && !has_types)
      input.fail("--cutoff needs types, but the file gives none");
  }
};

std::unique_ptr<FrameReader> read_xyz(Source source);
std::unique_ptr<FrameReader> read_tinker(Source source);
std::unique_ptr<FrameReader> read_gro(Source source);
std::unique_ptr<FrameReader> read_pdb(Source source);
std::unique_ptr<FrameReader> read_lammps_dump(Source source);
std::unique_ptr<FrameReader> read_lammps_data(Source source);
std::unique_ptr<FrameReader> read_ply(Source source);
std::unique_ptr<FrameReader> read_table(Source source);
std::unique_ptr<FrameReader> read_npy(Source source);

/// Whether a file that starts with this text is Tinker's, which often has the extension of XYZ.
bool is_tinker(std::string_view opening);

/// Whether it is pdb1, pdb2 and so on, as the Protein Data Bank names biological assemblies.
bool is_assembly_extension(std::string_view extension);

}  // namespace nearcell::io
