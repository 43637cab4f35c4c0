#include "adapters/lammps/nearcell_neighbor.hpp"

#include <algorithm>
#include <exception>

#include "base/message.hpp"

namespace nearcell::lammps {

namespace {

/// LAMMPS expects its own kind of error, which ends every rank.
template <class Body>
void with_lammps_errors(LAMMPS_NS::Error& error, const Body& body) {
  try {
    body();
  } catch (const std::exception& failure) {
    const std::string text = message("nearcell: ", failure.what());
    error.one(FLERR, text);
  }
}

}  // namespace

NearcellNeighbor::NearcellNeighbor(LAMMPS_NS::Neighbor&& stock) : LAMMPS_NS::Neighbor(stock) {
  // The copy is shallow, and this flag keeps a Neighbor from freeing its arrays.
  stock.*(&NearcellNeighbor::copymode) = 1;
}

NearcellNeighbor::~NearcellNeighbor() {
  restore_schedule();
  log(message("Neighbor lists built by nearcell = ", lists_built_, "\n"));
}

void NearcellNeighbor::init() {
  restore_schedule();
  LAMMPS_NS::Neighbor::init();
  with_lammps_errors(*error, [&] {
    builder_.emplace(*lmp);
    choose_lists();
    hide_chosen_lists();
  });
}

void NearcellNeighbor::build(int with_topology) {
  with_lammps_errors(*error, [&] {
    for (std::size_t m = 0; m < kinds_.size(); ++m) {
      if (!kinds_[m]) continue;
      builder_->build(*kinds_[m], entries_[m], *lists[m]);
      ++lists_built_;
    }
  });
  LAMMPS_NS::Neighbor::build(with_topology);
}

void NearcellNeighbor::choose_lists() {
  kinds_.assign(nlist, std::nullopt);
  entries_.resize(nlist);  // LAMMPS keeps lists that have not changed, and they point into these.
  std::string choice;
  for (int m = 0; m < nlist; ++m) {
    if (lists[m]->pair_method == 0) continue;
    const auto verdict = classify(*lmp, *lists[m], pairmasks[lists[m]->pair_method - 1]);
    choice += message("  (", m + 1, ") ");
    if (const auto* kind = std::get_if<ListKind>(&verdict)) {
      kinds_[m] = *kind;
      choice += "nearcell\n";
    } else {
      choice += message("LAMMPS, because ", std::get<std::string_view>(verdict), "\n");
    }
  }
  if (choice != logged_choice_ && !choice.empty())
    log("Neighbor lists are built by ...\n" + choice);
  logged_choice_ = choice;
}

void NearcellNeighbor::hide_chosen_lists() {
  full_schedule_ = {{plist, plist + npair_perpetual}, nbin, nstencil_perpetual};
  Schedule rest = *full_schedule_;
  std::erase_if(rest.lists, [&](int m) { return kinds_[m].has_value(); });

  // Occasional lists count here too, since they use the bins of the last rebuild.
  bool needs_bins = false;
  for (int m = 0; m < nlist; ++m) needs_bins |= !kinds_[m] && lists[m]->bin_method != 0;
  if (!needs_bins && rest.lists != full_schedule_->lists) rest.bins = rest.stencils = 0;
  set_schedule(rest);
}

/// LAMMPS must see all of it again before it reuses or frees it.
void NearcellNeighbor::restore_schedule() {
  if (full_schedule_) set_schedule(*full_schedule_);
  full_schedule_.reset();
}

void NearcellNeighbor::set_schedule(const Schedule& schedule) {
  std::copy(schedule.lists.begin(), schedule.lists.end(), plist);
  npair_perpetual = static_cast<int>(schedule.lists.size());
  nbin = schedule.bins;
  nstencil_perpetual = schedule.stencils;
}

void NearcellNeighbor::log(const std::string& text) {
  if (me == 0) LAMMPS_NS::utils::logmesg(lmp, text);
}

}  // namespace nearcell::lammps
