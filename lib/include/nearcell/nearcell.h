// The C interface, for C99 and later. Names and results are those of the C++ interface.
//
// - A call that can fail returns a status, and nearcell_error_message() names the cause. Every
//   object stays usable, and a list that the call was to fill is empty.
// - No argument may be null, except that destroying null does nothing.
// - Start each struct as {0}, which gives the defaults. Later versions take new members out of
//   `reserved`, so it must stay zero.
// - Arrays are borrowed for the length of a call, and modified only where the call says so.
// - Use an object from one thread at a time. Lists and exclusions can be read from many.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum nearcell_status {
  NEARCELL_OK = 0,
  NEARCELL_INPUT_ERROR = 1,    ///< An argument or a setting is invalid.
  NEARCELL_LIMIT_ERROR = 2,    ///< The search would pass the memory limit or the entry limit.
  NEARCELL_OUT_OF_MEMORY = 3,  ///< An allocation failed.
  NEARCELL_OTHER_ERROR = 4     ///< Anything else, such as a thread that would not start.
} nearcell_status;

/// Why the calling thread's last failed call failed. It lasts until that thread's next failure.
const char* nearcell_error_message(void);

/// The library's version, as "major.minor.patch".
const char* nearcell_version(void);

// Input

/// Points in 2-D or 3-D. Give the coordinates in one of the four forms.
typedef struct nearcell_points {
  const double* doubles;  ///< x0 y0 z0 x1 y1 z1 ..., unless the strides say otherwise.
  const float* floats;
  const double* double_axes[3];  ///< One array an axis.
  const float* float_axes[3];
  size_t size;
  size_t dimension;        ///< 0 means 3.
  ptrdiff_t point_stride;  ///< Bytes from a point to the next. 0 means that there are no gaps.
  ptrdiff_t axis_stride;   ///< Bytes from x to y in `doubles` or `floats`. Needs point_stride.

  // Each is null, or has an element for each point.
  const int32_t* types;   ///< From 0, for a table of cutoffs.
  const double* radii;    ///< For the rules that combine radii.
  const int64_t* ids;     ///< Global ids. A ghost has the id of its original.
  const int32_t* images;  ///< Three a point: the periodic image that it is of its original.

  size_t ghosts;          ///< This many points, the last ones, get no rows.
  int32_t numbered_from;  ///< What entries, exclusions and errors call the first point.
  uint64_t reserved[8];
} nearcell_points;

/// The periodic cell. Without one, space is open.
typedef struct nearcell_space {
  const double* cell;    ///< The edge lengths, or the lattice vectors one after another.
  size_t cell_size;      ///< How many numbers that is: 3 or 9, and in 2-D, 2 or 4.
  const bool* periodic;  ///< One flag an axis. Null means every axis of a cell.
  uint64_t reserved[4];
} nearcell_space;

/// How a pair gets its cutoff.
enum nearcell_rule {
  NEARCELL_RADIUS = 0,           ///< `radius`, for every pair.
  NEARCELL_BY_TYPE = 1,          ///< table[type of i * types + type of j].
  NEARCELL_BY_TYPE_SQUARED = 2,  ///< The same, from a table of squares.
  NEARCELL_SUM_OF_RADII = 3,     ///< ri + rj.
  NEARCELL_MAX_OF_RADII = 4,     ///< max(ri, rj).
  NEARCELL_QUERY_RADIUS = 5      ///< ri.
};

/// Members that the rule does not use must be zero.
typedef struct nearcell_cutoff {
  double radius;
  int32_t rule;  ///< A nearcell_rule.
  const double* table;
  size_t types;  ///< The table has this many rows, and as many columns.
  uint64_t reserved[4];
} nearcell_cutoff;

/// How a search runs. No setting changes what it returns.
typedef struct nearcell_settings {
  int32_t threads;        ///< The most to use. 0 means one a CPU, but at most OMP_NUM_THREADS.
  const char* executor;   ///< "tbb", "openmp" or "serial". Null means the first in this build.
  const char* simd;       ///< An instruction set, such as "avx2". Null means the best.
  uint64_t memory_limit;  ///< The most bytes for a list. 0 means what the process may use.
  uint64_t entry_limit;   ///< The most entries for a search. 0 means 2^40.
  uint64_t reserved[8];
} nearcell_settings;

