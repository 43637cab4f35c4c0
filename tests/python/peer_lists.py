"""Compares lists in the form that ASE, matscipy and vesin share: the arrays i, j, S, d and D."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal


def as_quantities(result):
    return (*result.edge_index(), result.shifts, result.distances, result.vectors)


def assert_same_entries(ours, theirs):
    """Ours must be in order already. A peer rounds its distances in its own way."""
    i, j, shifts, *_ = theirs
    order = np.lexsort((*shifts.T[::-1], j, i))
    for mine, other in zip(ours[:3], theirs[:3]):
        assert_array_equal(mine, other[order])
    for mine, other in zip(ours[3:], theirs[3:], strict=True):
        assert_allclose(mine, other[order], rtol=0, atol=1e-11)
