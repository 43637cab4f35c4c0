# The types of the compiled module. docstrings.hpp holds the full text that help() shows.
from collections.abc import Iterator
from typing import SupportsFloat, SupportsIndex, final

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from nearcell._cutoff import Cutoff
from nearcell._results import NearestList, NeighborList

version: str

@final
class Grid:
    """Points that are copied and sorted once, for many searches."""

    def __init__(
        self,
        points: ArrayLike,
        *,
        cell: ArrayLike | None = None,
        periodic: ArrayLike | None = None,
        radius: SupportsFloat | None = None,
        k: SupportsIndex = 16,
        cell_width: SupportsFloat | None = None,
        threads: int | None = None,
    ) -> None: ...
    def __len__(self) -> int: ...
    @property
    def dimension(self) -> int: ...
    @property
    def cell_width(self) -> float: ...
    def order(self) -> NDArray[np.int32]:
        """The indices of the points in Morton order, as int32."""

@final
class Exclusions:
    """Pairs to leave out, prepared once for many searches."""

    def __init__(self, pairs: ArrayLike) -> None: ...

@final
class VerletList:
    """A neighbour list for the steps of a simulation."""

    def __init__(
        self,
        radius: SupportsFloat | Cutoff,
        skin: SupportsFloat,
        *,
        half: bool = False,
        inclusive: bool = False,
        include_self: bool = False,
        shifts: bool = False,
        distances: bool = False,
        vectors: bool = False,
        dtype: DTypeLike | None = None,
        exclusions: ArrayLike | Exclusions | None = None,
        threads: int | None = None,
        memory_limit: int | None = None,
        entry_limit: int | None = None,
    ) -> None: ...
    def update(
        self,
        points: ArrayLike | Grid,
        *,
        cell: ArrayLike | None = None,
        periodic: ArrayLike | None = None,
        padded: bool = False,
        types: ArrayLike | None = None,
        radii: ArrayLike | None = None,
    ) -> NeighborList:
        """Return the NeighborList of this step."""

    @property
    def rebuilds(self) -> int: ...

def within(
    points: ArrayLike | Grid,
    radius: SupportsFloat | Cutoff,
    *,
    cell: ArrayLike | None = None,
    periodic: ArrayLike | None = None,
    queries: ArrayLike | Grid | None = None,
    half: bool = False,
    inclusive: bool = False,
    include_self: bool = False,
    shifts: bool = False,
    distances: bool = False,
    vectors: bool = False,
    dtype: DTypeLike | None = None,
    types: ArrayLike | None = None,
    radii: ArrayLike | None = None,
    query_types: ArrayLike | None = None,
    query_radii: ArrayLike | None = None,
    exclusions: ArrayLike | Exclusions | None = None,
    systems: ArrayLike | None = None,
    query_systems: ArrayLike | None = None,
    threads: int | None = None,
    memory_limit: int | None = None,
    entry_limit: int | None = None,
) -> NeighborList:
    """Find every neighbour within a radius of each point."""

def count(
    points: ArrayLike | Grid,
    radius: SupportsFloat | Cutoff,
    *,
    cell: ArrayLike | None = None,
    periodic: ArrayLike | None = None,
    queries: ArrayLike | Grid | None = None,
    half: bool = False,
    inclusive: bool = False,
    include_self: bool = False,
    types: ArrayLike | None = None,
    radii: ArrayLike | None = None,
    query_types: ArrayLike | None = None,
    query_radii: ArrayLike | None = None,
    exclusions: ArrayLike | Exclusions | None = None,
    threads: int | None = None,
    entry_limit: int | None = None,
) -> NDArray[np.int64]:
    """Count the neighbours within a radius of each point."""

def nearest(
    points: ArrayLike | Grid,
    k: SupportsIndex,
    *,
    cell: ArrayLike | None = None,
    periodic: ArrayLike | None = None,
    queries: ArrayLike | Grid | None = None,
    max_distance: SupportsFloat | None = None,
    include_self: bool = False,
    shifts: bool = False,
    vectors: bool = False,
    dtype: DTypeLike | None = None,
    systems: ArrayLike | None = None,
    query_systems: ArrayLike | None = None,
    threads: int | None = None,
    memory_limit: int | None = None,
    entry_limit: int | None = None,
) -> NearestList:
    """Find the k nearest neighbours of each point."""

def stream_within(
    points: ArrayLike | Grid,
    radius: SupportsFloat | Cutoff,
    *,
    cell: ArrayLike | None = None,
    periodic: ArrayLike | None = None,
    queries: ArrayLike | Grid | None = None,
    half: bool = False,
    inclusive: bool = False,
    include_self: bool = False,
    shifts: bool = False,
    distances: bool = False,
    vectors: bool = False,
    dtype: DTypeLike | None = None,
    types: ArrayLike | None = None,
    radii: ArrayLike | None = None,
    query_types: ArrayLike | None = None,
    query_radii: ArrayLike | None = None,
    exclusions: ArrayLike | Exclusions | None = None,
    systems: ArrayLike | None = None,
    query_systems: ArrayLike | None = None,
    threads: int | None = None,
    memory_limit: int | None = None,
    entry_limit: int | None = None,
) -> Iterator[tuple[slice, NeighborList]]:
    """Give the list of `within` in pieces, however large it is."""

def stream_nearest(
    points: ArrayLike | Grid,
    k: SupportsIndex,
    *,
    cell: ArrayLike | None = None,
    periodic: ArrayLike | None = None,
    queries: ArrayLike | Grid | None = None,
    max_distance: SupportsFloat | None = None,
    include_self: bool = False,
    shifts: bool = False,
    vectors: bool = False,
    dtype: DTypeLike | None = None,
    systems: ArrayLike | None = None,
    query_systems: ArrayLike | None = None,
    threads: int | None = None,
    memory_limit: int | None = None,
    entry_limit: int | None = None,
) -> Iterator[tuple[slice, NearestList]]:
    """Give the list of `nearest` in pieces, as `stream_within` does."""

def in_boxes(
    points: ArrayLike | Grid,
    low: ArrayLike,
    high: ArrayLike,
    *,
    threads: int | None = None,
    memory_limit: int | None = None,
    entry_limit: int | None = None,
) -> NeighborList:
    """Find the points in each of many axis-aligned boxes."""

def release_memory() -> int:
    """Free the memory that is kept for later searches."""

# For the package's own use.

def pairs(offsets: ArrayLike, indices: ArrayLike, threads: int | None) -> NDArray[np.int64]: ...
def edge_index(
    offsets: ArrayLike, indices: ArrayLike, center_row: int, threads: int | None
) -> NDArray[np.int64]: ...
def centers(offsets: ArrayLike, indices: ArrayLike, threads: int | None) -> NDArray[np.int64]: ...
def widened(values: ArrayLike | None, threads: int | None) -> NDArray[np.int64]: ...