/// Pairs whose nearest image a radius search leaves out, such as bonded atoms.
typedef struct nearcell_exclusions nearcell_exclusions;

/// Copies 2 * count numbers: ids if the points have ids, and otherwise indices. `pairs` may be null
/// if count is 0.
nearcell_status nearcell_exclusions_create(const int64_t* pairs, size_t count,
                                           nearcell_exclusions** exclusions);
void nearcell_exclusions_destroy(nearcell_exclusions* exclusions);

// Lists. Each reuses its memory, so pointers into one last until it is filled again or destroyed.
// An array that is empty or was not asked for is null.

/// A list as rows: the fastest form.
typedef struct nearcell_neighbor_list nearcell_neighbor_list;

typedef struct nearcell_neighbor_view {
  size_t size;  ///< The number of rows.
  uint64_t entries;
  size_t dimension;
  uint64_t reserved[4];
} nearcell_neighbor_view;

typedef struct nearcell_row {
  size_t size;
  int32_t* indices;  ///< Ascending. A host may tag entries in the bits that no index needs.
  const double* distances;
  const double* vectors;  ///< Three numbers an entry, the last of them zero in 2-D.
  uint64_t reserved[2];
} nearcell_row;

nearcell_status nearcell_neighbor_list_create(nearcell_neighbor_list** list);
void nearcell_neighbor_list_destroy(nearcell_neighbor_list* list);
nearcell_status nearcell_neighbor_list_view(const nearcell_neighbor_list* list,
                                            nearcell_neighbor_view* view);
/// Row i, counted from 0.
nearcell_status nearcell_neighbor_list_row(const nearcell_neighbor_list* list, size_t i,
                                           nearcell_row* row);
/// Decodes the shifts of row i, three numbers an entry, into room for `capacity` entries.
nearcell_status nearcell_neighbor_list_shifts(const nearcell_neighbor_list* list, size_t i,
                                              int32_t* shifts, size_t capacity);

/// A list in compressed sparse rows.
typedef struct nearcell_csr_list nearcell_csr_list;

typedef struct nearcell_csr_view {
  size_t size;  ///< The number of rows.
  uint64_t entries;
  size_t dimension;
  const int64_t* offsets;  ///< Row i is the entries from offsets[i] up to offsets[i + 1].
  const int32_t* indices;
  const int32_t* shifts;  ///< `dimension` numbers an entry, as are the vectors.
  const double* distances;
  const double* vectors;
  uint64_t reserved[4];
} nearcell_csr_view;

nearcell_status nearcell_csr_list_create(nearcell_csr_list** list);
void nearcell_csr_list_destroy(nearcell_csr_list* list);
nearcell_status nearcell_csr_list_view(const nearcell_csr_list* list, nearcell_csr_view* view);

/// k places a row, nearest first. An unfilled one holds index -1, an infinite distance and zeros.
typedef struct nearcell_nearest_list nearcell_nearest_list;

typedef struct nearcell_nearest_view {
  size_t size;  ///< The number of rows.
  size_t k;
  size_t dimension;
  const int32_t* indices;
  const int32_t* shifts;  ///< `dimension` numbers a place, as are the vectors.
  const double* distances;
  const double* vectors;
  uint64_t reserved[4];
} nearcell_nearest_view;

nearcell_status nearcell_nearest_list_create(nearcell_nearest_list** list);
void nearcell_nearest_list_destroy(nearcell_nearest_list* list);
nearcell_status nearcell_nearest_list_view(const nearcell_nearest_list* list,
                                           nearcell_nearest_view* view);

// Searches

/// Searches again and again with the same threads and buffers.
typedef struct nearcell_searcher nearcell_searcher;

nearcell_status nearcell_searcher_create(const nearcell_settings* settings,
                                         nearcell_searcher** searcher);
void nearcell_searcher_destroy(nearcell_searcher* searcher);

typedef struct nearcell_within_options {
  nearcell_space space;
  const nearcell_points* queries;  ///< If not null, these get the rows in place of the points.
  const nearcell_exclusions* exclusions;
  bool half;          ///< Keeps each pair once.
  bool half_by_id;    ///< The same, and a pair with a ghost on only one of two ranks. Needs ids.
  bool inclusive;     ///< Also keeps entries exactly at the cutoff.
  bool include_self;  ///< Keeps the entry (i, no shift) in row i.
  bool shifts;        ///< This and the next two say what to store besides the indices.
  bool distances;
  bool vectors;
  uint64_t reserved[8];
} nearcell_within_options;

