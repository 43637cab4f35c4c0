"""Stand-ins for `neighbor_list` and `primitive_neighbor_list` of ``ase.neighborlist``.

They take the same arguments and return the same arrays. The entries also ascend by j and then by
S within each i, where ASE leaves the order open.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nearcell import _core
from nearcell._cutoff import Cutoff
from nearcell._results import NeighborList

if TYPE_CHECKING:
    from ase import Atoms

__all__ = ["neighbor_list", "primitive_neighbor_list"]

# Radii are mostly those of a few elements, whose sums fit a table.
_MAX_TYPES = 128


def neighbor_list(
    quantities: str,
    a: Atoms,
    cutoff: ArrayLike | Mapping[Any, float],
    self_interaction: bool = False,
    max_nbins: float = 1e6,
    *,
    threads: int | None = None,
) -> Any:
    """List the pairs of atoms that are closer than a cutoff, each in both directions.

    Parameters
    ----------
    quantities : str
        What to return, in order: ``i`` and ``j`` for the atoms, ``S`` for the periodic shift,
        ``D`` for the vector ``positions[j] - positions[i] + S @ cell``, ``d`` for its length.
    a : ase.Atoms
    cutoff : float, (n,) array-like or dict
        One length; or a radius for each atom, to list the spheres that overlap; or a length for
        each pair of elements that counts, as in ``{("C", "H"): 1.3, (6, 6): 1.85}``.
    self_interaction : bool
        Lists each atom, unshifted, as its own neighbour.
    max_nbins : float
        Ignored: memory never follows the volume.
    threads : int
        As for `nearcell.within`.

    Returns
    -------
    A tuple of int64 and float64 arrays, or one array for one letter.
    """
    return primitive_neighbor_list(
        quantities,
        a.pbc,
        a.cell.array,
        a.positions,
        cutoff,
        a.numbers,
        self_interaction,
        threads=threads,
    )


def primitive_neighbor_list(
    quantities: str,
    pbc: ArrayLike,
    cell: ArrayLike,
    positions: Any,
    cutoff: ArrayLike | Mapping[Any, float],
    numbers: ArrayLike | None = None,
    self_interaction: bool = False,
    use_scaled_positions: bool = False,
    max_nbins: float = 1e6,
    *,
    threads: int | None = None,
) -> Any:
    """As `neighbor_list`, from arrays.

    Cutoffs by element need the atomic `numbers`. With `use_scaled_positions`, the positions are
    in units of the rows of `cell`.
    """
    for letter in quantities:
        if letter not in "ijdDS":
            raise ValueError(f"no quantity is named {letter!r}; there are i, j, d, D and S")
    if len(positions) == 0:
        positions, pbc, cell, cutoff = np.empty((0, 3)), False, np.eye(3), 0.0
    elif use_scaled_positions:
        positions = np.dot(positions, cell)

    radius, types, radii = _rule_for(cutoff, numbers, len(positions))
    inclusive = False
    if isinstance(radius, float):
        radius, inclusive, types = _rule_for_one_cutoff(radius, len(positions))
    found = _core.within(
        positions,
        radius,
        cell=cell,
        periodic=pbc,
        inclusive=inclusive,
        include_self=bool(self_interaction),
        shifts="S" in quantities,
        distances="d" in quantities or radii is not None,
        vectors="D" in quantities,
        types=types,
        radii=radii,
        threads=threads,
    )
    arrays = [_quantity(found, letter, threads) for letter in quantities]
    if radii is not None:
        inside = found.distances < np.repeat(radii, np.diff(found.offsets)) + radii[found.indices]
        if not inside.all():
            arrays = [array[inside] for array in arrays]
    return arrays[0] if len(arrays) == 1 else tuple(arrays)


def _by_type(lengths: ArrayLike) -> Cutoff:
    """The rule that keeps just the entries with ``d < length``.

    ASE compares distances and nearcell their squares, and the one or two numbers just under a
    square can have a root that rounds up to the length.
    """
    lengths = np.asarray(lengths)
    squares = lengths * np.abs(lengths)
    for _ in range(2):
        below = np.nextafter(squares, 0)
        squares = np.where(np.sqrt(np.abs(below)) == lengths, below, squares)
    return Cutoff("by_type_squared", squares)


def _rule_for_one_cutoff(cutoff: float, atoms: int) -> tuple[float | Cutoff, bool, Any]:
    """The radius, `inclusive` and types that do the same. A plain radius is the quickest."""
    if not 0 < cutoff < math.inf or math.sqrt(math.nextafter(cutoff * cutoff, 0)) < cutoff:
        return cutoff, False, None
    below = math.nextafter(cutoff, 0)
    if math.sqrt(math.nextafter(below * below, math.inf)) == cutoff:
        return below, True, None
    return _by_type([[cutoff]]), False, np.zeros(atoms, np.int32)


def _quantity(found: NeighborList, letter: str, threads: int | None) -> Any:
    if letter == "d":
        return found.distances
    if letter == "D":
        return found.vectors
    if letter == "i":
        return _core.centers(found.offsets, found.indices, threads)
    return _core.widened(found.indices if letter == "j" else found.shifts, threads)


def _rule_for(
    cutoff: Any, numbers: ArrayLike | None, atoms: int
) -> tuple[float | Cutoff, Any, Any]:
    """The radius, types and radii that stand for one of ASE's cutoffs."""
    if isinstance(cutoff, Mapping):
        if numbers is None:
            raise ValueError("cutoffs by element need the atomic numbers")
        elements = np.unique(numbers)
        table = _table_for(cutoff, elements.tolist())
        return _by_type(table), np.searchsorted(elements, np.asarray(numbers)), None
    if isinstance(cutoff, float) or np.ndim(cutoff) == 0:
        return float(cutoff), None, None
    radii = np.asarray(cutoff, np.float64)
    distinct = np.unique(radii)
    if radii.shape != (atoms,) or len(distinct) > _MAX_TYPES or not (distinct >= 0).all():
        return Cutoff.sum_of_radii(), None, radii
    return _by_type(np.add.outer(distinct, distinct)), np.searchsorted(distinct, radii), None


def _table_for(cutoffs: Mapping[Any, float], elements: list[int]) -> NDArray[np.float64]:
    """A pair that is not named gets 0. Of two names for one pair, the later counts."""
    type_of = {number: row for row, number in enumerate(elements)}
    table = np.zeros((len(elements), len(elements)))
    for pair, length in cutoffs.items():
        first, second = (type_of.get(_atomic_number(element)) for element in pair)
        if first is not None and second is not None:
            table[first, second] = table[second, first] = length
    return table


def _atomic_number(element: str | int) -> int:
    if not isinstance(element, str):
        return operator.index(element)
    from ase.data import atomic_numbers

    if element not in atomic_numbers:
        raise ValueError(f"no element has the symbol {element!r}")
    return atomic_numbers[element]
