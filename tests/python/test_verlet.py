import numpy as np
import pytest

import brute_force
import nearcell
from brute_force import OUTPUTS, assert_same, random_system


def entries_of(result):
    keys = map(tuple, np.column_stack([result.pairs(), result.shifts]).tolist())
    return dict(zip(keys, result.distances.tolist()))


@pytest.mark.parametrize("seed", range(6))
def test_a_trajectory(seed):
    rng = np.random.default_rng(seed)
    points, space = random_system(rng, 15)
    rules = {"half": seed % 2 == 0, "inclusive": seed % 3 == 0, "include_self": seed > 3}
    exact, padded = (nearcell.VerletList(2, 0.5, **rules, **OUTPUTS) for _ in range(2))
    steps = []
    for _ in range(12):
        expected = brute_force.within(points, 2, **rules, **space)
        steps.append((exact.update(points, **space), expected))
        superset = entries_of(padded.update(points, **space, padded=True))
        assert entries_of(expected).items() <= superset.items()
        assert 2 < max(superset.values()) < 3
        points = points + rng.normal(0, 0.04, points.shape)
        space["cell"] = space["cell"] * 0.998
    for found, expected in steps:
        assert_same(found, expected)
    assert 1 < exact.rebuilds == padded.rebuilds < 12


def test_a_point_that_is_wrapped_needs_no_rebuild():
    verlet = nearcell.VerletList(1, 0.5, shifts=True)
    assert verlet.rebuilds == 0
    for x, shift in [(9.95, [1, 0, 0]), (0.02, [0, 0, 0])]:
        found = verlet.update([[0.5, 0, 0], [x, 0, 0]], cell=[10, 10, 10], padded=True)
        assert found.shifts[1].tolist() == shift
    assert verlet.rebuilds == 1


@pytest.mark.parametrize("padded", [False, True])
def test_cutoff_rules_exclusions_and_float32(padded):
    rule = nearcell.Cutoff.sum_of_radii()
    verlet = nearcell.VerletList(rule, 0.1, exclusions=[(0, 1)], distances=True, dtype="float32")
    found = verlet.update([[0, 0], [1, 0], [3, 0]], radii=[0.6, 0.6, 1.5], padded=padded)
    assert found.pairs().tolist() == [[1, 2], [2, 1]]
    assert found.distances.dtype == np.float32


def test_it_is_usable_after_an_error():
    with pytest.raises(ValueError, match="skin"):
        nearcell.VerletList(1, -0.5)
    verlet = nearcell.VerletList(1.5, 0.5)
    with pytest.raises(ValueError, match="point 1"):
        verlet.update([[0, 0], [np.nan, 0]])
    assert verlet.update([[0, 0], [1, 0]]).indices.tolist() == [1, 0]
