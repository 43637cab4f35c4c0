// The forces between soft spheres in a periodic box, in a loop of the host's own, from C:
//   cc own_loop.c $(pkg-config --cflags --libs nearcell)
#include <nearcell.h>
#include <stdio.h>
#include <stdlib.h>

static void check(nearcell_status status) {
  if (status == NEARCELL_OK) return;
  fprintf(stderr, "%s\n", nearcell_error_message());
  exit(EXIT_FAILURE);
}

int main(void) {
  const double xyz[] = {0.25, 5, 5, 1, 5, 5, 9.75, 5, 5};
  const double edges[] = {10, 10, 10};
  const nearcell_points points = {.doubles = xyz, .size = 3};
  const nearcell_space space = {.cell = edges, .cell_size = 3};

  const nearcell_cutoff cutoff = {.radius = 1};
  const nearcell_verlet_options options = {.half = true};
  const nearcell_row_options row_options = {0};
  const nearcell_settings settings = {0};
  nearcell_verlet_rows* rows = NULL;
  check(nearcell_verlet_rows_create(&cutoff, 0.3, &options, &row_options, &settings, &rows));

  bool rebuilt;
  nearcell_sites_view view;
  check(nearcell_verlet_rows_update(rows, &points, &space, &rebuilt));
  check(nearcell_verlet_rows_view(rows, &view));

  double* force = calloc(3 * view.sites, sizeof(double));
  if (force == NULL) return EXIT_FAILURE;

  for (size_t i = 0; i < view.size; ++i) {
    for (int64_t e = view.offsets[i]; e < view.offsets[i + 1]; ++e) {
      const size_t s = (size_t)view.indices[e];
      double d[3];
      for (int c = 0; c < 3; ++c) d[c] = view.positions[3 * s + c] - view.positions[3 * i + c];
      const double push = 1 - (d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
      if (push <= 0) continue;
      for (int c = 0; c < 3; ++c) {
        force[3 * i + c] -= push * d[c];
        force[3 * s + c] += push * d[c];
      }
    }
  }
  check(nearcell_verlet_rows_fold_doubles(rows, force, view.sites, 3));

  printf("%g %g %g\n", force[0], force[3], force[6]);
  free(force);
  nearcell_verlet_rows_destroy(rows);
  return 0;
}
