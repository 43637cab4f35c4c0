"""The definition of each result, in NumPy. It shares no code with the library."""

import itertools

import numpy as np
from numpy.testing import assert_array_equal

import nearcell

OUTPUTS = {"shifts": True, "distances": True, "vectors": True}
FIELDS = ("offsets", "indices", "shifts", "distances", "vectors")


def random_system(rng, size=None, dimension=None):
    """Points in and around a skewed cell, with the keywords that describe the cell."""
    d = dimension or rng.integers(2, 4)
    size = rng.integers(1, 30) if size is None else size
    cell = np.diag(rng.uniform(2, 5, d)) + rng.uniform(-0.5, 0.5, (d, d))
    points = rng.uniform(-0.3, 1.3, (size, d)) @ cell
    if rng.random() < 0.3:  # Ties, coincident points, and pairs exactly at the radius.
        points, cell = np.round(points), np.diag(np.round(np.diag(cell)))
    return points, {"cell": cell, "periodic": rng.random(d) < 0.7}


def all_entries(points, reach, cell=None, periodic=True, queries=None):
    """(i, j, S, D, d2) of at least every entry within `reach`, ascending by i, j and S."""
    points = np.asarray(points, float)
    centers = points if queries is None else np.asarray(queries, float)
    d = points.shape[1]
    periodic = np.broadcast_to(periodic, d) & (cell is not None)
    cell = np.eye(d) if cell is None else np.asarray(cell, float)
    inverse = np.linalg.inv(cell)
    spread = np.ptp(np.vstack([points, centers, np.zeros(d)]) @ inverse, axis=0)
    most = np.where(periodic, np.ceil(spread + reach * np.linalg.norm(inverse, axis=0)), 0)
    images = np.array(list(itertools.product(*(range(-m, m + 1) for m in most.astype(int)))))
    i, j, image = np.indices((len(centers), len(points), len(images))).reshape(3, -1)
    moves = sum(images[:, [axis]] * cell[axis] for axis in range(d))
    vectors = (points[j] - centers[i]) + moves[image]
    return i, j, images[image], vectors, sum(vectors[:, axis] ** 2 for axis in range(d))


def within(points, radius, *, half=False, inclusive=False, include_self=False, **space):
    """`radius` is a number, or a matrix with one for each row and point."""
    i, j, shifts, vectors, d2 = all_entries(points, np.max(radius, initial=0), **space)
    cutoff = radius[i, j] if np.ndim(radius) else radius
    keep = d2 <= cutoff * cutoff if inclusive else d2 < cutoff * cutoff
    queries = space.get("queries")
    if queries is None:
        leading = shifts[np.arange(len(i)), (shifts != 0).argmax(axis=1)]
        keep &= include_self | (i != j) | (leading != 0)
        if half:
            keep &= (j > i) | ((j == i) & (leading >= 0))
    offsets = np.searchsorted(i[keep], np.arange(len(points if queries is None else queries) + 1))
    return nearcell.NeighborList(
        offsets,
        j[keep].astype(np.int32),
        shifts[keep].astype(np.int32),
        np.sqrt(d2[keep]),
        vectors[keep],
        len(points),
    )


def nearest(points, k, *, max_distance=None, include_self=False, **space):
    queries = space.get("queries")
    rows, d = np.shape(points if queries is None else queries)
    repeats = space.get("cell") is not None and np.any(space.get("periodic", True))
    for reach in (2.0**power for power in itertools.count(1)):
        i, j, shifts, vectors, d2 = all_entries(points, reach, **space)
        keep = d2 < min(max_distance or np.inf, reach if repeats else np.inf) ** 2
        if queries is None and not include_self:
            keep &= (i != j) | shifts.any(axis=1)
        full = (np.bincount(i[keep], minlength=rows) >= k).all()
        if full or not repeats or len(points) == 0 or reach >= (max_distance or np.inf):
            break
    result = nearcell.NearestList(
        np.full((rows, k), -1, np.int32),
        np.zeros((rows, k, d), np.int32),
        np.full((rows, k), np.inf),
        np.zeros((rows, k, d)),
        len(points),
    )
    kept = np.flatnonzero(keep)
    for row in range(rows):
        entries = kept[i[kept] == row]
        best = entries[np.argsort(d2[entries], kind="stable")[:k]]
        places = row, slice(len(best))
        result.indices[places], result.distances[places] = j[best], np.sqrt(d2[best])
        result.shifts[places], result.vectors[places] = shifts[best], vectors[best]
    return result


def assert_same(found, expected):
    """The same class, and arrays of the same shapes, dtypes and values."""
    assert type(found) is type(expected)
    assert found.point_count == expected.point_count
    for field in FIELDS:
        ours, theirs = getattr(found, field, None), getattr(expected, field, None)
        assert_array_equal(ours, theirs, err_msg=field, strict=True)
