#include "fuzz/reader_target.hpp"

#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include <optional>
#include <stdexcept>

#include "command/fixtures.hpp"
#include "geometry/point_reader.hpp"
#include "io/file_error.hpp"
#include "io/frames.hpp"
#include "parallel/team.hpp"

namespace nearcell::test {

namespace {

constexpr unsigned kVariants = 8;

void require(bool holds, std::string_view otherwise) {
  if (!holds) throw std::logic_error(std::string(otherwise));
}

std::string gzipped(std::string text) {
  z_stream stream{};
  // A small window and hash table are quick to set up. 16 asks for gzip's wrapper.
  deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, 16 + 9, 1, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  require(deflate(&stream, Z_FINISH) == Z_STREAM_END, "cannot compress");
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

io::ReadOptions read_options(const std::string& format, unsigned variant) {
  io::ReadOptions options;
  options.format = variant == 1 ? "" : format;
  options.ids = variant == 2;
  if (variant == 3) options.types = {"1", "2"};
  if (variant == 4) options.types = {"H", "O"};
  if (variant == 5) options.atom_style = "hybrid";
  if (variant == 6) options.decimal_mark = ',';
  options.skip_invalid = variant >= 5;
  if (variant == 6 && (format == "table" || format == "npy")) options.transpose = true;
  if (variant == 7 && (format == "xyz" || format == "npy")) options.columns = {"3", "1", "2"};
  if (variant == 4 && format == "pdb") options.type_column = "element";
  if (format != "table") return options;
  if (variant == 5) options.columns = {"2", "1"};
  if (variant == 4) options.frame_column = "1";
  if (variant == 7) {
    options.columns = {"x", "y", "3"};
    options.ids = true;
    options.id_column = "1";
  }
  return options;
}

void require_plain_line(std::string_view text) {
  const auto is_control = [](unsigned char c) { return c < ' ' || c == 127; };
  require(text.size() < 600 && std::ranges::none_of(text, is_control),
          message("not one short, plain line: ", text));
}

/// All that a search would look at.
void describe(const io::Frame& frame, const io::ReadOptions& options, std::string& out) {
  const std::size_t size = frame.points.size();
  require(frame.ids.size() == (options.ids ? size : 0), "the ids do not match the points");
  require(frame.types.size() == (options.types.empty() ? 0 : size), "the types do not match");
  require_plain_line(frame.cell.doubt);
  const PointReader points(frame.points);
  for (std::size_t i = 0; i < size; ++i) {
    for (const double x : points[i]) out += fixtures::binary(x, false);
  }
  for (const std::string& id : frame.ids) out += id;
  for (const std::size_t type : frame.types) {
    require(type <= options.types.size(), "a type is out of range");
    out += static_cast<char>(type);
  }
}

struct NoExecutor final : Executor {
  [[nodiscard]] int concurrency() const override { return 1; }
  void run(std::size_t, Task&) override {}
};

/// Nothing if the file is refused.
std::optional<std::string> frames_in(std::string_view file, io::ReadOptions options) {
  static const int descriptor = memfd_create("input", 0);
  require(ftruncate(descriptor, 0) == 0 &&
              pwrite(descriptor, file.data(), file.size(), 0) == std::ssize(file),
          "cannot write the input");
  options.path = message("/dev/fd/", descriptor);
  static NoExecutor executor;
  static Team team({.executor = &executor});
  team.assemble(0);
  try {
    std::string all;
    io::Frame frame;
    const auto reader = io::open_frames(options);
    while (const auto pending = reader->next()) {
      pending->parse(frame, team);
      require(frame.points.size() == pending->points, "a frame has not the points it announced");
      require(reader->fraction_read() >= 0 && reader->fraction_read() <= 1,
              "the progress is no share");
      describe(frame, options, all);
    }
    return all;
  } catch (const io::FileError& error) {
    const std::string_view text = error.what();
    require(text.starts_with(options.path + ":"), message("the file is not named: ", text));
    require_plain_line(text);
    return std::nullopt;
  }
}

std::vector<std::string> valid_files(const std::string& format) {
  using namespace fixtures;
  if (format == "xyz") {
    std::vector<std::string> files = xyz_spellings();
    for (const char* comment :
         {"CELL(abcABC): 9 9 9 90 90 60 cell{angstrom}", "9.0 9.0 9.0", "box 9 9 9"})
      files.push_back(message("3\n", comment, "\n", kAtoms, "VEC1 9 0 0\n>\n"));
    return files;
  }
  if (format == "tinker") return {"2 title\n9 9 9 90 90 90\n1 O 0 0 0 1 2\n2 H 1 0 0 2 1\n"};
  if (format == "lammps-dump") return dump_spellings();
  if (format == "lammps-data") return data_spellings();
  if (format == "table") {
    std::vector<std::string> files = table_spellings();
    for (const char* name : {"frame", "time"}) files.push_back(message(name, ",x,y\n", kRows));
    return files;
  }
  if (format == "gro") return {"t\n3\n" + kGroAtoms + kGroBox + "\n3\n" + kGroAtoms + "0 0 0\n"};
  if (format == "pdb")
    return {kCube + kTurnedScale + kPdbAtoms + "END\n", "MODEL 1\n" + kPdbAtoms + "ENDMDL\n"};
  if (format == "ply") {
    return {ply("ascii") + kPlyText, ply("binary_little_endian") + ply_bytes(false),
            ply("binary_big_endian") + ply_bytes(true)};
  }
  require(format == "npy", "there are no seeds for " + format);
  return {npy<double>("<f8", false, "(2, 3)", {1, 2, 3, 4, 5, 6}),
          npy<std::uint16_t>("<f2", false, "(1, 3)", {1, 2, 3}),
          npy<float>(">f4", true, "(2, 2, 2)", {0, 1, 3, 1, 0, 1, 4, 9}, 2)};
}

}  // namespace

std::vector<std::string> reader_names() {
  std::vector<std::string> names = io::format_names();
  names.emplace_back("gzip");
  return names;
}

bool check_reader(const std::string& reader, std::string_view input) {
  if (input.empty()) return false;
  static const std::vector<std::string> formats = io::format_names();
  const auto choice = static_cast<unsigned char>(input.back());
  input.remove_suffix(1);
  const bool gzip = reader == "gzip";
  const io::ReadOptions options = read_options(
      gzip ? formats[choice / kVariants % formats.size()] : reader, choice % kVariants);
  const std::optional<std::string> frames = frames_in(input, options);
  // Few mutations of packed bytes get past the checksum, so plain ones are packed here.
  if (gzip && !input.starts_with("\x1f\x8b")) {
    require(frames_in(gzipped(std::string(input)), options) == frames, "gzip changes what is read");
  }
  return frames.has_value();
}

std::vector<std::string> reader_seeds(const std::string& reader) {
  const std::vector<std::string> formats = io::format_names();
  std::vector<std::string> seeds;
  for (std::size_t k = 0; k < formats.size(); ++k) {
    if (reader != formats[k] && reader != "gzip") continue;
    const auto choice = static_cast<char>(k * kVariants);
    for (const std::string& file : valid_files(formats[k])) {
      seeds.push_back(file + choice);
      if (reader == "gzip") seeds.push_back(gzipped(file) + choice);
    }
  }
  return seeds;
}

}  // namespace nearcell::test
