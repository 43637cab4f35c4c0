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
from problems import OUTPUTS, Floats, Problem


@dataclass(frozen=True)
class Peer:
    name: str
    settings: Sequence[Callable[[], Any]]
    """Ways to do the job, of which the fastest counts."""
    agrees: Callable[[Any], bool]
    """Whether what one of them returned is nearcell's answer."""


@dataclass(frozen=True)
class Job:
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
    return {OUTPUTS[letter]: True for letter in letters}


def in_space(data: Problem) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """The points, cell and periodic axes, for the peers that know only 3-D."""
    points = np.pad(data.points.astype(float), [(0, 0), (0, 3 - data.points.shape[1])])
    cell = np.zeros((3, 3)) if data.cell is None else data.cell
    return points, cell, np.full(3, data.cell is not None)


def vesin_settings(data: Problem, threads: int) -> list[Callable[..., Any]]:
    """One calculator whose buffers are copied out, or a new one whose buffers are handed over.

    Each takes the parts of in_space().
    """
    make = partial(
        vesin.NeighborList, cutoff=data.radius, full_list=not data.half, n_threads=threads
    )
    kept = make()

    def compute(*space: object, copy: bool) -> Any:
        calculator = kept if copy else make()
        pairs, *others = calculator.compute(*space, "P" + data.letters, copy=copy)
        return [*pairs.T, *others], calculator

    return [partial(compute, copy=True), partial(compute, copy=False)]


def tree_settings(data: Problem) -> list[Callable[..., Any]]:
    """SciPy's trees, if they can hold the cell. They need wrapped points, which come free."""
    points, box = data.points, None
    if data.cell is not None:
        box = np.diag(data.cell)
        if (data.cell != np.diag(box)).any() or 2 * data.radius > box.min():
            return []
        points = points % box
    make = partial(KDTree, points, boxsize=box, balanced_tree=False)
    return [partial(make, leafsize=size) for size in (16, 32)]


def radius_job(data: Problem, threads: int) -> Job:
    """SciPy has only to find each pair once."""
    options: dict[str, Any] = outputs(data.letters) | {
        "cell": data.cell,
        "queries": data.queries,
        "half": data.half,
    }
    ours = partial(nearcell.within, data.points, data.radius, threads=threads, **options)
    expected = cache(lambda: totals_of(ours()))
    # SciPy includes pairs at the radius itself, and matscipy-neighbours some of them.
    under_radius = data.radius * (1 - 1e-12)

    def agrees(arrays: Sequence[Any]) -> bool:
        return expected().match(Totals.of([arrays]))

    def query_pairs(make_tree: Callable[[], Any]) -> Any:
        return make_tree().query_pairs(under_radius, output_type="ndarray")

    def pairs_agree(pairs: Any) -> bool:
        return (1 if data.half else 2) * fingerprint(*pairs.T) % 2**64 == expected().pairs

    def cross_pairs(make_tree: Callable[[], Any], queries: Floats) -> Any:
        tree = KDTree(queries, balanced_tree=False)
        found = tree.sparse_distance_matrix(make_tree(), under_radius, output_type="ndarray")
        return found["i"], found["j"]

    trees = [] if data.letters else tree_settings(data)
    if data.queries is not None:
        crossings = [partial(cross_pairs, tree, data.queries) for tree in trees]
        return Job(ours, [Peer("SciPy", crossings, agrees)])
    points, cell, axes = in_space(data)
    vesins = [partial(compute, points, cell, axes) for compute in vesin_settings(data, threads)]
    matscipy = partial(
        matscipy_neighbours.neighbour_list,
        "ij" + data.letters,
        cutoff=under_radius,
        positions=points,
        cell=cell,
        pbc=axes,
    )
    peers = [
        Peer("vesin", vesins, lambda result: agrees(result[0])),
        Peer("matscipy-neighbours", [] if data.half else [matscipy], agrees),
        Peer("SciPy", [partial(query_pairs, tree) for tree in trees], pairs_agree),
    ]
    return Job(ours, [peer for peer in peers if peer.settings])


def nearest_job(data: Problem, threads: int) -> Job:
    """The peers find each point itself too. pykdtree has no cell, and searches open space."""
    points = data.points
    queries = points if data.queries is None else data.queries
    wanted = data.k + (data.queries is None)
    ours = partial(nearcell.nearest, points, data.k, queries=data.queries, threads=threads)
    expected = cache(lambda periodic: ours(cell=data.cell if periodic else None).distances)

    def agrees(periodic: bool, result: tuple[Floats, NDArray[Any]]) -> bool:
        """By distance, since each breaks ties its own way."""
        distances = result[0].reshape(-1, wanted)[:, -data.k :]
        return np.allclose(
            distances, expected(periodic), 1e-10 if distances.itemsize == 8 else 1e-5, 0
        )

    def query(search: Callable[[Floats], Any], order: NDArray[Any] | None) -> Any:
        """Queries in the tree's own order are quicker, though the rows must then be put back."""
        if order is None or data.queries is not None:
            return search(queries)
        rows = np.empty(len(order), np.intp)
        rows[order] = np.arange(len(order))
        return [array.take(rows, axis=0) for array in search(points.take(order, axis=0))]

    def with_scipy(make_tree: Callable[[], Any], reorder: bool) -> Any:
        tree = make_tree()
        return query(
            partial(tree.query, k=wanted, workers=threads), tree.indices if reorder else None
        )

    def with_pykdtree(leaf_size: int, order: NDArray[Any] | None) -> Any:
        return query(partial(pykdtree.kdtree.KDTree(points, leaf_size).query, k=wanted), order)

    # pykdtree does not tell its order, so it gets one for free.
    orders = (KDTree(points, balanced_tree=False).indices, None)
    scipys = [partial(with_scipy, t, r) for t in tree_settings(data) for r in (True, False)]
    pykdtrees = [partial(with_pykdtree, size, order) for size in (16, 32) for order in orders]
    peers = [
        Peer("SciPy", scipys, partial(agrees, True)),
        Peer("pykdtree", pykdtrees, partial(agrees, False)),
    ]
    ours_in_cell = partial(ours, cell=data.cell, **outputs(data.letters))
    return Job(ours_in_cell, [peer for peer in peers if peer.settings])


def job_of(data: Problem, threads: int) -> Job:
    return nearest_job(data, threads) if data.k else radius_job(data, threads)


def batch_job(sets: list[Problem], threads: int) -> Job:
    """vesin goes through the systems with its own threads, or on as many Python threads."""
    radius, letters = sets[0].radius, sets[0].letters
    starts = np.cumsum([0] + [len(data.points) for data in sets])
    points = np.concatenate([data.points for data in sets])
    cells = np.array([data.cell for data in sets])
    options = {"systems": starts, "cell": cells, "threads": threads, **outputs(letters)}
    ours = partial(nearcell.within, points, radius, **options)

    def loop(setting: int, own_threads: int, part: list[Problem]) -> list[Any]:
        compute, axes = vesin_settings(sets[0], own_threads)[setting], np.full(3, True)
        return [compute(data.points, data.cell, axes) for data in part]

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
    return Job(ours, [Peer("vesin, in a loop", loops, agrees)])
