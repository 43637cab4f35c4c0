"""What is accepted, and the error for what is not."""

import tracemalloc

import numpy as np
import pytest

import brute_force
import nearcell
from brute_force import OUTPUTS, assert_same
from nearcell import Cutoff

POINTS = np.random.default_rng(0).integers(0, 9, (30, 3)).astype(float)


def in_packed_records(points):
    records = np.zeros(len(points), [("flag", "u1"), ("position", points.dtype, 3)])
    records["position"] = points
    return records["position"]


def read_only(points):
    return np.broadcast_to(points, points.shape)


LAYOUTS = [
    np.asfortranarray,
    lambda points: points[::-1, ::-1].copy()[::-1, ::-1],
    lambda points: np.repeat(np.repeat(points, 2, 0), 3, 1)[::2, ::3],
    in_packed_records,
    read_only,
    memoryview,
]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_floats_of_any_stride_are_read_in_place(layout, dtype):
    points = (POINTS / 3).astype(dtype)
    assert_same(nearcell.within(layout(points), 1, **OUTPUTS), brute_force.within(points, 1))

    many = layout(np.random.default_rng(1).random((20_000, 3), dtype))
    tracemalloc.start()  # It sees what NumPy allocates, and not what the library does.
    nearcell.within(many, 1e-3, queries=many[:1] if isinstance(many, np.ndarray) else None)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20_000


@pytest.mark.parametrize("dtype", ["i1", "u2", "i8", "f2", ">f4", ">f8", np.longdouble, object])
def test_other_elements_are_converted(dtype):
    found = nearcell.within(POINTS.astype(dtype), 3, **OUTPUTS)
    assert_same(found, brute_force.within(POINTS, 3))


def test_lists_and_numpy_scalars():
    found = nearcell.within(
        POINTS.tolist(),
        np.float32(2.5),
        cell=np.diag([9, 10, 11]).T,
        periodic=(1, 0, 1),
        half=np.True_,
        threads=np.int8(1),
        **OUTPUTS,
    )
    space = {"cell": np.diag([9, 10, 11]), "periodic": [True, False, True]}
    assert_same(found, brute_force.within(POINTS, 2.5, half=True, **space))


BY_TYPE = Cutoff.by_type([[1.0]])
SPHERES = Cutoff.sum_of_radii()


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"points": [1, 2, 3]}, ValueError, r"points has shape \(3,\)"),
        ({"points": np.zeros((3, 4))}, ValueError, r"points has shape \(3, 4\)"),
        ({"points": [[1, 2], [3]]}, ValueError, "points cannot be made an array"),
        ({"points": None}, TypeError, "points must hold real numbers"),
        ({"points": [["1", "2"]]}, TypeError, "points must hold real numbers"),
        ({"points": [[1j, 0]]}, TypeError, "points must hold real numbers, not complex"),
        ({"points": [[0, 2**53 + 1]]}, ValueError, r"points\[0, 1\] is 9007199254740993"),
        ({"points": [[0, 0], [0, np.nan]]}, ValueError, "point 1"),
        ({"points": np.ma.masked_equal(POINTS, 1)}, ValueError, "points has masked elements"),
        ({"queries": [[0, 0]]}, ValueError, "2-D"),
        ({"queries": [[0, 0, 0]], "half": True}, ValueError, "half"),
        ({"radius": -1}, ValueError, "radius"),
        ({"radius": 10**400}, ValueError, "radius is too large"),
        ({"radius": "1"}, TypeError, "radius must be a number or a nearcell.Cutoff, not str"),
        ({"radius": np.ones(1)}, TypeError, "radius must be a number"),
        ({"radius": np.complex64(1)}, TypeError, "radius must be a number"),
        ({"radius": None}, TypeError, "radius must be a number"),
        ({"cell": 10}, ValueError, r"cell has shape \(\)"),
        ({"cell": np.ones(9)}, ValueError, r"cell has shape \(9,\)"),
        ({"cell": [9, 9, 9, 90, 90, 90]}, ValueError, r"cell has shape \(6,\)"),
        ({"cell": np.ones((3, 1))}, ValueError, r"cell has shape \(3, 1\)"),
        ({"cell": [9, 9]}, ValueError, "2-D"),
        ({"cell": [9, 9, 0]}, ValueError, "vector"),
        ({"periodic": True}, ValueError, "cell"),
        ({"cell": [9, 9, 9], "periodic": [True]}, ValueError, r"periodic has shape \(1,\)"),
        ({"cell": [9, 9, 9], "periodic": [True, True]}, ValueError, "periodic"),
        ({"cell": [9, 9, 9], "periodic": [0, 1, 2]}, ValueError, r"periodic\[2\] is 2"),
        ({"cell": [9, 9, 9], "periodic": "xy"}, TypeError, "periodic must hold booleans"),
        ({"half": "no"}, TypeError, "half must be True or False"),
        ({"dtype": int}, ValueError, "dtype is int64"),
        ({"threads": 0}, ValueError, "threads is 0, but must be at least 1"),
        ({"threads": 2**32 + 1}, ValueError, "threads is 4294967297, but must be at most"),
        ({"threads": 1.5}, TypeError, "threads must be an integer"),
        ({"types": [0] * 30}, ValueError, "types are given"),
        ({"radii": [1] * 30}, ValueError, "radii are given"),
        ({"radius": BY_TYPE}, ValueError, "types"),
        ({"radius": BY_TYPE, "types": [0] * 29}, ValueError, r"types has shape \(29,\)"),
        ({"radius": BY_TYPE, "types": [0.5] * 30}, TypeError, "types must hold integers"),
        ({"radius": BY_TYPE, "types": [2**32] * 30}, ValueError, r"types\[0\] is 4294967296"),
        ({"radius": BY_TYPE, "types": [1] * 30}, ValueError, "type"),
        ({"radius": Cutoff.by_type([1, 1, 1, 1])}, ValueError, r"table .* shape \(4,\)"),
        ({"radius": SPHERES, "query_radii": [1]}, ValueError, "no queries"),
        ({"exclusions": [0, 1]}, ValueError, r"exclusions has shape \(2,\)"),
        ({"exclusions": np.full((1, 2), 2**63)}, ValueError, r"exclusions\[0, 0\]"),
        ({"memory_limit": 100}, MemoryError, "limit"),
        ({"entry_limit": 10}, MemoryError, "entries"),
        ({"radius": 1e4, "cell": [9, 9, 9]}, MemoryError, "limit|memory"),
    ],
)
def test_errors_name_their_cause(arguments, error, message):
    with pytest.raises(error, match=message):
        nearcell.within(**{"points": POINTS, "radius": 3, **arguments})
    assert_same(nearcell.within(POINTS, 3, **OUTPUTS), brute_force.within(POINTS, 3))


@pytest.mark.parametrize(
    ("k", "error", "message"),
    [
        (0, ValueError, "k is 0"),
        (2.0, TypeError, "k must be an integer, not float"),
        (True, TypeError, "k must be an integer, not bool"),
        (2**64 + 1, ValueError, "k is 18446744073709551617"),
        (2**32 + 1, MemoryError, "limit"),
    ],
)
def test_bad_k(k, error, message):
    with pytest.raises(error, match=message):
        nearcell.nearest(POINTS, k)


def test_a_grid_is_not_made_from_a_grid():
    with pytest.raises(TypeError, match="points must be an array-like"):
        nearcell.Grid(nearcell.Grid(POINTS, cell=[9, 9, 9]))


def test_options_are_keyword_only():
    with pytest.raises(TypeError):
        nearcell.within(POINTS, 3, [9, 9, 9])