/// Finds every entry closer than its cutoff.
nearcell_status nearcell_within(nearcell_searcher* searcher, const nearcell_points* points,
                                const nearcell_cutoff* cutoff,
                                const nearcell_within_options* options,
                                nearcell_neighbor_list* list);
nearcell_status nearcell_within_csr(nearcell_searcher* searcher, const nearcell_points* points,
                                    const nearcell_cutoff* cutoff,
                                    const nearcell_within_options* options,
                                    nearcell_csr_list* list);

/// The members that nearcell_within_options also has mean the same there.
typedef struct nearcell_nearest_options {
  nearcell_space space;
  const nearcell_points* queries;
  const double* max_distance;  ///< If not null, only entries closer than this qualify.
  bool include_self;
  bool shifts;
  bool vectors;
  uint64_t reserved[8];
} nearcell_nearest_options;

/// Finds the k nearest entries of each row, and their distances.
nearcell_status nearcell_nearest(nearcell_searcher* searcher, const nearcell_points* points,
                                 int64_t k, const nearcell_nearest_options* options,
                                 nearcell_nearest_list* list);

// Verlet lists

/// Its padded list holds every entry within the cutoff, and others that were within the cutoff plus
/// the skin at the last rebuild. After an error, update it before you read the padded list.
typedef struct nearcell_verlet_list nearcell_verlet_list;

/// As in nearcell_within_options.
typedef struct nearcell_verlet_options {
  const nearcell_exclusions* exclusions;  ///< May be destroyed once the list is created.
  bool half;
  bool half_by_id;
  bool inclusive;
  bool include_self;
  bool shifts;
  bool distances;
  bool vectors;
  uint64_t reserved[8];
} nearcell_verlet_options;

nearcell_status nearcell_verlet_list_create(const nearcell_cutoff* cutoff, double skin,
                                            const nearcell_verlet_options* options,
                                            const nearcell_settings* settings,
                                            nearcell_verlet_list** verlet);
void nearcell_verlet_list_destroy(nearcell_verlet_list* verlet);

/// Brings the padded list up to date, and rebuilds it only if need be.
nearcell_status nearcell_verlet_list_update(nearcell_verlet_list* verlet,
                                            const nearcell_points* points,
                                            const nearcell_space* space);
/// The two halves of an update, for ranks that must decide together. If no rebuild is needed, the
/// padded list is up to date.
nearcell_status nearcell_verlet_list_needs_rebuild(nearcell_verlet_list* verlet,
                                                   const nearcell_points* points,
                                                   const nearcell_space* space, bool* needed);
nearcell_status nearcell_verlet_list_rebuild(nearcell_verlet_list* verlet,
                                             const nearcell_points* points,
                                             const nearcell_space* space);

/// The padded list, which always shows what the last of the three calls above left. It belongs to
/// `verlet` and lasts as long: a search cannot fill it, and destroying it does nothing.
nearcell_status nearcell_verlet_list_padded(nearcell_verlet_list* verlet,
                                            nearcell_neighbor_list** list);
nearcell_status nearcell_verlet_list_copy_padded(nearcell_verlet_list* verlet,
                                                 nearcell_csr_list* list);

/// Gives what nearcell_within would. It leaves the padded list to the next update.
nearcell_status nearcell_verlet_list_update_exact(nearcell_verlet_list* verlet,
                                                  const nearcell_points* points,
                                                  const nearcell_space* space,
                                                  nearcell_neighbor_list* list);
nearcell_status nearcell_verlet_list_update_exact_csr(nearcell_verlet_list* verlet,
                                                      const nearcell_points* points,
                                                      const nearcell_space* space,
                                                      nearcell_csr_list* list);

/// The first build counts too.
nearcell_status nearcell_verlet_list_rebuilds(const nearcell_verlet_list* verlet,
                                              uint64_t* rebuilds);

// Rows of sites, for a host's own force loop

