"""The results of searches, and their other forms. results.cpp sets their fields by name."""

from __future__ import annotations

import operator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from nearcell import _core

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class NeighborList:
    """Neighbours in compressed sparse rows. Row i is the entries ``offsets[i]:offsets[i + 1]``.

    ``len(result)`` is the number of rows, and ``result[i]`` the indices in row i. No later search
    changes the arrays, and they may outlive this object.
    """

    offsets: NDArray[np.int64]
    """(rows + 1,)."""
    indices: NDArray[np.int32]
    """(entries,): the neighbour j."""
    shifts: NDArray[np.int32] | None
    """(entries, d): whole periods along the lattice vectors. None unless asked for."""
    distances: NDArray[np.float32 | np.float64] | None
    """(entries,). None unless asked for."""
    vectors: NDArray[np.float32 | np.float64] | None
    """(entries, d): from the row's point to the neighbour. None unless asked for."""
    point_count: int
    """How many points were searched. Every index is under it."""

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> NDArray[np.int32]:
        row = range(len(self))[operator.index(row)]
        return self.indices[self.offsets[row] : self.offsets[row + 1]]

    def __repr__(self) -> str:
        return f"<nearcell.NeighborList of {len(self)} rows and {len(self.indices)} entries>"

    def pairs(self, *, threads: int | None = None) -> NDArray[np.int64]:
        """The entries as an (entries, 2) array of (i, j), where i is the row."""
        return _core.pairs(self.offsets, self.indices, threads)

    def edge_index(
        self, *, center_row: Literal[0, 1] = 0, threads: int | None = None
    ) -> NDArray[np.int64]:
        """The entries as a (2, entries) array: the centres i in row 0, the neighbours j in row 1.

        ``center_row=1`` swaps the two, for messages that flow from row 0 to row 1.
        """
        return _core.edge_index(self.offsets, self.indices, center_row, threads)

    def to_sparse(self, values: Literal["count", "distance"] = "count") -> csr_array[Any]:
        """A SciPy ``csr_array`` of shape (rows, point_count), which shares no memory with this.

        Element (i, j) is the number of images of j in row i, or with ``values="distance"`` the
        distance to the nearest of them. A distance of zero is stored explicitly.
        """
        from scipy.sparse import csr_array

        data: NDArray[Any]
        merge: np.ufunc
        if values == "count":
            data, merge = np.ones(len(self.indices), np.int32), np.add
        elif values != "distance":
            raise ValueError(f"values is {values!r}, but must be 'count' or 'distance'")
        elif self.distances is None:
            raise ValueError("the list has no distances; search with distances=True")
        else:
            data, merge = self.distances.copy(), np.minimum

        index_type = np.int32 if len(self.indices) < 2**31 else np.int64
        arrays: Any = (data, self.indices.astype(index_type), self.offsets.astype(index_type))
        matrix: csr_array[Any] = csr_array(arrays, shape=(len(self), self.point_count))
        matrix.sort_indices()
        return matrix if matrix.has_canonical_format else _merge_images(matrix, merge)


def _merge_images(matrix: csr_array[Any], merge: np.ufunc) -> csr_array[Any]:
    """Merge the repeats in sorted rows. SciPy would add them up, even if they are distances."""
    begins_run = np.ones(matrix.nnz + 1, bool)
    begins_run[1:-1] = matrix.indices[1:] != matrix.indices[:-1]
    begins_run[matrix.indptr] = True
    starts = np.flatnonzero(begins_run[:-1])
    data = merge.reduceat(matrix.data, starts, dtype=matrix.dtype)
    offsets = np.searchsorted(starts, matrix.indptr).astype(matrix.indptr.dtype)
    return type(matrix)((data, matrix.indices[starts], offsets), shape=matrix.shape)


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class NearestList:
    """k places for each row, nearest first.

    A place that nothing fills holds the index -1, an infinite distance and zeros. The methods
    leave such places out. ``len(result)`` is the number of rows, and ``result[i]`` the k indices
    of row i. No later search changes the arrays, and they may outlive this object.
    """

    indices: NDArray[np.int32]
    """(rows, k): the neighbour j."""
    shifts: NDArray[np.int32] | None
    """(rows, k, d): whole periods along the lattice vectors. None unless asked for."""
    distances: NDArray[np.float32 | np.float64]
    """(rows, k)."""
    vectors: NDArray[np.float32 | np.float64] | None
    """(rows, k, d): from the row's point to the neighbour. None unless asked for."""
    point_count: int
    """How many points were searched. Every index is under it."""

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, row: int) -> NDArray[np.int32]:
        return self.indices[operator.index(row), :]

    def __repr__(self) -> str:
        return f"<nearcell.NearestList of {len(self)} rows and k = {self.indices.shape[1]}>"

    def unpadded(self) -> NeighborList:
        """The filled places, still nearest first and in step with `pairs` and `edge_index`.

        If every place is filled, the arrays are views of this list's.
        """
        return self._filled(self.shifts, self.distances, self.vectors)

    def pairs(self, *, threads: int | None = None) -> NDArray[np.int64]:
        """As `NeighborList.pairs`."""
        return self._filled().pairs(threads=threads)

    def edge_index(
        self, *, center_row: Literal[0, 1] = 0, threads: int | None = None
    ) -> NDArray[np.int64]:
        """As `NeighborList.edge_index`."""
        return self._filled().edge_index(center_row=center_row, threads=threads)

    def to_sparse(self, values: Literal["count", "distance"] = "count") -> csr_array[Any]:
        """As `NeighborList.to_sparse`."""
        return self._filled(distances=self.distances).to_sparse(values)

    def _filled(
        self,
        shifts: NDArray[np.int32] | None = None,
        distances: NDArray[np.float32 | np.float64] | None = None,
        vectors: NDArray[np.float32 | np.float64] | None = None,
    ) -> NeighborList:
        rows, k = self.indices.shape
        offsets = np.arange(rows + 1, dtype=np.int64) * k
        places: slice | NDArray[np.intp] = slice(None)
        if (self.indices[:, -1] < 0).any():
            places = np.flatnonzero(self.indices >= 0)
            offsets = np.searchsorted(places, offsets)

        def entries(array: NDArray[Any] | None) -> Any:
            return None if array is None else array.reshape(rows * k, *array.shape[2:])[places]

        return NeighborList(
            offsets,
            entries(self.indices),
            entries(shifts),
            entries(distances),
            entries(vectors),
            self.point_count,
        )
