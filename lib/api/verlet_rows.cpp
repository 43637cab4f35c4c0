// VerletRows: a search for sites, stored as compressed sparse rows.
#include "nearcell/verlet_rows.hpp"

#include <cstring>

#include "api/site_search.hpp"
#include "base/limits.hpp"
#include "base/message.hpp"
#include "results/csr_writer.hpp"
#include "verlet/pair_history.hpp"
#include "verlet/site_positions.hpp"

namespace nearcell {

namespace {
constexpr std::size_t kMaxRowMultiple = 1024;
}  // namespace

class VerletRows::State {
 public:
  State(const Cutoff& cutoff, double skin, const SearchOptions& options,
        const RowOptions& row_options, const Settings& settings)
      : search(cutoff, skin, options, settings, row_options.history), row_options_(row_options) {
    if (row_options.pad_to < 1 || row_options.pad_to > kMaxRowMultiple)
      throw InputError(
          message("pad_to is ", row_options.pad_to, ", but must be from 1 to ", kMaxRowMultiple));
  }

  /// Refreshes the positions, if the rows still hold.
  bool holds(const SearchInput& input) {
    if (!set_points(input)) return false;
    Team& team = team_for_sites();
    positions_.refresh(search.copies(), search.reach(), team);
    if (row_options_.history) history_.keep_positions(positions_.all(), team);
    return true;
  }

  View rebuild(const SearchInput& input) {
    first_number_ = attributes_of(input.points).first_number;
    writer_.open(list_, search.options);
    writer_.pad_rows(row_options_.pad_to, [this] { return padding_site(); });
    search.rebuild(input, writer_);
    positions_.resize(search.copies());
    set_points(input);
    positions_.refresh(search.copies(), search.reach(), team_for_sites());

    const SiteRows rows = {list_.offsets(), list_.indices(), positions_.all(), list_site_points(),
                           first_number_};
    if (row_options_.history) {
      history_.follow(rows, input.points, input.lattice, search.reach(),
                      search.engine.team.assemble(rows.indices.size(), work::kMotionCheck));
    }
    return {rows.offsets,     rows.indices,        rows.positions,
            rows.site_points, history_.previous(), history_.reversed()};
  }

  void extend(std::byte* field, std::size_t bytes) {
    const PeriodicCopies& copies = search.copies();
    if (copies.points() == 0) return;
    team_for_sites().for_ranges(copies.copies().size(), [=, from = copies.copies().data(),
                                                         to = field + copies.points() * bytes](
                                                            std::size_t k, std::size_t end) {
      for (; k < end; ++k) std::memcpy(to + k * bytes, field + from[k].point * bytes, bytes);
    });
    std::memcpy(field + copies.sites() * bytes, field, bytes);
  }

  /// A point's copies follow one another, so each point has one writer and one order.
  template <class Real>
  void fold(Real* field, std::size_t width) {
    const StandardFloatMode mode;
    const PeriodicCopies& copies = search.copies();
    const Real* of_copies = field + copies.points() * width;
    team_for_sites().for_ranges(copies.points(), [&](std::size_t begin, std::size_t end) {
      for (std::size_t k = copies.first_copy(begin), last = copies.first_copy(end); k < last; ++k) {
        Real* sum = field + copies.copies()[k].point * width;
        for (std::size_t c = 0; c < width; ++c) sum[c] += of_copies[k * width + c];
      }
    });
  }

  SiteSearch search;

 private:
  Team& team_for_sites() {
    return search.engine.team.assemble(search.copies().sites(), work::kWrittenEntry);
  }

  bool set_points(const SearchInput& input) {
    positions_.set_cell(input.lattice);
    return search.holds(input, std::ref(positions_));
  }

  /// As an entry names it. It has the highest number of all sites.
  [[nodiscard]] std::uint32_t padding_site() const {
    const std::size_t number = search.copies().sites() + static_cast<std::size_t>(first_number_);
    require(Limit::kPoints, "the number of the last site would be", static_cast<double>(number),
            kMaxPoints);
    return static_cast<std::uint32_t>(number);
  }

  std::span<const std::int32_t> list_site_points() {
    const PeriodicCopies& copies = search.copies();
    const std::span numbers = site_points_.sized(copies.sites() + 1);
    team_for_sites().for_ranges(copies.sites(), [&](std::size_t site, std::size_t end) {
      for (const std::size_t points = copies.points(); site < end; ++site) {
        const std::size_t point = site < points ? site : copies.copies()[site - points].point;
        numbers[site] = static_cast<std::int32_t>(point) + first_number_;
      }
    });
    numbers.back() = first_number_;
    return numbers;
  }

  RowOptions row_options_;
  std::int32_t first_number_ = 0;
  CsrList list_;
  CsrWriter writer_;
  SitePositions positions_;
  Buffer<std::int32_t> site_points_;
  PairHistory history_;
};

VerletRows::VerletRows(const Cutoff& cutoff, double skin, const SearchOptions& options,
                       const RowOptions& row_options, const Settings& settings)
    : state_(std::make_unique<State>(cutoff, skin, options, row_options, settings)) {}

VerletRows::VerletRows(VerletRows&& other) noexcept { *this = std::move(other); }

VerletRows& VerletRows::operator=(VerletRows&& other) noexcept {
  state_ = std::move(other.state_);
  view_ = std::exchange(other.view_, {});
  return *this;
}

VerletRows::~VerletRows() = default;

/// Runs one call of the interface. If that throws, the rows start afresh.
template <class Call>
auto VerletRows::step(const Points& points, const Space& space, const Call& call) {
  const StandardFloatMode mode;
  try {
    return call(state_->search.input_of(points, nullptr, space));
  } catch (...) {
    state_->search.forget();
    view_ = {};
    throw;
  }
}

bool VerletRows::update(const Points& points, const Space& space) {
  const bool is_needed = needs_rebuild(points, space);
  if (is_needed) rebuild(points, space);
  return is_needed;
}

bool VerletRows::needs_rebuild(const Points& points, const Space& space) {
  return step(points, space, [&](const SearchInput& input) { return !state_->holds(input); });
}

void VerletRows::rebuild(const Points& points, const Space& space) {
  view_ = step(points, space, [&](const SearchInput& input) { return state_->rebuild(input); });
}

std::uint64_t VerletRows::rebuilds() const { return state_->search.rebuilds(); }

void VerletRows::check_field(std::size_t size, std::size_t width) const {
  if (sites() == 0) throw InputError("extend and fold must follow an update that succeeded");
  if (width == 0 || size % width != 0)
    throw InputError(message("a field of ", size, " elements cannot have a width of ", width));
  if (size / width != sites()) {
    throw InputError(message("a field has values for ", size / width, " sites, but there are ",
                             sites(), ": the points, their copies and the padding site"));
  }
}

void VerletRows::extend_bytes(void* field, std::size_t bytes_per_site) {
  state_->extend(static_cast<std::byte*>(field), bytes_per_site);
}

void VerletRows::fold_reals(double* field, std::size_t width) { state_->fold(field, width); }
void VerletRows::fold_reals(float* field, std::size_t width) { state_->fold(field, width); }

}  // namespace nearcell
