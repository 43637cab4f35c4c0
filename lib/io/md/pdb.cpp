// PDB: records in fixed columns. ENDMDL or END closes a frame, and CRYST1 holds until the next.
#include <cmath>

#include "base/limits.hpp"
#include "io/file_cell.hpp"
#include "io/md/ipi.hpp"
#include "io/md/pdb_atom.hpp"
#include "io/text/text_reader.hpp"

namespace nearcell::io {

namespace {

using Matrix = std::array<Cell::Vector, 3>;

/// In any other space group, the atoms are an asymmetric unit and do not fill the cell.
bool is_p1(std::string_view space_group) {
  // The number of molecules follows, and is not always in its own columns.
  std::string symbol = lower_case(space_group.substr(0, space_group.find("   ")));
  std::erase(symbol, ' ');
  return parse_count(symbol) || symbol.empty() || is_one_of(symbol, "p p1 p11 p111");
}

FrameCell parse_cryst1(std::string_view line) {
  const std::array fields = {pdb_columns(line, 7, 15),  pdb_columns(line, 16, 24),
                             pdb_columns(line, 25, 33), pdb_columns(line, 34, 40),
                             pdb_columns(line, 41, 47), pdb_columns(line, 48, 54)};
  // These placeholders for no cell need no angles.
  const std::vector<double> edges = cell_numbers(std::span(fields).first(3), "an edge of CRYST1");
  if (std::ranges::count(edges, 0) == 3 || std::ranges::count(edges, 1) == 3) return {};
  if (line.size() < 54 && decimals_of(fields[5]) == 0 && decimals_of(fields[4]) > 0)
    throw BadLine("CRYST1 is cut off");
  return cell_from_lengths_and_angles(cell_numbers(fields, "a number of CRYST1"));
}

double dot(const Cell::Vector& u, const Cell::Vector& v) {
  return u[0] * v[0] + u[1] * v[1] + u[2] * v[2];
}

/// The SCALE records hold the cell's inverse, to few digits. They count only where they show that
/// an entry has CRYST1's cell in another orientation than the standard one.
Matrix oriented(const Matrix& standard, const Matrix& scale) {
  constexpr double kShapeTolerance = 0.005;
  constexpr double kMinTurn = 0.01;  // In radians.
  Matrix turned{};
  for (std::size_t k = 0; k < 3; ++k) {
    const Cell::Vector& u = scale[(k + 1) % 3];
    const Cell::Vector& v = scale[(k + 2) % 3];
    turned[k] = {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
    const double determinant = dot(scale[k], turned[k]);
    for (double& component : turned[k]) component /= determinant;
  }
  bool same_shape = true;
  bool same_directions = true;
  for (std::size_t k = 0; k < 3; ++k) {
    const double square = dot(standard[k], standard[k]);
    for (std::size_t m = 0; m <= k; ++m) {
      same_shape &= std::abs(dot(turned[k], turned[m]) - dot(standard[k], standard[m])) <
                    kShapeTolerance * std::sqrt(square * dot(standard[m], standard[m]));
    }
    same_directions &= dot(standard[k], turned[k]) / std::sqrt(square * dot(turned[k], turned[k])) >
                       std::cos(kMinTurn);
  }
  return same_shape && !same_directions ? turned : standard;
}

class PdbReader final : public TextReader {
 public:
  explicit PdbReader(Source file)
      : TextReader(std::move(file)), is_assembly_(is_assembly_extension(source.extension)) {
    const ReadOptions& options = *source.options;
    if (!options.type_column.empty() && !is_one_of(options.type_column, "element name"))
      source.input.fail(message("in PDB, ", options.flag_prefix, "type-column is element or name"));
  }

 private:
  std::optional<PendingFrame> cut_frame() override {
    Records atoms(source.input.name());
    bool in_model = false;
    bool has_cryst1 = false;
    bool closed = false;
    while (!closed && scanner.advance()) {
      const std::string_view line = scanner.line();
      if (line.starts_with("ATOM") || line.starts_with("HETATM")) {
        if (atoms.size() == kMaxPoints) throw BadLine("a frame may have ", kMaxPoints, " atoms");
        atoms.add(scanner);
        continue;
      }
      const std::string_view name = pdb_columns(line, 1, 6);
      if (is_assembly_ && (name == "MODEL" || name == "ENDMDL")) {
        in_model = name == "MODEL";
        continue;
      }
      // Some trajectories mark a new frame only by its opening records.
      if (atoms.size() > 0 &&
          (name == "MODEL" || (name == "CRYST1" && has_cryst1 && !is_assembly_))) {
        scanner.put_back();
        closed = true;
      } else if (name == "MODEL") {
        in_model = true;
      } else if (name == "ENDMDL" || name == "END") {
        closed = in_model || atoms.size() > 0;
      } else {
        has_cryst1 |= name == "CRYST1";
        read_other(name, line);
      }
    }
    if (in_model && !closed) throw BadLine("the file ends within a MODEL, before its ENDMDL");
    if (atoms.size() == 0 && !in_model) {
      if (is_first_frame) source.input.fail("there are no ATOM or HETATM records");
      return std::nullopt;
    }
    return pending_frame(std::move(atoms), 3, cell(), source.options,
                         [](std::string_view line, const ReadOptions& options) {
                           return parse_pdb_atom(line, options);
                         });
  }

  void read_other(std::string_view name, std::string_view line) {
    if (name == "CRYST1") {
      cryst1_ = cell_or_doubt(scanner.number(), [&] {
        return scaled(parse_cryst1(line), ipi_cell_scale(ipi_title_, "angstrom"));
      });
      if (!is_p1(pdb_columns(line, 55, 66))) cryst1_.periodic = {};
      scale_ = {};
    } else if (name == "TITLE" && line.contains("cell{")) {
      ipi_title_ = line;
    } else if (name == "SCALE1" || name == "SCALE2" || name == "SCALE3") {
      for (std::size_t c = 0; c < 3; ++c)
        scale_[name[5] - '1'][c] =
            parse_real(pdb_columns(line, 11 + 10 * c, 20 + 10 * c)).value_or(0);
    } else if (const std::string start = lower_case(trimmed(line).substr(0, 6));
               start == "hetatm" || (start.starts_with("atom ") && line.size() >= 54)) {
      throw BadLine("ATOM and HETATM must be in capitals, at the start of the line");
    }
  }

  [[nodiscard]] FrameCell cell() const {
    FrameCell cell = cryst1_;
    if (cell.vectors) {
      const auto [a, b, c] = oriented(cell.vectors->vectors(), scale_);
      cell.vectors = Cell::from_vectors(a, b, c);
    }
    return cell;
  }

  bool is_assembly_;  // Then the models are copies that together make one structure.
  std::string ipi_title_;
  FrameCell cryst1_;
  Matrix scale_{};
};

}  // namespace

bool is_assembly_extension(std::string_view extension) {
  return extension.starts_with("pdb") && parse_count(extension.substr(3));
}

std::unique_ptr<FrameReader> read_pdb(Source source) {
  return std::make_unique<PdbReader>(std::move(source));
}

}  // namespace nearcell::io
