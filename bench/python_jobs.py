"""What the Python benchmark times: each job in nearcell, and in each peer at several settings.

Every call builds its index and returns arrays that no later call changes.
"""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import matscipy_neighbours
import numpy as np
import pykdtree.kdtree
import vesin
from numpy.typing import NDArray
from scipy.spatial import KDTree

import nearcell
from python_sets import Floats, PointSet

ALL_AXES = np.ones(3, bool)


@dataclass(frozen=True)
class Peer:
    name: str
    settings: Sequence[Callable[[], Any]]
    """Ways to do the job, of which the fastest counts."""
    agrees: Callable[[Any], bool]
    """Whether what one of them returned is nearcell's answer."""


@dataclass(frozen=True)
class Job:
    points: int
    ours: Callable[[], object]
    peers: list[Peer]


def fingerprint(i: NDArray[Any], j: NDArray[Any], first: int = 0) -> int:
    """A sum of hashes, which is the same in any order and for (j, i). `first` is added to both."""
    total = 0
    for start in range(0, len(i), 1 << 15):
        a, b = (part[start : start + (1 << 15)].astype(np.uint64) + first for part in (i, j))
        mixed = ((a * b << 21) + a + b + 1) * np.uint64(0x9E3779B97F4A7C15)
        total += int((mixed ^ (mixed >> 29)).sum())
    return total


@dataclass(frozen=True)
class Totals:
    """Enough of a list to tell a wrong one, without sorting it."""

    pairs: int
    magnitudes: list[float]

    @staticmethod
    def of(lists: Iterable[Sequence[Any]], firsts: Iterable[int] = (0,)) -> "Totals":
        """Each list is i, j and any of S, d and D, and numbers its points from 0."""
        pairs, magnitudes = 0, []
        for (i, j, *others), first in zip(lists, firsts, strict=False):
            pairs += fingerprint(i, j, first)
            magnitudes.append([np.abs(array).sum() for array in others])
        return Totals(pairs % 2**64, np.sum(magnitudes, axis=0).tolist())

    def match(self, other: "Totals") -> bool:
        return self.pairs == other.pairs and np.allclose(self.magnitudes, other.magnitudes, 1e-10)


def totals_of(found: nearcell.NeighborList) -> Totals:
    others = [a for a in (found.shifts, found.distances, found.vectors) if a is not None]
    return Totals.of([[*found.edge_index(), *others]])


def outputs(letters: str) -> dict[str, Any]:
    return {"shifts": "S" in letters, "distances": "d" in letters, "vectors": "D" in letters}


def vesin_settings(radius: float, letters: str, threads: int) -> list[Callable[[PointSet], Any]]:
    """One calculator whose buffers are copied out, or a new one whose buffers are handed over."""
    make = partial(vesin.NeighborList, cutoff=radius, full_list=True, n_threads=threads)
    kept = make()

    def compute(data: PointSet, copy: bool) -> Any:
        calculator = kept if copy else make()
        box = np.zeros((3, 3)) if data.cell is None else data.cell
        periodic = ALL_AXES if data.cell is not None else ~ALL_AXES
        pairs, *others = calculator.compute(data.points, box, periodic, "P" + letters, copy=copy)
        return [*pairs.T, *others], calculator

    return [partial(compute, copy=True), partial(compute, copy=False)]


def tree_settings(data: PointSet) -> list[Callable[[], Any]]:
    """SciPy's trees, if they can hold the cell. They need wrapped points, which come free."""
    points, box = data.points, None
    if data.cell is not None:
        box = np.diag(data.cell)
        if (data.cell != np.diag(box)).any():
            return []
        points = points % box
    make = partial(KDTree, points, boxsize=box, balanced_tree=False)
    return [partial(make, leafsize=size) for size in (16, 32)]


