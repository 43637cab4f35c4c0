// The neighbours of a point in a periodic box, from C:
//   cc first_list.c $(pkg-config --cflags --libs nearcell)
#include <nearcell.h>
#include <stdio.h>
#include <stdlib.h>

static void check(nearcell_status status) {
  if (status == NEARCELL_OK) return;
  fprintf(stderr, "%s\n", nearcell_error_message());
  exit(EXIT_FAILURE);
}

int main(void) {
  const double xyz[] = {0.5, 5, 5, 1.5, 5, 5, 9.75, 5, 5, 5, 5, 5};
  const double edges[] = {10, 10, 10};

  const nearcell_settings settings = {0};
  nearcell_searcher* searcher = NULL;
  nearcell_neighbor_list* list = NULL;
  check(nearcell_searcher_create(&settings, &searcher));
  check(nearcell_neighbor_list_create(&list));

  const nearcell_points points = {.doubles = xyz, .size = 4};
  const nearcell_cutoff cutoff = {.radius = 1.5};
  const nearcell_within_options options = {.space = {.cell = edges, .cell_size = 3},
                                           .distances = true};
  check(nearcell_within(searcher, &points, &cutoff, &options, list));

  nearcell_row row;
  check(nearcell_neighbor_list_row(list, 0, &row));
  for (size_t k = 0; k < row.size; ++k) printf("%d at %g\n", (int)row.indices[k], row.distances[k]);

  nearcell_neighbor_list_destroy(list);
  nearcell_searcher_destroy(searcher);
  return 0;
}
