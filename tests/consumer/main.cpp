// Hashes every kind of result on fixed inputs. Nothing in how this is built or run may change them.
//
//   consumer            prints the hashes: this is how reference.txt is made
//   consumer REFERENCE  compares them on each instruction set, with and without flush-to-zero
//
// Inputs are integers times powers of two, so that this file's own flags cannot round them.
#include <bit>
#include <fstream>
#include <iostream>
#include <nearcell/nearcell.hpp>
#include <sstream>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace {

using nearcell::CsrList;
using nearcell::Cutoff;
using nearcell::Points;
using Coordinates = std::vector<double>;

/// Whole numbers under 2^bits, each passed through `convert`.
template <class Convert>
auto draw(std::size_t count, int bits, const Convert& convert) {
  std::vector<decltype(convert(0))> values(count);
  std::uint64_t state = count + bits;
  for (auto& value : values) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    value = convert(static_cast<std::int64_t>(state >> (64 - bits)));
  }
  return values;
}

auto times(double power_of_two) {
  return [=](std::int64_t whole) { return static_cast<double>(whole) * power_of_two; };
}

Points view(const Coordinates& xyz) { return Points::interleaved(xyz.data(), xyz.size() / 3); }

const nearcell::Cell skewed{17.1, 0.3, 0.7, 5.3, 16.9, 0.1, -2.3, 4.1, 18.3};

class Report {
 public:
  explicit Report(std::string_view simd) : settings_{.simd = std::string(simd)} {
    const Coordinates gas = draw(3 * 3000, 53, times(0x1p-48));
    within("open", view(gas), 3.7, {});
    within("triclinic", view(gas), 2.5, {.cell = skewed});
    within("slab-half", view(gas), 2.5,
           {.cell = skewed, .periodic = {{true, false, true}}, .half = true});
    within("many-images", Points::interleaved(gas.data(), 20), 40.1, {.cell = skewed});
    within("flat", Points::interleaved(gas.data(), 2000, 2), 1.1, {.cell = {{9.1, 0.2, 3, 30}}});
    nearest("open", view(gas), 12, {});
    nearest("triclinic", view(gas), 20, {.cell = skewed, .max_distance = 1.9});
    shell();
    tiny();
    rules(view(gas));
    verlet();
    sums(view(gas));
    morton();
  }

  [[nodiscard]] std::string text() const { return out_.str(); }

 private:
  /// FNV-1a of the raw bytes.
  template <class T>
  void hash(const char* name, std::span<T> values) {
    std::uint64_t sum = 0xcbf29ce484222325;
    const auto* byte = reinterpret_cast<const unsigned char*>(values.data());
    for (const auto* end = byte + values.size_bytes(); byte != end; ++byte)
      sum = (sum ^ *byte) * 0x100000001b3;
    out_ << ' ' << name << '=' << std::hex << sum << std::dec;
  }

  template <class List>
  void line(const std::string& name, const List& list) {
    out_ << name << " entries=" << list.indices().size() << " digest=" << nearcell::digest(list);
    hash("indices", list.indices());
    hash("shifts", list.shifts());
    hash("distances", list.distances());
    hash("vectors", list.vectors());
    out_ << '\n';
  }

  void within(const std::string& name, const Points& points, const Cutoff& cutoff,
              nearcell::WithinOptions options) {
    options.shifts = options.distances = options.vectors = true;
    line("within/" + name, nearcell::within<CsrList>(points, cutoff, options, settings_));
  }

  void nearest(const std::string& name, const Points& points, int k,
               nearcell::NearestOptions options) {
    options.shifts = options.vectors = true;
    line("nearest/" + name, nearcell::nearest(points, k, options, settings_));
  }

  /// A cubic lattice with 30 neighbours at the cutoff, give or take the last bit of a coordinate.
  void shell() {
    constexpr std::int64_t kSpacing = 0x2333333333333;
    const auto length = times(0x1p-49);
    const auto last_bits = draw(3 * 512, 1, [](std::int64_t bit) { return bit; });
    Coordinates xyz;
    for (int site = 0; site < 512; ++site) {
      for (const int step : {site % 8, site / 8 % 8, site / 64})
        xyz.push_back(length(step * kSpacing + last_bits[xyz.size()]));
    }
    const double edge = length(8 * kSpacing);
    const nearcell::Cell cell{edge, edge, edge};
    within("shell", view(xyz), length(3 * kSpacing), {.cell = cell});
    within("shell-inclusive", view(xyz), length(3 * kSpacing), {.cell = cell, .inclusive = true});
    nearest("shell", view(xyz), 100, {.cell = cell});
  }