def radius_job(data: PointSet, threads: int, letters: str = "") -> Job:
    """The full list, with the `letters` of SdD. SciPy has only to find each pair once."""
    options = {"cell": data.cell, "threads": threads, **outputs(letters)}
    ours = partial(nearcell.within, data.points, data.radius, **options)
    expected = cache(lambda: totals_of(ours()))

    def agrees(arrays: Sequence[Any]) -> bool:
        return expected().match(Totals.of([arrays]))

    def query_pairs(make_tree: Callable[[], Any]) -> Any:
        return make_tree().query_pairs(data.radius, output_type="ndarray")

    matscipy = partial(
        matscipy_neighbours.neighbour_list,
        "ij" + letters,
        cutoff=data.radius,
        positions=data.points,
        cell=data.cell,
        pbc=ALL_AXES if data.cell is not None else ~ALL_AXES,
    )
    vesins = [partial(compute, data) for compute in vesin_settings(data.radius, letters, threads)]
    peers = [
        Peer("vesin", vesins, lambda result: agrees(result[0])),
        Peer("matscipy-neighbours", [matscipy], agrees),
    ]
    if not letters and (trees := tree_settings(data)):
        peers.append(
            Peer(
                "SciPy, half list",
                [partial(query_pairs, tree) for tree in trees],
                lambda pairs: 2 * fingerprint(*pairs.T) % 2**64 == expected().pairs,
            )
        )
    return Job(len(data.points), ours, peers)


def nearest_job(data: PointSet, threads: int, k: int) -> Job:
    """The peers find each point itself too. pykdtree has no cell, and searches open space."""
    points = data.points
    ours = partial(nearcell.nearest, points, k, threads=threads)

    def agrees(cell: Floats | None, result: tuple[Floats, NDArray[Any]]) -> bool:
        expected, (distances, indices) = ours(cell=cell), result
        same_indices = np.array_equal(indices[:, 1:], expected.indices)
        return same_indices and np.allclose(distances[:, -1], expected.distances[:, -1], 1e-10, 0)

    def query(search: Callable[[Floats], Any], order: NDArray[Any] | None) -> Any:
        """Queries in the tree's own order are quicker, though the rows must then be put back."""
        if order is None:
            return search(points)
        rows = np.empty(len(order), np.intp)
        rows[order] = np.arange(len(order))
        return [array.take(rows, axis=0) for array in search(points.take(order, axis=0))]

    def with_scipy(make_tree: Callable[[], Any], reorder: bool) -> Any:
        tree = make_tree()
        return query(
            partial(tree.query, k=k + 1, workers=threads), tree.indices if reorder else None
        )

    def with_pykdtree(leaf_size: int, order: NDArray[Any] | None) -> Any:
        return query(partial(pykdtree.kdtree.KDTree(points, leaf_size).query, k=k + 1), order)

    # pykdtree does not tell its order, so it gets one for free.
    orders = (None, KDTree(points, balanced_tree=False).indices)
    scipys = [partial(with_scipy, t, r) for t in tree_settings(data) for r in (False, True)]
    pykdtrees = [partial(with_pykdtree, size, order) for size in (16, 32) for order in orders]
    peers = [
        Peer("SciPy", scipys, partial(agrees, data.cell)),
        Peer("pykdtree", pykdtrees, partial(agrees, None)),
    ]
    return Job(len(points), partial(ours, cell=data.cell), peers)


def batch_job(sets: list[PointSet], threads: int, letters: str) -> Job:
    """vesin goes through the systems with its own threads, or on as many Python threads."""
    radius = sets[0].radius
    starts = np.cumsum([0] + [len(data.points) for data in sets])
    points = np.concatenate([data.points for data in sets])
    cells = np.array([data.cell for data in sets])
    options = {"systems": starts, "cell": cells, "threads": threads, **outputs(letters)}
    ours = partial(nearcell.within, points, radius, **options)

    def loop(setting: int, own_threads: int, part: list[PointSet]) -> list[Any]:
        compute = vesin_settings(radius, letters, own_threads)[setting]
        return [compute(data) for data in part]

    def shared_loop(setting: int) -> list[Any]:
        step = -(-len(sets) // (4 * threads))
        parts = [sets[start : start + step] for start in range(0, len(sets), step)]
        with ThreadPoolExecutor(threads) as pool:
            return [one for part in pool.map(partial(loop, setting, 1), parts) for one in part]

    def agrees(results: list[Any]) -> bool:
        theirs = Totals.of((arrays for arrays, _ in results), starts.tolist())
        return theirs.match(totals_of(ours()))

    loops = [partial(loop, setting, threads, sets) for setting in (0, 1)]
    if threads > 1:
        loops += [partial(shared_loop, setting) for setting in (0, 1)]
    return Job(len(points), ours, [Peer("vesin, in a loop", loops, agrees)])
