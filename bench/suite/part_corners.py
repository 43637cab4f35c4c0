"""Jobs other than one search of all points, from Python: a held Grid, Verlet updates, and awkward
shapes."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
import pykdtree.kdtree
from scipy.spatial import KDTree
from threadpoolctl import threadpool_limits

import nearcell
from awkward_shapes import Search, contrasts
from jobs import outputs
from plan import Figure, Plan, Table, announce, best_time, mean, require
from problems import Floats, generate
from sweep_cases import USUAL_NEIGHBORS, cube, radius_for

THREADS = (1, 2)
QUERIES = (1, 10, 100, 1000, 10_000, 100_000)
# A timing goes through at least this many different queries, so that they are not all in a cache.
QUERIES_PER_TIMING = 2000
SKIN = 0.1
"""Of the radius."""

Ask = Callable[[Floats], Any]


def time_of_queries(ask: Ask, sets: Sequence[Floats], plan: Plan) -> float:
    def ask_all() -> None:
        for queries in sets:
            ask(queries)

    return best_time(ask_all, plan.seconds / 10, 2) / len(sets)


def held_rows(plan: Plan, size: int) -> list[list[Figure]]:
    rng = np.random.default_rng(plan.seed)
    points, radius = cube(rng, size).points, radius_for(USUAL_NEIGHBORS)
    grid, scipy, pykd = nearcell.Grid(points), KDTree(points), pykdtree.kdtree.KDTree(points)

    def askers(k: int, threads: int) -> list[Ask]:
        """nearcell's, and then the peers'. A peer may always use just one thread."""
        if k == 0:
            ball = partial(scipy.query_ball_point, r=radius, return_sorted=False)
            return [
                lambda queries: nearcell.within(grid, radius, queries=queries, threads=threads),
                *(partial(ball, workers=workers) for workers in range(1, threads + 1)),
            ]
        return [
            lambda queries: nearcell.nearest(grid, k, queries=queries, threads=threads),
            *(partial(scipy.query, k=k, workers=workers) for workers in range(1, threads + 1)),
            partial(pykd.query, k=k),
        ]

    def check(k: int, queries: Floats) -> None:
        ours, *theirs = (ask(queries) for ask in askers(k, 1))
        for answer in theirs:
            agrees = (
                np.allclose(answer[0].reshape(-1, k), ours.distances, 1e-10, 0)
                if k
                else np.array_equal(np.concatenate([sorted(row) for row in answer]), ours.indices)
            )
            require(agrees, "nearcell and its peers agree on a held grid")

    def lead(k: int, count: int, threads: int) -> float:
        sets = list(rng.random((-(-QUERIES_PER_TIMING // count), count, 3)) * size ** (1 / 3))
        check(k, sets[0][:1000])
        with threadpool_limits(threads, "openmp"):
            ours, *theirs = (time_of_queries(ask, sets, plan) for ask in askers(k, threads))
        return min(theirs) / ours

    rows: list[list[Figure]] = []
    for job, k in {"k = 1": 1, "k = 10": 10, "radius": 0}.items():
        for threads in THREADS if re.search(plan.only, f"held, {job}") else ():
            announce(f"Held grid of {size:,}: {job}, threads: {threads}")
            leads = [lead(k, min(count, plan.size(1e6)), threads) for count in QUERIES]
            rows.append([size, job, threads, *leads, mean(leads)])
    return rows


def verlet_row(plan: Plan, kind: str, size: int) -> list[Figure]:
    announce(f"Verlet updates: {kind}")
    data = generate(plan, kind, size)
    skin = SKIN * data.radius
    rng = np.random.default_rng(plan.seed)
    steps = [data.points + rng.uniform(-0.1, 0.1, data.points.shape) * skin for _ in range(2)]

    def share(letters: str, threads: int) -> float:
        options = {"threads": threads, **outputs(letters)}
        verlet = nearcell.VerletList(data.radius - skin, skin, **options)
        update = partial(verlet.update, cell=data.cell, padded=True)
        search: Search = partial(nearcell.within, radius=data.radius, cell=data.cell, **options)
        field = "distances" if letters == "d" else "vectors"
        is_same = np.array_equal(*(getattr(f(data.points), field) for f in (update, search)))
        require(is_same, "a new padded list is that of a search")
        positions = cycle(steps)
        fresh = best_time(lambda: search(next(positions)), plan.seconds)
        again = best_time(lambda: update(next(positions)), plan.seconds)
        require(verlet.rebuilds == 1, "small moves force no rebuild")
        return again / fresh

    shares = [share(letters, threads) for letters in "dD" for threads in THREADS]
    nearcell.release_memory()
    return [kind, size, *shares]


def time_of_entry(search: Search, threads: int, plan: Plan) -> float:
    entries = int(search(threads=threads).indices.size)
    return 1e9 * best_time(partial(search, threads=threads), plan.seconds / 2) / entries


def awkward_rows(plan: Plan) -> list[list[Figure]]:
    rows: list[list[Figure]] = []
    for name, make in contrasts(plan):
        if re.search(plan.only, name):
            announce(name)
            pair = make()
            awkward, ordinary = (
                [time_of_entry(search, threads, plan) for threads in THREADS]
                for search in (pair.awkward, pair.ordinary)
            )
            rows.append([name, awkward[0], awkward[0] / ordinary[0], awkward[1] / ordinary[1]])
    return rows


def measure(plan: Plan) -> list[Table]:
    held = [row for size in (1e4, 1e6) for row in held_rows(plan, plan.size(size))]
    sets = {"liquid": 32e3, "shuffled": 3e5, "water": 3e4, "sph": 1e6}
    verlet = [
        verlet_row(plan, kind, plan.size(size))
        for kind, size in sets.items()
        if re.search(plan.only, f"verlet, {kind}")
    ]
    counts = [f"{count:,}" for count in QUERIES]
    on_two = "On two threads"
    return [
        Table("held grid", ["Points", "Search", "Threads", *counts, "Mean"], held),
        Table("verlet outputs", ["Set", "Points", "Distances", on_two, "Vectors", on_two], verlet),
        Table(
            "awkward shapes",
            ["Shape", "ns an entry", "Over the ordinary case", on_two],
            awkward_rows(plan),
        ),
    ]
