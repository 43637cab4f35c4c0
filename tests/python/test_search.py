"""Every kind of search, bit for bit against the brute force."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import brute_force
import nearcell
from brute_force import OUTPUTS, assert_same, random_system
from nearcell import Cutoff


def coin(rng):
    return bool(rng.integers(2))


@pytest.mark.parametrize("seed", range(60))
def test_within_and_count(seed):
    rng = np.random.default_rng(seed)
    points, space = random_system(rng)
    options = {"inclusive": coin(rng), "include_self": coin(rng), **(space if seed % 5 else {})}
    if seed % 3 == 0:
        options["queries"], _ = random_system(rng, dimension=points.shape[1])
    else:
        options["half"] = coin(rng)
    radius = rng.choice([0, 1, 2, 3.7])
    expected = brute_force.within(points, radius, **options)
    assert_same(nearcell.within(points, radius, **options, **OUTPUTS), expected)
    counts = nearcell.count(points, radius, **options)
    assert_array_equal(counts, np.diff(expected.offsets), strict=True)


@pytest.mark.parametrize("seed", range(40))
def test_nearest(seed):
    rng = np.random.default_rng(seed)
    points, space = random_system(rng)
    options = {"include_self": coin(rng), **(space if seed % 4 else {})}
    if seed % 3 == 0:
        options["queries"], _ = random_system(rng, dimension=points.shape[1])
    if coin(rng):
        options["max_distance"] = 2.0
    k = rng.integers(1, 14)
    found = nearcell.nearest(points, k, shifts=True, vectors=True, **options)
    assert_same(found, brute_force.nearest(points, k, **options))


@pytest.mark.parametrize("asked", [None, *OUTPUTS])
def test_only_what_is_asked_for_is_returned(asked):
    points, space = random_system(np.random.default_rng(1), 20)
    expected = brute_force.within(points, 2.5, **space)
    found = nearcell.within(points, 2.5, **space, **({asked: True} if asked else {}))
    assert_array_equal(found.indices, expected.indices)
    for name in OUTPUTS:
        assert_array_equal(getattr(found, name), getattr(expected, name) if name == asked else None)
    near = nearcell.nearest(points, 3)
    assert near.shifts is None and near.vectors is None


def test_a_cell_is_periodic_by_default_and_may_be_edge_lengths():
    points = np.random.default_rng(2).uniform(0, 4, (20, 3))
    expected = brute_force.within(points, 2.5, cell=np.diag([3, 4, 5]))
    assert_same(nearcell.within(points, 2.5, cell=[3, 4, 5], **OUTPUTS), expected)
    in_open_space = nearcell.within(points, 2.5, cell=[3, 4, 5], periodic=False, **OUTPUTS)
    assert_same(in_open_space, brute_force.within(points, 2.5))


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("rule", ["by_type", "sum_of_radii", "max_of_radii", "query_radius"])
def test_cutoff_rules(rule, seed):
    rng = np.random.default_rng(seed)
    points, space = random_system(rng)
    name = "types" if rule == "by_type" else "radii"

    def draw(size):
        return rng.integers(3, size=size) if name == "types" else rng.integers(0, 9, size) / 4

    attributes = {name: draw(len(points))}
    if seed % 2:
        space["queries"], _ = random_system(rng, dimension=points.shape[1])
        attributes[f"query_{name}"] = draw(len(space["queries"]))
    theirs = attributes[name][None, :]
    own = attributes.get(f"query_{name}", attributes[name])[:, None]
    if rule == "by_type":
        table = rng.uniform(0, 3, (3, 3))
        table = table if seed % 2 else np.maximum(table, table.T)
        cutoff, radii = Cutoff.by_type(table), table[own, theirs]
    else:
        cutoff = getattr(Cutoff, rule)()
        radii = {
            "sum_of_radii": own + theirs,
            "max_of_radii": np.maximum(own, theirs),
            "query_radius": own + 0 * theirs,
        }[rule]
    expected = brute_force.within(points, radii, **space)
    assert_same(nearcell.within(points, cutoff, **space, **attributes, **OUTPUTS), expected)
    counts = nearcell.count(points, cutoff, **space, **attributes)
    assert_array_equal(counts, np.diff(expected.offsets))


@pytest.mark.parametrize("prepare", [list, np.array, nearcell.Exclusions])
def test_an_exclusion_drops_only_the_nearest_image(prepare):
    points = [[0, 0, 0], [1, 0, 0]]
    options = {"cell": [3, 30, 30], "exclusions": prepare([(1, 0)])}
    assert nearcell.within(points, 2.5, distances=True, **options).distances.tolist() == [2, 2]
    assert nearcell.count(points, 2.5, **options).tolist() == [1, 1]
    options["exclusions"] = prepare([])
    assert nearcell.count(points, 2.5, **options).tolist() == [2, 2]


@pytest.mark.parametrize("seed", range(8))
def test_a_grid_stands_in_for_points_and_queries(seed):
    rng = np.random.default_rng(seed)
    points, space = random_system(rng)
    queries, _ = random_system(rng, dimension=points.shape[1])
    borrowed = points.copy()
    grid = nearcell.Grid(borrowed, **space, **[{}, {"radius": 2}, {"k": 3}][seed % 3])
    borrowed[:] = np.nan
    assert (len(grid), grid.dimension) == points.shape
    assert_same(nearcell.within(grid, 2, **OUTPUTS), brute_force.within(points, 2, **space))
    assert_same(
        nearcell.nearest(grid, 4, queries=queries, shifts=True, vectors=True),
        brute_force.nearest(points, 4, queries=queries, **space),
    )
    assert_same(
        nearcell.within(queries, 2, queries=grid, **space, **OUTPUTS),
        brute_force.within(queries, 2, queries=points, **space),
    )


def test_a_grid_takes_a_cutoff_rule():
    rng = np.random.default_rng(3)
    points, space = random_system(rng, 25)
    radii = rng.uniform(0, 1.5, 25)
    grid = nearcell.Grid(points, **space)
    found = nearcell.within(grid, Cutoff.sum_of_radii(), radii=radii, **OUTPUTS)
    assert_same(found, brute_force.within(points, radii[:, None] + radii, **space))


def test_the_order_of_a_grid_brings_neighbours_together():
    points = np.random.default_rng(4).random((4000, 3))
    grid = nearcell.Grid(points, cell_width=0.05)
    order = grid.order()
    assert grid.cell_width == 0.05
    assert_array_equal(np.sort(order), np.arange(4000, dtype=np.int32), strict=True)
    assert np.linalg.norm(np.diff(points[order], axis=0), axis=1).mean() < 0.2


@pytest.mark.parametrize("dimension", [2, 3])
@pytest.mark.parametrize("hold", [np.asarray, nearcell.Grid])
def test_in_boxes(hold, dimension):
    rng = np.random.default_rng(dimension)
    points = rng.integers(0, 10, (300, dimension))
    low = rng.integers(-2, 10, (40, dimension))
    high = low + rng.integers(0, 6, low.shape)
    inside = ((low[:, None] <= points) & (points <= high[:, None])).all(axis=2)
    found = nearcell.in_boxes(hold(points), low, high)
    assert_array_equal(found.pairs(), np.argwhere(inside))
    assert (len(found), found.point_count) == inside.shape


def test_no_points():
    for points, d in [([], 3), (np.empty((0, 2), np.float32), 2)]:
        found = nearcell.within(points, 1, **OUTPUTS)
        assert_same(found, brute_force.within(np.empty((0, d)), 1))
        assert nearcell.nearest(points, 4, vectors=True).vectors.shape == (0, 4, d)
        assert nearcell.count(points, 1).shape == (0,)
    assert nearcell.within([], 1, cell=[2, 2], shifts=True).shifts.shape == (0, 2)
    assert len(nearcell.within([[0, 0]], 1, queries=[])) == 0