/// A Verlet list whose entries are sites: the points, then their periodic copies, and last one
/// padding site that is beyond every cutoff. So no entry has a shift. After an error in an update
/// it has no rows and no sites, and the next update rebuilds it.
typedef struct nearcell_verlet_rows nearcell_verlet_rows;

typedef struct nearcell_row_options {
  size_t pad_to;  ///< Pads each row to a multiple of this, with the padding site. 0 means 1.
  bool history;   ///< Whether each rebuild gives `previous` and `reversed`.
  uint64_t reserved[8];
} nearcell_row_options;

/// Its arrays last until the next rebuild, and each update refreshes the positions in place.
typedef struct nearcell_sites_view {
  size_t size;  ///< The number of rows.
  size_t sites;
  uint64_t entries;
  const int64_t* offsets;      ///< Row i is the entries from offsets[i] up to offsets[i + 1].
  const int32_t* indices;      ///< The site of each entry, numbered as the points are.
  const double* positions;     ///< Three numbers a site, the last of them zero in 2-D.
  const int32_t* site_points;  ///< The point of each site. The padding site names the first.
  const int64_t* previous;     ///< Each entry's own before the last rebuild, or -1.
  const bool* reversed;        ///< Whether that was in the row of the pair's other end.
  uint64_t reserved[4];
} nearcell_sites_view;

/// The options cannot have shifts, distances or vectors.
nearcell_status nearcell_verlet_rows_create(const nearcell_cutoff* cutoff, double skin,
                                            const nearcell_verlet_options* options,
                                            const nearcell_row_options* row_options,
                                            const nearcell_settings* settings,
                                            nearcell_verlet_rows** rows);
void nearcell_verlet_rows_destroy(nearcell_verlet_rows* rows);

/// Rebuilds if need be, and refreshes the positions.
nearcell_status nearcell_verlet_rows_update(nearcell_verlet_rows* rows,
                                            const nearcell_points* points,
                                            const nearcell_space* space, bool* rebuilt);
/// The two halves of an update. If no rebuild is needed, the positions are up to date.
nearcell_status nearcell_verlet_rows_needs_rebuild(nearcell_verlet_rows* rows,
                                                   const nearcell_points* points,
                                                   const nearcell_space* space, bool* needed);
nearcell_status nearcell_verlet_rows_rebuild(nearcell_verlet_rows* rows,
                                             const nearcell_points* points,
                                             const nearcell_space* space);
/// The first build counts too.
nearcell_status nearcell_verlet_rows_rebuilds(const nearcell_verlet_rows* rows, uint64_t* rebuilds);

nearcell_status nearcell_verlet_rows_view(const nearcell_verlet_rows* rows,
                                          nearcell_sites_view* view);

// These change a field of the host's, which has a value for each site. `sites` is its length.

/// Gives each site after the points the value of its point.
nearcell_status nearcell_verlet_rows_extend(nearcell_verlet_rows* rows, void* field, size_t sites,
                                            size_t bytes_per_site);
/// Adds the `width` numbers of each copy to those of its point.
nearcell_status nearcell_verlet_rows_fold_doubles(nearcell_verlet_rows* rows, double* field,
                                                  size_t sites, size_t width);
nearcell_status nearcell_verlet_rows_fold_floats(nearcell_verlet_rows* rows, float* field,
                                                 size_t sites, size_t width);

// Morton order

/// Sorts points so that those near in space are near in memory.
typedef struct nearcell_grid nearcell_grid;

nearcell_status nearcell_grid_create(const nearcell_settings* settings, nearcell_grid** grid);
void nearcell_grid_destroy(nearcell_grid* grid);

/// Reads only the coordinates, and refuses ghosts. After an error the grid is empty.
nearcell_status nearcell_grid_rebuild(nearcell_grid* grid, const nearcell_points* points,
                                      const nearcell_space* space);
/// The index, from 0, of the point at each sorted position. It lasts until the next rebuild.
nearcell_status nearcell_grid_order(const nearcell_grid* grid, const int32_t** order, size_t* size);
/// Puts one of the host's arrays in that order. `size` is its length in points. `values` may be
/// null if that is 0.
nearcell_status nearcell_grid_reorder(nearcell_grid* grid, void* values, size_t size,
                                      size_t bytes_per_point);

#ifdef __cplusplus
}
#endif
