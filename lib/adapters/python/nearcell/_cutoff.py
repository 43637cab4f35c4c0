"""Rules that give each pair a radius of its own."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True, slots=True, eq=False)
class Cutoff:
    """A rule to pass in place of a radius. Make one with the methods below."""

    rule: Literal["by_type", "by_type_squared", "sum_of_radii", "max_of_radii", "query_radius"]
    table: NDArray[Any] | None = None

    @classmethod
    def by_type(cls, table: ArrayLike) -> Cutoff:
        """``table[types[i], types[j]]``, from a square table of lengths. It needs `types`."""
        return cls("by_type", np.array(table))

    @classmethod
    def sum_of_radii(cls) -> Cutoff:
        """``radii[i] + radii[j]``: the pairs of spheres that overlap. It needs `radii`."""
        return cls("sum_of_radii")

    @classmethod
    def max_of_radii(cls) -> Cutoff:
        """``max(radii[i], radii[j])``. It needs `radii`."""
        return cls("max_of_radii")

    @classmethod
    def query_radius(cls) -> Cutoff:
        """The radius of the row's own point or query. It needs `radii`, or `query_radii`."""
        return cls("query_radius")
