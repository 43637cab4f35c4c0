"""Lists in pieces, and the fields of errors."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nearcell

POINTS = np.random.default_rng(0).random((3000, 3))
SPACE = {"cell": [1, 1, 1], "shifts": True, "vectors": True, "dtype": np.float32}


@pytest.mark.parametrize(
    ("search", "stream", "reach"),
    [
        (nearcell.within, nearcell.stream_within, 0.1),
        (nearcell.nearest, nearcell.stream_nearest, 9),
    ],
)
@pytest.mark.parametrize("held", [np.copy, nearcell.Grid])
def test_pieces_make_the_whole_list(search, stream, reach, held):
    points = held(POINTS)
    iterator = stream(points, reach, memory_limit=100_000, **SPACE)
    pieces = [next(iterator)]
    if held is np.copy:
        points[:] = np.nan
    del points
    pieces += iterator

    assert len(pieces) > 5
    assert_array_equal(np.concatenate([np.arange(3000)[rows] for rows, _ in pieces]), range(3000))
    assert all(len(piece) == rows.stop - rows.start for rows, piece in pieces)
    whole = search(POINTS, reach, **SPACE)
    for field in ("indices", "shifts", "vectors"):
        joined = np.concatenate([getattr(piece, field) for _, piece in pieces])
        assert_array_equal(joined, getattr(whole, field), strict=True)


def test_a_stream_refuses_a_batch():
    with pytest.raises(ValueError, match="batch"):
        nearcell.stream_within(POINTS, 0.1, systems=[0, 3000])


def test_errors_have_fields():
    with pytest.raises(ValueError, match="query 1") as caught:
        nearcell.within(POINTS, 0.1, queries=[[0, 0, 0], [0, np.nan, 0]])
    assert (caught.value.set, caught.value.index, caught.value.system) == ("queries", 1, None)
    with pytest.raises(MemoryError) as caught:
        nearcell.count(POINTS[:10], 9, entry_limit=50)
    assert (caught.value.limit, caught.value.needed, caught.value.allowed) == ("entries", 90, 50)
