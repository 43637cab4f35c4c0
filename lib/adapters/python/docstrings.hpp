// What help() shows for the module's functions and classes.
#pragma once

namespace nearcell::python::docstrings {

inline constexpr const char* kWithin = R"(Find every neighbour within a radius of each point.

An entry of point i is a point j and a periodic shift S, with the vector
``D = points[j] - points[i] + S @ cell``. It is kept if ``D @ D < radius * radius``.
Every periodic image counts. Each row ascends by j, and then by S.

Parameters
----------
points : (n, d) array-like, or Grid
    With d 2 or 3. They need not lie in the cell. float32 and float64 arrays
    are read in place, whatever their strides.
radius : float or Cutoff
    A length, or a rule that gives each pair its own.
cell : (d, d) or (d,) array-like
    The lattice vectors as rows, or the edge lengths. Without one, space is open.
periodic : bool or (d,) bools
    Which lattice vectors repeat. By default, all of a cell's.
queries : (q, d) array-like, or Grid
    Gives the rows to these in place of the points. Nothing is then left out.
half : bool
    Keeps each pair once: j > i, or j == i with a shift whose first non-zero
    part is positive.
inclusive : bool
    Also keeps entries exactly at the radius.
include_self : bool
    Keeps point i, unshifted, in row i.
shifts, distances, vectors : bool
    What to return besides the indices.
dtype : float64 or float32
    Of the distances and vectors. The search itself is always in float64.
types, radii, query_types, query_radii : (n,) or (q,) array-like
    What a Cutoff needs to know of each point and query.
exclusions : (m, 2) array-like, or Exclusions
    Pairs of indices whose nearest image is left out, in both directions.
systems, query_systems : (B + 1,) array-like
    Searches a batch. System s is ``points[systems[s]:systems[s + 1]]``, and
    likewise for the queries. The first axis of `cell`, and of `periodic`
    unless it is one bool, then counts the systems, or is 1 if they all share
    the value. With d systems, a (d, d) `cell` and a (d,) `periodic` are
    ambiguous, and are refused. Indices are batch-wide.
threads : int
    The most to use. By default one for each CPU of the process, but no more
    than its CPU quota or OMP_NUM_THREADS. The result does not depend on it.
memory_limit, entry_limit : int
    The most bytes and entries of the result. By default, what the process may
    use and 2**40.

Returns
-------
NeighborList

Raises
------
ValueError, TypeError
    For bad input.
MemoryError
    If the result would pass a limit.)";

inline constexpr const char* kCount = R"(Count the neighbours within a radius of each point.

Returns the lengths of the rows that `within` would give for the same arguments,
as int64, without storing the rows.)";

inline constexpr const char* kNearest = R"(Find the k nearest neighbours of each point.

Each row is ordered by distance, then by index, then by shift. A periodic cell
gives as many images as it takes.

Parameters
----------
k : int
    The length of each row. A short row is padded with the index -1, an
    infinite distance and zeros.
max_distance : float
    Only entries closer than this qualify.

The other parameters are those of `within`.

Returns
-------
NearestList)";

inline constexpr const char* kStreamWithin =
    R"(Give the list of `within` in pieces, however large it is.

Yields ``(rows, piece)``: a slice of consecutive rows, and their NeighborList,
which counts them from 0. A piece takes at most `memory_limit` bytes, by default
a quarter of what the process may use, unless a single row is larger. The other
parameters are those of `within`, but it takes no batch.)";

inline constexpr const char* kStreamNearest =
    R"(Give the list of `nearest` in pieces, as `stream_within` does.)";

inline constexpr const char* kInBoxes = R"(Find the points in each of many axis-aligned boxes.

Row b lists, ascending, the points with ``low[b] <= p <= high[b]`` on every axis.
Coordinates are compared as they were given, whatever a Grid's cell.

Parameters
----------
points : (n, d) array-like, or Grid
low, high : (boxes, d) array-like

The other parameters are those of `within`.

Returns
-------
NeighborList)";

inline constexpr const char* kGrid = R"(Points that are copied and sorted once, for many searches.

Pass it to `within`, `count`, `nearest` or `in_boxes` in place of the points or
the queries. Its cell applies unless the search gives one. It never changes, and
any number of threads may search it at once.

Parameters
----------
radius, k : float, int
    The usual query, for which the width of the grid's cells is chosen. k counts
    only without a radius. Any other query is answered just as exactly.
cell_width : float
    Forces that width.

The other parameters are those of `within`.)";

inline constexpr const char* kGridOrder = R"(The indices of the points in Morton order, as int32.

``points[grid.order()]`` puts neighbours in space close together in memory.)";

inline constexpr const char* kExclusions = R"(Pairs to leave out, prepared once for many searches.

`pairs` is an (m, 2) array-like of indices. Order and repeats make no difference.)";

inline constexpr const char* kVerletList = R"(A neighbour list for the steps of a simulation.

It keeps the entries within ``radius + skin``, and rebuilds them only when motion
and strain may have used up the skin, or the number of points or the periodicity
changes. Updates from several threads take turns.

The other parameters are those of `within`.)";

inline constexpr const char* kVerletUpdate = R"(Return the NeighborList of this step.

It equals what `within` gives for the same input. With ``padded=True`` it may also
hold entries a little beyond the radius, for a force loop that tests distances
itself.)";

inline constexpr const char* kReleaseMemory = R"(Free the memory that is kept for later searches.

Returns about how many bytes that was. Without this call, all but 32 MB of it is
freed after a few seconds without use.)";

}  // namespace nearcell::python::docstrings
