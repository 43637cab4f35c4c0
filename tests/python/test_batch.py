"""A batch gives the result of each of its systems in turn."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import brute_force
import nearcell
from brute_force import OUTPUTS, assert_same, random_system


def starts_of(parts):
    return np.cumsum([0, *map(len, parts)])


def random_batch(rng, count, dimension, sizes=(0, 15)):
    systems = [random_system(rng, rng.integers(*sizes), dimension) for _ in range(count)]
    points = [points for points, _ in systems]
    spaces = [space for _, space in systems]
    stacked = {name: np.array([space[name] for space in spaces]) for name in ("cell", "periodic")}
    return points, spaces, {"systems": starts_of(points), **stacked}


def joined(results):
    starts = np.cumsum([0] + [result.point_count for result in results])
    indices = [np.where(r.indices < 0, -1, r.indices + int(s)) for r, s in zip(results, starts)]
    arrays = [np.concatenate([getattr(result, name) for result in results]) for name in OUTPUTS]
    if isinstance(results[0], nearcell.NearestList):
        return nearcell.NearestList(np.concatenate(indices), *arrays, starts[-1])
    offsets = np.cumsum(np.concatenate([[0], *(np.diff(result.offsets) for result in results)]))
    return nearcell.NeighborList(offsets, np.concatenate(indices), *arrays, starts[-1])


@pytest.mark.parametrize("seed", range(12))
def test_against_the_brute_force(seed):
    rng = np.random.default_rng(seed)
    dimension = 2 + seed % 2
    points, spaces, batch = random_batch(rng, 1 + seed % 6, dimension)
    if seed % 3 == 0:
        queries, _, _ = random_batch(rng, len(points), dimension)
        batch |= {"queries": np.concatenate(queries), "query_systems": starts_of(queries)}
        for space, own in zip(spaces, queries):
            space["queries"] = own
    half = seed % 3 == 1
    assert_same(
        nearcell.within(np.concatenate(points), 3, half=half, **batch, **OUTPUTS),
        joined([brute_force.within(p, 3, half=half, **s) for p, s in zip(points, spaces)]),
    )
    assert_same(
        nearcell.nearest(np.concatenate(points), 5, shifts=True, vectors=True, **batch),
        joined([brute_force.nearest(p, 5, **s) for p, s in zip(points, spaces)]),
    )


@pytest.mark.parametrize("threads", [1, 2])
def test_many_systems_equal_a_loop(threads):
    points, spaces, batch = random_batch(np.random.default_rng(1), 400, 3, (2, 60))
    assert_same(
        nearcell.within(np.concatenate(points), 2, threads=threads, **batch, **OUTPUTS),
        joined([nearcell.within(p, 2, **s, **OUTPUTS) for p, s in zip(points, spaces)]),
    )


def test_no_entry_joins_systems_with_the_same_coordinates():
    points = np.tile([[0.0, 0, 0], [1, 0, 0]], (2, 1))
    assert nearcell.within(points, 5, systems=[0, 2, 4]).indices.tolist() == [1, 0, 3, 2]
    near = nearcell.nearest(points, 2, systems=[0, 2, 4])
    assert near.indices.tolist() == [[1, -1], [0, -1], [3, -1], [2, -1]]


def test_cutoff_rules_and_exclusions_count_through_the_batch():
    points = np.tile([[0.0, 0], [1, 0], [3, 0]], (2, 1))
    radii = [0.6, 0.6, 0.1, 0.6, 0.6, 1.5]
    rule = nearcell.Cutoff.sum_of_radii()
    found = nearcell.within(points, rule, radii=radii, systems=[0, 3, 6], exclusions=[(3, 4)])
    assert found.pairs().tolist() == [[0, 1], [1, 0], [4, 5], [5, 4]]


def test_the_first_axis_of_cell_and_periodic_counts_the_systems():
    options = {"systems": range(5), "cell": [[1, 1, 1], [1, 1, 9], [1, 9, 9], [9, 9, 9]]}
    for periodic, counts in [(None, [6, 4, 2, 0]), (False, [0] * 4), ([1, 0, 1, 1], [6, 0, 2, 0])]:
        found = nearcell.within(np.zeros((4, 3)), 1.1, periodic=periodic, **options)
        assert_array_equal(np.diff(found.offsets), counts)


each_search = pytest.mark.parametrize(
    "search",
    [
        partial(nearcell.within, radius=2.5, **OUTPUTS),
        partial(nearcell.nearest, k=4, shifts=True, vectors=True),
    ],
)


@each_search
@pytest.mark.parametrize("count", [1, 2, 3, 4])
@pytest.mark.parametrize("d", [2, 3])
def test_a_first_axis_of_one_is_shared(search, count, d):
    points = np.random.default_rng(0).uniform(0, 3, (count, 5, d))
    periodic = np.arange(d) != 1
    for cell in (np.eye(d) * 3 + 0.5, np.arange(d) + 2.0):
        shared = {"cell": cell[None], "periodic": periodic[None]}
        assert_same(
            search(np.concatenate(points), systems=starts_of(points), **shared),
            joined([search(own, cell=cell, periodic=periodic) for own in points]),
        )


@each_search
@pytest.mark.parametrize("d", [2, 3])
def test_shapes_with_two_readings_are_refused(search, d):
    search = partial(search, np.zeros((d, d)), systems=range(d + 1))
    with pytest.raises(ValueError, match=rf"\(1, {d}, {d}\).*share.*\({d}, {d}, {d}\)"):
        search(cell=np.eye(d) + 1)
    with pytest.raises(ValueError, match=rf"\(1, {d}\).*share.*\({d}, {d}\)"):
        search(cell=np.ones((1, d)), periodic=np.arange(d) != 1)


def test_no_systems():
    assert len(nearcell.within([], 1, systems=[0], cell=np.empty((0, 3, 3)))) == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cell": np.eye(3)}, r"cell has shape \(3, 3\).*\(2, 3, 3\)"),
        ({"cell": [1, 1, 1]}, "one for each system"),
        ({"cell": np.ones((2, 3)), "periodic": [True] * 3}, r"periodic has shape \(3,\)"),
        ({"cell": [np.eye(3), np.ones((3, 3))]}, "system 1"),
        ({"systems": []}, "systems has shape"),
        ({"systems": [0, 3, 2, 4]}, "offset"),
        ({"systems": [0, 2, 5]}, "offset"),
        ({"queries": np.zeros((2, 3))}, "query_systems"),
        ({"query_systems": [0, 1, 2]}, "query_systems"),
    ],
)
def test_bad_batches(options, message):
    with pytest.raises(ValueError, match=message):
        nearcell.within(np.zeros((4, 3)), 1, **{"systems": [0, 2, 4], **options})
