// LAMMPS's Neighbor, with nearcell building the lists that it can.
//
// LAMMPS sets up every list as usual. The ones that nearcell takes are then hidden from its
// schedule, and filled just before it runs that schedule. So lists that LAMMPS derives from them
// find them ready, and it still checks distances and builds the topology.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "adapters/lammps/list_builder.hpp"

namespace nearcell::lammps {

class NearcellNeighbor final : public LAMMPS_NS::Neighbor {
 public:
  /// Takes over the settings and the arrays of `stock`, which is then fit only to be deleted.
  explicit NearcellNeighbor(LAMMPS_NS::Neighbor&& stock);
  NearcellNeighbor(const NearcellNeighbor&) = delete;
  ~NearcellNeighbor() override;

  void init() override;
  void build(int with_topology) override;

 private:
  /// What LAMMPS does at each rebuild.
  struct Schedule {
    std::vector<int> lists;
    int bins;
    int stencils;
  };

  void choose_lists();
  void hide_chosen_lists();
  void restore_schedule();
  void set_schedule(const Schedule& schedule);
  void log(const std::string& text);

  std::optional<Schedule> full_schedule_;
  std::optional<ListBuilder> builder_;
  // These two have an element for each of LAMMPS's lists.
  std::vector<std::optional<ListKind>> kinds_;
  std::vector<Buffer<int>> entries_;
  std::string logged_choice_;
  std::uint64_t lists_built_ = 0;
};

}  // namespace nearcell::lammps
