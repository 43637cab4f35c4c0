"""Inputs that strain one part of a search, each with an ordinary input of the same size."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import nearcell
from plan import Plan
from problems import Floats, small_cells
from sweep_cases import USUAL_K, USUAL_NEIGHBORS, USUAL_SIZE, Rng, cube, radius_for

Search = Callable[..., Any]
"""Takes the number of threads."""

FCC = np.array([[0, 1, 1], [1, 0, 1], [1, 1, 0]]) / 2 ** (1 / 3)
"""The primitive cell, for one point a unit volume."""


@dataclass(frozen=True)
class Contrast:
    awkward: Search
    ordinary: Search


def fcc(*repeats: int) -> tuple[Floats, Floats]:
    """The points and the cell."""
    return np.indices(repeats).reshape(3, -1).T @ FCC, FCC * np.array(repeats)[:, None]


def cubic_fcc(size: int) -> tuple[Floats, Floats]:
    side = max(round((size / 4) ** (1 / 3)), 2)
    sites = np.indices((2 * side,) * 3).reshape(3, -1).T
    spacing = FCC[0, 1]
    return sites[sites.sum(axis=1) % 2 == 0] * spacing, np.full(3, 2 * side * spacing)


def in_cube(rng: Rng, size: int) -> dict[str, Any]:
    return {"points": cube(rng, size).points, "cell": np.full(3, size ** (1 / 3))}


def wire(rng: Rng, size: int, search: Search) -> Contrast:
    points, cell = fcc(1, 1, size // 5)
    points = points + rng.normal(size=points.shape) * 0.02
    return Contrast(
        partial(search, points, cell=cell), partial(search, **in_cube(rng, len(points)))
    )


def far_queries(rng: Rng, size: int) -> Contrast:
    points, queries = cube(rng, size).points, cube(rng, size).points
    search = partial(nearcell.nearest, points, USUAL_K)
    far = queries + np.array([1000, 0, 0]) * size ** (1 / 3)
    return Contrast(partial(search, queries=far), partial(search, queries=queries))


def duplicates(rng: Rng, size: int, k: int) -> Contrast:
    points = cube(rng, size).points
    copies = rng.permutation(points[np.arange(size) // 30])
    return Contrast(partial(nearcell.nearest, copies, k), partial(nearcell.nearest, points, k))


def perfect(rng: Rng, size: int, search: Search) -> Contrast:
    """Against the same crystal when it is warm."""
    points, cell = cubic_fcc(size)
    warm = points + rng.normal(size=points.shape) * 0.1
    return Contrast(partial(search, points, cell=cell), partial(search, warm, cell=cell))


def table_for(rng: Rng, types: int, radius: float) -> Floats:
    """By the usual mixing rule."""
    sizes = rng.uniform(0.9, 1.1, types) * radius / 2
    return np.add.outer(sizes, sizes)


def many_types(rng: Rng, size: int, is_mixed: bool) -> Contrast:
    radius = radius_for(USUAL_NEIGHBORS)
    search = partial(nearcell.within, **in_cube(rng, size))
    table = table_for(rng, 1000, radius)
    rule = nearcell.Cutoff.by_type(table if is_mixed else rng.permuted(table, axis=1))
    types = rng.integers(0, 1000, size, np.int32)
    return Contrast(partial(search, radius=rule, types=types), partial(search, radius=radius))


def batch_of_elements(rng: Rng, size: int) -> Contrast:
    sets = small_cells(max(size // 100, 1), int(rng.integers(1 << 30)), "")
    points = np.concatenate([data.points for data in sets])
    search = partial(
        nearcell.within,
        points,
        systems=np.cumsum([0] + [data.rows for data in sets]),
        cell=np.array([data.cell for data in sets]),
    )
    rule = nearcell.Cutoff.by_type(table_for(rng, 119, sets[0].radius))
    types = rng.integers(1, 119, len(points), np.int32)
    return Contrast(partial(search, rule, types=types), partial(search, sets[0].radius))


def bed(rng: Rng, size: int) -> Contrast:
    """Three layers of grains, against the same without the sphere under them."""
    grains = rng.random((size, 3)) * [(size / 3) ** 0.5, (size / 3) ** 0.5, 3]
    radii = np.full(size, 0.7)
    search = partial(nearcell.within, radius=nearcell.Cutoff.sum_of_radii())
    with_floor = np.vstack([grains, [0, 0, -0.7e6]])
    return Contrast(
        partial(search, with_floor, radii=np.append(radii, 0.7e6)),
        partial(search, grains, radii=radii),
    )


def contrasts(plan: Plan) -> Iterator[tuple[str, Callable[[], Contrast]]]:
    def nearest(k: int) -> Search:
        return partial(nearcell.nearest, k=k)

    def within(radius: float) -> Search:
        return partial(nearcell.within, radius=radius)

    shapes: dict[str, Callable[[Rng, int], Contrast]] = {
        "Nearest, a wire in an oblique cell": partial(wire, search=nearest(12)),
        "Radius, a wire in an oblique cell": partial(wire, search=within(radius_for(50))),
        "Nearest, queries 1,000 sides away": far_queries,
        "Nearest, each point 30 times, k = 10": partial(duplicates, k=10),
        "Nearest, each point 30 times, k = 40": partial(duplicates, k=40),
        "Nearest, perfect fcc, k = 19": partial(perfect, search=nearest(19)),
        "Nearest, perfect fcc, k = 43": partial(perfect, search=nearest(43)),
        "Radius, a shell at the cutoff": partial(perfect, search=within(FCC[0, 1] * 6**0.5)),
        "Radius, a table of 1,000 types": partial(many_types, is_mixed=True),
        "Radius, the same with its numbers shuffled": partial(many_types, is_mixed=False),
        "Radius, a batch with 119 types": batch_of_elements,
        "Radius, grains on a huge sphere": bed,
    }
    for name, make in shapes.items():
        yield name, partial(make, np.random.default_rng(plan.seed), plan.size(USUAL_SIZE))
