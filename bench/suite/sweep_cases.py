"""The cases of the sweep. None is one of the standard sets."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from plan import Plan
from problems import Floats, Problem

SIZES = (2, 10, 30, 100, 300, 1000, 10_000, 100_000, 2_000_000, 20_000_000)
NEIGHBORS = (0.1, 1, 3, 10, 30, 100, 300, 1000, 3000)
KS = (1, 2, 4, 8, 16, 32, 64, 128, 500)
USUAL_SIZE = 100_000
USUAL_NEIGHBORS = 30
USUAL_K = 10
MOST_ENTRIES = 2e7

Rng = np.random.Generator
Shape = Callable[[Rng, int], Problem]


def radius_for(neighbors: float, dimension: int = 3) -> float:
    """At one point a unit volume."""
    return float((neighbors / (2, math.pi, 4 * math.pi / 3)[dimension - 1]) ** (1 / dimension))


def cube(rng: Rng, size: int, dimension: int = 3) -> Problem:
    """Uniform, in random order and in open space."""
    points = rng.random((size, dimension)) * size ** (1 / dimension)
    return Problem(points, radius=radius_for(USUAL_NEIGHBORS, dimension))


def in_order(points: Floats) -> Floats:
    """As a host that sorts its particles into bins has them."""
    return points[np.lexsort(np.floor(points / 4).T)]


def changed(points_of: Callable[[Rng, Floats], Floats]) -> Shape:
    def shape(rng: Rng, size: int) -> Problem:
        data = cube(rng, size)
        return replace(data, points=points_of(rng, data.points))

    return shape


def periodic(rng: Rng, size: int, shear: float = 0, unwrapped: int = 0) -> Problem:
    cell = np.array([[1, 0, 0], [shear, 1, 0], [0.7 * shear, -0.4 * shear, 1]]) * size ** (1 / 3)
    fractions = rng.random((size, 3)) + rng.integers(-unwrapped, unwrapped + 1, (size, 3))
    return Problem(fractions @ cell, cell, radius_for(USUAL_NEIGHBORS))


def slab(rng: Rng, size: int) -> Problem:
    side = math.sqrt(size / 3)
    return Problem(rng.random((size, 3)) * [side, 3, side], radius=2.2)


def line(rng: Rng, size: int) -> Problem:
    """Along a diagonal."""
    points = np.outer(rng.random(size) * size, np.ones(3) / math.sqrt(3))
    return Problem(points, radius=radius_for(USUAL_NEIGHBORS, 1))


def torus(rng: Rng, size: int) -> Problem:
    around, across = rng.random((2, size)) * 2 * math.pi
    ring = 3 + np.cos(across)
    points = np.column_stack([ring * np.cos(around), ring * np.sin(around), np.sin(across)])
    return Problem(points * math.sqrt(size / 12) / math.pi, radius=radius_for(USUAL_NEIGHBORS, 2))


def lattice(_: Rng, size: int) -> Problem:
    """Its fourth shell lies exactly at the radius, and nearly all distances tie."""
    side = round(size ** (1 / 3))
    return Problem(np.indices((side,) * 3, float).reshape(3, -1).T.copy(), radius=2)


def clumps(rng: Rng, size: int) -> Problem:
    """Of widths that differ 30-fold."""
    clump = rng.integers(0, max(size // 200, 1), size)
    centers, widths = 10 * cube(rng, size).points, 30 ** rng.random((size, 1))
    return Problem(centers[clump] + 0.5 * widths[clump] * rng.normal(size=(size, 3)), radius=1.5)


def with_outliers(rng: Rng, points: Floats) -> Floats:
    points[::1000] = rng.normal(size=points[::1000].shape) * 1e9
    return points


def with_queries(rng: Rng, size: int, points: int, queries: int) -> Problem:
    """Both fill the same cube. The queries are in spatial order, which suits the peers."""
    points, queries = points or size, queries or size
    data = cube(rng, points)
    asking = rng.random((queries, 3)) * queries ** (1 / 3)
    return replace(data, queries=in_order(asking) * (points / queries) ** (1 / 3))


SHAPES: dict[str, Shape] = {
    "float": changed(lambda _, points: points.astype(np.float32)),
    "2-D": partial(cube, dimension=2),
    "sorted": changed(lambda _, points: in_order(points)),
    "periodic": periodic,
    "unwrapped": partial(periodic, unwrapped=3),
    "skewed cell": partial(periodic, shear=5.3),
    "slab": slab,
    "line": line,
    "surface": torus,
    "lattice": lattice,
    "clumps": clumps,
    "far outliers": changed(with_outliers),
    "each point four times": changed(lambda _, points: points[np.arange(len(points)) // 4] / 1.6),
    "10 queries": partial(with_queries, points=0, queries=10),
    "1,000 queries": partial(with_queries, points=0, queries=1000),
    "as many queries": partial(with_queries, points=0, queries=0),
    "queries of 20 points": partial(with_queries, points=20, queries=0),
    "queries of 1,000 points": partial(with_queries, points=1000, queries=0),
}
FORMS: dict[str, tuple[str, dict[str, Any]]] = {
    "radius, half": ("float", {"half": True}),
    "radius, half, sorted": ("sorted", {"half": True}),
    "radius, CSR": ("periodic", {"csr": True}),
    "radius, shifts": ("periodic", {"letters": "S"}),
    "radius, distances": ("periodic", {"letters": "d"}),
    "radius, vectors": ("periodic", {"letters": "D"}),
    "radius, half, distances": ("unwrapped", {"half": True, "letters": "d"}),
    "radius, CSR, shifts": ("periodic", {"csr": True, "letters": "S"}),
    "radius, CSR, distances": ("sorted", {"csr": True, "letters": "d"}),
    "radius, CSR, shifts and distances": ("unwrapped", {"csr": True, "letters": "Sd"}),
    "radius, CSR, vectors": ("clumps", {"csr": True, "letters": "D"}),
    "radius, CSR, all outputs": ("skewed cell", {"csr": True, "letters": "SdD"}),
    "nearest, all outputs": ("periodic", {"k": USUAL_K, "letters": "SD"}),
}


def cases(plan: Plan) -> Iterator[tuple[str, Callable[[], Problem]]]:
    def make(shape: Shape, size: float, **changes: Any) -> Callable[[], Problem]:
        def problem() -> Problem:
            data = shape(
                np.random.default_rng(plan.seed), max(plan.size(size), changes.get("k", 0) + 1)
            )
            return replace(data, **changes)

        return problem

    for size in SIZES:
        yield f"radius, n = {size:,}", make(cube, size)
        yield f"nearest, n = {size:,}", make(cube, size, k=min(USUAL_K, size - 1))
    for count in NEIGHBORS:
        size = min(USUAL_SIZE, round(MOST_ENTRIES / count))
        yield f"radius, neighbours = {count:,}", make(cube, size, radius=radius_for(count))
    for k in KS:
        yield f"nearest, k = {k}", make(cube, min(USUAL_SIZE, MOST_ENTRIES / 4 / k), k=k)
    for name, shape in SHAPES.items():
        yield f"radius, {name}", make(shape, USUAL_SIZE)
        yield f"nearest, {name}", make(shape, USUAL_SIZE, k=USUAL_K)
    for name, (shape_name, changes) in FORMS.items():
        yield name, make(SHAPES[shape_name], USUAL_SIZE, **changes)
    for size in (2, 10, 100):
        crystal = partial(periodic, shear=0.4)
        yield f"radius, cell of {size}", make(crystal, size, csr=True, letters="SdD")
