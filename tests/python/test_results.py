"""The other forms of a result, and the life of its memory."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import brute_force
import nearcell
from brute_force import OUTPUTS, assert_same, random_system


def search(kind, seed, **options):
    """A small result with repeated images, empty rows or unfilled places, by the seed."""
    rng = np.random.default_rng(seed)
    points, space = random_system(rng)
    if seed % 2:
        space["queries"], _ = random_system(rng, dimension=points.shape[1])
    reach = [0.7, 2.0, 4.5, 0.0][seed % 4]
    if kind == "within":
        return nearcell.within(points, reach, **space, **OUTPUTS, **options)
    options |= {"max_distance": reach, "shifts": True, "vectors": True}
    return nearcell.nearest(points, 9, **space, **options)


def listed(result):
    """(i, j, distance) of each entry, by plain loops."""
    neighbors = [(i, j) for i, row in enumerate(result) for j in row.tolist()]
    return [(i, j, d) for (i, j), d in zip(neighbors, result.distances.flat) if j >= 0]


each_result = pytest.mark.parametrize(
    ("kind", "seed"), [(kind, seed) for kind in ("within", "nearest") for seed in range(12)]
)


@each_result
def test_pairs_and_edge_index(kind, seed):
    result = search(kind, seed)
    pairs = np.array([(i, j) for i, j, _ in listed(result)], np.int64).reshape(-1, 2)
    assert_array_equal(result.pairs(), pairs, strict=True)
    assert_array_equal(result.edge_index(), pairs.T, strict=True)
    assert_array_equal(result.edge_index(center_row=1), pairs.T[::-1], strict=True)
    assert result.edge_index().flags.c_contiguous


@each_result
def test_to_sparse(kind, seed):
    result = search(kind, seed)
    images = {}
    for i, j, distance in listed(result):
        images.setdefault((i, j), []).append(distance)
    for values, merge in [("count", len), ("distance", min)]:
        matrix = result.to_sparse(values)
        assert matrix.shape == (len(result), result.point_count)
        stored = matrix.tocoo()
        expected = [(i, j, merge(found)) for (i, j), found in sorted(images.items())]
        assert list(zip(stored.row, stored.col, stored.data)) == expected
        matrix.data[:] = matrix.indices[:] = 0
    assert_same(result, search(kind, seed))


@pytest.mark.parametrize("seed", range(12))
def test_unpadded(seed):
    near = search("nearest", seed)
    filled = near.indices >= 0
    arrays = (getattr(near, name)[filled] for name in ("indices", *OUTPUTS))
    offsets = np.cumsum([0, *filled.sum(axis=1)])
    assert_same(near.unpadded(), nearcell.NeighborList(offsets, *arrays, near.point_count))


@each_result
def test_float32_is_the_rounded_result(kind, seed):
    wide, narrow = search(kind, seed), search(kind, seed, dtype=np.float32)
    assert_array_equal(narrow.indices, wide.indices, strict=True)
    assert_array_equal(narrow.shifts, wide.shifts, strict=True)
    assert_array_equal(narrow.distances, wide.distances.astype(np.float32), strict=True)
    assert_array_equal(narrow.vectors, wide.vectors.astype(np.float32), strict=True)


def test_float32_never_overflows_silently():
    with pytest.raises(ValueError, match="too large for float32"):
        nearcell.nearest([[0, 0], [1e39, 0]], 1, dtype=np.float32)


@pytest.mark.parametrize("threads", [1, 2])
def test_conversions_that_are_cut_into_pieces(threads):
    points = np.random.default_rng(0).normal(size=(6000, 3))
    found = nearcell.within(points, 0.5, vectors=True)
    assert len(found.indices) > 300_000 and 0 in np.diff(found.offsets)
    edges = np.stack([np.repeat(np.arange(6000), np.diff(found.offsets)), found.indices])
    assert_array_equal(found.edge_index(threads=threads), edges)
    assert_array_equal(found.pairs(threads=threads), edges.T)
    narrow = nearcell.within(points, 0.5, vectors=True, dtype="float32", threads=threads)
    assert_array_equal(narrow.vectors, found.vectors.astype(np.float32))


def test_misuse_of_a_result():
    found = nearcell.within([[0, 0], [1, 0], [2, 0]], 1.5)
    assert found[-1].tolist() == [1]
    with pytest.raises(IndexError):
        found[3]
    with pytest.raises(ValueError, match="center_row is 2"):
        found.edge_index(center_row=2)
    with pytest.raises(ValueError, match="distances=True"):
        found.to_sparse("distance")
    with pytest.raises(ValueError, match="'count' or 'distance'"):
        found.to_sparse("weight")
    found.offsets[1] = 99
    with pytest.raises(ValueError, match="offsets must ascend"):
        found.pairs()


@pytest.mark.parametrize("kind", ["within", "nearest"])
def test_pickling(kind):
    result = search(kind, 2)
    assert_same(pickle.loads(pickle.dumps(result)), result)
    assert b"_results" not in pickle.dumps(result)


def test_a_cutoff_can_be_pickled():
    cutoff = pickle.loads(pickle.dumps(nearcell.Cutoff.by_type([[2]])))
    assert nearcell.count([[0, 0], [1, 0]], cutoff, types=[0, 0]).tolist() == [1, 1]


def test_no_later_search_changes_an_array():
    rng = np.random.default_rng(0)
    held = []
    for _ in range(200):
        points = rng.random((rng.choice([5, 100, 900]), 3))
        near = rng.random() < 0.5
        result = nearcell.nearest(points, 20) if near else nearcell.within(points, 0.2, **OUTPUTS)
        part = [result.indices, result.distances[::2], result.edge_index()][rng.integers(3)]
        held.append((part, part.copy()))
        if rng.random() < 0.7:
            freed, copy = held.pop(rng.integers(len(held)))
            assert_array_equal(freed, copy)
            freed[...] = -7  # What a user leaves in recycled memory must not matter.
    for part, copy in held:
        assert_array_equal(part, copy)
    assert_same(nearcell.within(points, 0.2, **OUTPUTS), brute_force.within(points, 0.2))


CLOUD = np.random.default_rng(0).random((3000, 3))


def resident_bytes():
    return int(Path("/proc/self/status").read_text().split("VmRSS:")[1].split()[0]) * 1024


def test_freed_memory_is_used_again():
    nearcell.release_memory()
    address = nearcell.within(CLOUD, 0.2).indices.ctypes.data
    assert nearcell.within(CLOUD, 0.19).indices.ctypes.data == address
    assert nearcell.release_memory() > 500_000
    assert nearcell.release_memory() == 0


def test_a_small_result_does_not_pin_a_large_buffer():
    nearcell.release_memory()
    nearcell.within(CLOUD, 2, vectors=True)  # 250 MB, and freed at once.
    small = nearcell.within(CLOUD, 0.02, vectors=True)
    before = resident_bytes()
    nearcell.release_memory()
    assert before - resident_bytes() > 200e6
    assert_array_equal(np.diff(small.offsets), nearcell.count(CLOUD, 0.02))


def test_small_searches_do_not_keep_a_large_buffer_in_use():
    nearcell.within(CLOUD, 2)
    for _ in range(10):
        nearcell.within(CLOUD, 0.02)
    assert nearcell.release_memory() < 10e6