  /// What flush-to-zero would change: squares, doubles and floats that are subnormal.
  void tiny() {
    const auto both = [&](const std::string& name, const Points& points, double radius) {
      within(name, points, radius, {});
      nearest(name, points, 5, {});
    };
    const auto as_double = [](std::int64_t bits) { return std::bit_cast<double>(bits); };
    const auto as_float = [](std::int64_t bits) {
      return std::bit_cast<float>(static_cast<std::int32_t>(bits));
    };
    both("least-radius", view(draw(3 * 500, 53, times(0x1p-383))), 1e-100);
    both("subnormal-squares", view(draw(3 * 100, 53, times(0x1p-580))), 1e-100);
    both("subnormal-doubles", view(draw(3 * 100, 52, as_double)), 1e-100);
    both("subnormal-floats", Points::interleaved(draw(3 * 500, 23, as_float).data(), 500), 2e-39);
  }

  void rules(const Points& points) {
    const auto radii = draw(points.size(), 52, times(0x1p-51));
    const auto types =
        draw(points.size(), 1, [](std::int64_t type) { return static_cast<std::int32_t>(type); });
    std::vector<std::int64_t> ids;
    std::vector<nearcell::Exclusions::Pair> bonds;
    for (std::int64_t i = 0; i < std::ssize(radii); ++i) {
      ids.push_back(i * 7919 % 10007);
      for (std::int64_t step = 1; step < 5; ++step) bonds.push_back({i, (i + step) % 3000});
    }
    const Points all = points.with_radii(radii).with_types(types);
    within("types", all, Cutoff::by_type(std::array{1.1, 2.3, 2.3, 2.9}), {.cell = skewed});
    within("sum-of-radii", all, Cutoff::sum_of_radii(), {.cell = skewed});
    within("exclusions", all, Cutoff::max_of_radii(),
           {.cell = skewed, .exclusions = nearcell::Exclusions(bonds)});
    within("ghosts", all.with_ids(ids).with_owned(2000), 3.7, {.half_by_id = true});
  }

  /// The padded list depends on the step of the last rebuild, so that must agree too.
  void verlet() {
    nearcell::VerletList list(2.5, 0.4, {.shifts = true, .distances = true, .vectors = true},
                              settings_);
    auto places = draw(3 * 1000, 52, [](std::int64_t whole) { return whole; });
    const auto moves = draw(places.size(), 43, [](std::int64_t whole) { return whole; });
    Coordinates xyz(places.size());
    CsrList csr;
    for (int step = 0; step < 12; ++step) {
      for (std::size_t k = 0; k < xyz.size(); ++k) xyz[k] = times(0x1p-47)(places[k] += moves[k]);
      list.update(view(xyz), {.cell = skewed});
    }
    list.copy_padded(csr);
    line("verlet/padded rebuilds=" + std::to_string(list.rebuilds()), csr);
    list.update_exact(view(xyz), {.cell = skewed}, csr);
    line("verlet/exact", csr);
  }

  void sums(const Points& points) {
    const auto add = [](const nearcell::Neighborhood& row) {
      for (const double square : row.squared_distances) row.add(0, square);
      for (const auto& vector : row.vectors) row.add(1, vector[0]);
    };
    std::array<double, 2> totals{};
    nearcell::Searcher(settings_).visit(points, 2.5, {.cell = skewed, .half = true}, add, totals);
    const auto summary =
        nearcell::within<nearcell::Summary>(points, 2.5, {.cell = skewed}, settings_);
    const auto kth = nearcell::nearest<nearcell::NearestSummary>(points, 3, {}, settings_);
    out_ << "sums";
    hash("visitor", std::span<double>(totals));
    hash("distances", std::span(&summary.distance_sum, 1));
    hash("kth-distances", std::span(&kth.kth_distance_sum.value(), 1));
    out_ << '\n';
  }

  void morton() {
    const Coordinates xyz = draw(3 * 20000, 53, times(0x1p-48));
    out_ << "morton";
    hash("open", nearcell::Grid(view(xyz), {}, settings_).order());
    hash("triclinic", nearcell::Grid(view(xyz), {.cell = skewed, .radius = 1}, settings_).order());
    out_ << '\n';
  }

  nearcell::Settings settings_;
  std::ostringstream out_;
};

/// Also turns it off, since linking with -ffast-math turns it on.
void set_flush_to_zero(bool on) {
#if defined(__SSE2__)
  constexpr unsigned kResultsAndInputs = 0x8040;
  _mm_setcsr((_mm_getcsr() & ~kResultsAndInputs) | (on ? kResultsAndInputs : 0));
#elif defined(__aarch64__)
  asm volatile("msr fpcr, %0" : : "r"(std::uint64_t{on} << 24));
#endif
}

bool matches(const char* path) {
  std::ostringstream reference;
  if (!(reference << std::ifstream(path).rdbuf()))
    throw std::runtime_error(std::string("cannot read ") + path);
  bool all_same = true;
  for (const std::string_view simd : nearcell::simd_names()) {
    for (const bool flush : {false, true}) {
      set_flush_to_zero(flush);
      const std::string text = Report(simd).text();
      const bool same = text == reference.str();
      std::cout << simd << (flush ? " with flush-to-zero: " : ": ")
                << (same ? "same\n" : "DIFFERENT\n" + text);
      all_same &= same;
    }
  }
  return all_same;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 1) return matches(argv[1]) ? 0 : 1;
  std::cout << Report("").text();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
