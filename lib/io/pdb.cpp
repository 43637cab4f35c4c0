// PDB: records in fixed columns. ENDMDL or END closes a frame, and CRYST1 holds until the next.
#include <cmath>
#include <numbers>

#include "base/limits.hpp"
#include "io/columns.hpp"
#include "io/text_reader.hpp"

namespace nearcell::io {

namespace {

using Matrix = std::array<Cell::Vector, 3>;

/// The format counts columns from 1, and includes the last.
std::string_view columns(std::string_view line, std::size_t first, std::size_t last) {
  return fixed_field(line, first - 1, last - first + 1);
}

Record parse_atom_record(std::string_view line) {
  if (line.size() < 54) throw BadLine("the atom's line ends before column 54, where z ends");
  const std::string_view element = columns(line, 77, 78);
  // A serial number of six digits takes the blank after ATOM.
  return {.position = {finite_real(columns(line, 31, 38), "x, in columns 31 to 38,"),
                       finite_real(columns(line, 39, 46), "y, in columns 39 to 46,"),
                       finite_real(columns(line, 47, 54), "z, in columns 47 to 54,")},
          .id = columns(line, line[0] == 'A' ? 5 : 7, 11),
          .type = element.empty() ? columns(line, 13, 16) : element};
}

double cosine(std::string_view degrees, std::string_view role) {
  const double angle = finite_real(degrees, role);
  return angle == 90 ? 0 : std::cos(angle * (std::numbers::pi / 180));
}

/// With a along x, and b in the xy plane. Nothing for the placeholders that mean no cell.
std::optional<Matrix> parse_cryst1(std::string_view line) {
  const double a = finite_real(columns(line, 7, 15), "a of CRYST1");
  const double b = finite_real(columns(line, 16, 24), "b of CRYST1");
  const double c = finite_real(columns(line, 25, 33), "c of CRYST1");
  if (a == b && b == c && (a == 0 || a == 1)) return std::nullopt;
  const double cos_alpha = cosine(columns(line, 34, 40), "alpha of CRYST1");
  const double cos_beta = cosine(columns(line, 41, 47), "beta of CRYST1");
  const double cos_gamma = cosine(columns(line, 48, 54), "gamma of CRYST1");
  const double sin_gamma = std::sqrt(1 - cos_gamma * cos_gamma);
  const double y = (cos_alpha - cos_beta * cos_gamma) / sin_gamma;
  const double z = std::sqrt(1 - cos_beta * cos_beta - y * y);
  if (!(z > 0)) throw BadLine("no cell has the angles of CRYST1");
  return Matrix{{{a, 0, 0}, {b * cos_gamma, b * sin_gamma, 0}, {c * cos_beta, c * y, c * z}}};
}

double dot(const Cell::Vector& u, const Cell::Vector& v) {
  return u[0] * v[0] + u[1] * v[1] + u[2] * v[2];
}

/// The SCALE records hold the cell's inverse, to few digits. They count only where they show that
/// an entry has CRYST1's cell in another orientation than the standard one.
Matrix oriented(const Matrix& standard, const Matrix& scale) {
  constexpr double kTolerance = 0.01;
  Matrix turned{};
  for (std::size_t k = 0; k < 3; ++k) {
    const Cell::Vector& u = scale[(k + 1) % 3];
    const Cell::Vector& v = scale[(k + 2) % 3];
    turned[k] = {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
    const double determinant = dot(scale[k], turned[k]);
    for (double& component : turned[k]) component /= determinant;
  }
  bool same_lengths = true;
  bool same_directions = true;
  for (std::size_t k = 0; k < 3; ++k) {
    const double squares = dot(standard[k], standard[k]) * dot(turned[k], turned[k]);
    same_lengths &= std::abs(std::sqrt(squares) / dot(standard[k], standard[k]) - 1) < kTolerance;
    same_directions &= dot(standard[k], turned[k]) / std::sqrt(squares) > std::cos(kTolerance);
  }
  return same_lengths && !same_directions ? turned : standard;
}

class PdbReader final : public TextReader {
 public:
  using TextReader::TextReader;

 private:
  std::optional<PendingFrame> cut_frame() override {
    Records atoms(source.input.name());
    bool in_model = false;
    bool has_cryst1 = false;
    bool closed = false;
    while (!closed && scanner.advance()) {
      const std::string_view line = scanner.line();
      if (line.starts_with("ATOM") || line.starts_with("HETATM")) {
        if (atoms.size() == kMostPoints) throw BadLine("a frame may have ", kMostPoints, " atoms");
        atoms.add(scanner);
        continue;
      }
      const std::string_view name = columns(line, 1, 6);
      // Some trajectories mark a new frame only by its opening records.
      if (atoms.size() > 0 && (name == "MODEL" || (name == "CRYST1" && has_cryst1))) {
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
    return pending_frame(std::move(atoms), 3, cell(), source.options, parse_atom_record);
  }

  void read_other(std::string_view name, std::string_view line) {
    if (name == "CRYST1") {
      vectors_ = parse_cryst1(line);
      scale_ = {};
    } else if (name == "SCALE1" || name == "SCALE2" || name == "SCALE3") {
      for (std::size_t c = 0; c < 3; ++c)
        scale_[name[5] - '1'][c] = parse_real(columns(line, 11 + 10 * c, 20 + 10 * c)).value_or(0);
    } else if (const std::string start = lower_case(trimmed(line).substr(0, 6));
               start == "hetatm" || (start.starts_with("atom ") && line.size() >= 54)) {
      throw BadLine("ATOM and HETATM must be in capitals, at the start of the line");
    }
  }

  [[nodiscard]] FrameCell cell() const {
    if (!vectors_) return {};
    const auto [a, b, c] = oriented(*vectors_, scale_);
    return FrameCell::fully_periodic(Cell::from_vectors(a, b, c));
  }

  std::optional<Matrix> vectors_;
  Matrix scale_{};
};

}  // namespace

std::unique_ptr<FrameReader> read_pdb(Source source) {
  return std::make_unique<PdbReader>(std::move(source));
}

}  // namespace nearcell::io
