// The C entry points of Verlet lists.
#include "adapters/c/handles.hpp"
#include "adapters/c/inputs.hpp"

using namespace nearcell;
using namespace nearcell::c;

namespace {

/// The arguments of one step of a simulation.
struct Step {
  Step(nearcell_verlet_list* handle, const nearcell_points* c_points, const nearcell_space* c_space)
      : verlet(required(handle, "verlet").verlet),
        points(to_points(c_points)),
        space(to_space(c_space, points)) {}

  VerletList& verlet;
  Points points;
  Space space;
};

template <class Handle>
nearcell_status update_exact(nearcell_verlet_list* verlet, const nearcell_points* points,
                             const nearcell_space* space, Handle* list) {
  return fill(list, [&](auto& result) {
    const Step step(verlet, points, space);
    step.verlet.update_exact(step.points, step.space, result);
  });
}

}  // namespace

nearcell_status nearcell_verlet_list_create(const nearcell_cutoff* cutoff, double skin,
                                            const nearcell_verlet_options* options,
                                            const nearcell_settings* settings,
                                            nearcell_verlet_list** verlet) {
  return create(verlet, "verlet", [&] {
    return VerletList(to_cutoff(cutoff), skin, to_options(options), to_settings(settings));
  });
}

void nearcell_verlet_list_destroy(nearcell_verlet_list* verlet) { delete verlet; }

nearcell_status nearcell_verlet_list_update(nearcell_verlet_list* verlet,
                                            const nearcell_points* points,
                                            const nearcell_space* space) {
  return guarded([&] {
    const Step step(verlet, points, space);
    step.verlet.update(step.points, step.space);
  });
}

nearcell_status nearcell_verlet_list_needs_rebuild(nearcell_verlet_list* verlet,
                                                   const nearcell_points* points,
                                                   const nearcell_space* space, bool* needed) {
  return guarded([&] {
    required(needed, "needed") = true;  // The safe answer if the check fails.
    const Step step(verlet, points, space);
    *needed = step.verlet.needs_rebuild(step.points, step.space);
  });
}

nearcell_status nearcell_verlet_list_rebuild(nearcell_verlet_list* verlet,
                                             const nearcell_points* points,
                                             const nearcell_space* space) {
  return guarded([&] {
    const Step step(verlet, points, space);
    step.verlet.rebuild(step.points, step.space);
  });
}

nearcell_status nearcell_verlet_list_padded(nearcell_verlet_list* verlet,
                                            nearcell_neighbor_list** list) {
  return guarded([&] {
    required(list, "list") = nullptr;
    *list = &required(verlet, "verlet").padded;
  });
}

nearcell_status nearcell_verlet_list_copy_padded(nearcell_verlet_list* verlet,
                                                 nearcell_csr_list* list) {
  return fill(list,
              [&](CsrList& result) { required(verlet, "verlet").verlet.copy_padded(result); });
}

nearcell_status nearcell_verlet_list_update_exact(nearcell_verlet_list* verlet,
                                                  const nearcell_points* points,
                                                  const nearcell_space* space,
                                                  nearcell_neighbor_list* list) {
  return update_exact(verlet, points, space, list);
}

nearcell_status nearcell_verlet_list_update_exact_csr(nearcell_verlet_list* verlet,
                                                      const nearcell_points* points,
                                                      const nearcell_space* space,
                                                      nearcell_csr_list* list) {
  return update_exact(verlet, points, space, list);
}

nearcell_status nearcell_verlet_list_rebuilds(const nearcell_verlet_list* verlet,
                                              uint64_t* rebuilds) {
  return guarded(
      [&] { required(rebuilds, "rebuilds") = required(verlet, "verlet").verlet.rebuilds(); });
}
